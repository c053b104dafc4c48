"""Given: Swedish word lists and a clause splitter, ready to use."""

import re
import unicodedata

# what, where, which, which, is, I, my, my, my, in, and, a, a
STOP_WORDS = set("vad var vilken vilket är jag min mitt mina i och en ett".split())
# not, never
NEGATIONS = {"inte", "aldrig"}
# I, you, he, she, it, it, we, you, they, them, me, you, him, her, us, you, this
PRONOUNS = set("jag du han hon den det vi ni de dem mig dig honom henne oss er detta".split())
# "den här" is "this one" and "den där" is "that one"
PRONOUNS |= {f"{pronoun} {place}" for pronoun in PRONOUNS for place in ("här", "där")}
# Words that name nothing by themselves either: both, all, nothing, something, such, ...
PRONOUNS |= set("båda allt alla ingen inget inga ingenting något någon denna dessa sånt".split())

# Words that colour a statement and do not change it: really, also, actually, still, however, ...
ADVERB = (
    "verkligen|också|faktiskt|fortfarande|redan|även|ju|egentligen|absolut|ändå|alls|numera|"
    "dock|däremot|dessutom|alltså|därför|nämligen|tyvärr|förstås|naturligtvis|heller"
)
# The same at the end of a clause: (very) much, best, now, more than X, since X, ...
CLOSING_ADVERB = (
    "(?:väldigt |så |jätte)?mycket|bäst|mest|(?:just )?nu|igen|skarpt|"
    "(?:mer än|bättre än|sedan|nu) .+"
)
# Words that leave a statement in doubt: maybe, probably, seldom, or, if, ...
HEDGE = "kanske|nog|väl|troligen|förmodligen|antagligen|möjligen|sällan|eller|ifall|förutsatt"
# Words that open a subordinate clause: because, although, as long as, ...
SUBORDINATOR = "eftersom|därför att|för att|fastän|även om|trots att|medan|så länge"
# The same, where the main clause is not true without it: that, if, when, who, where, ...
LINKING_WORD = "att|om|när|som|där|då|hur|innan|tills|ifall"
SPEAKER = "jag|du|han|hon|vi|ni"
OWNER = "min|mitt|mina|din|ditt|dina|hans|hennes|vår|vårt|våra|deras"
PREPOSITION = "i|på|av|för|med|till|från|om|mellan|hos|vid|under|över|efter|före|inom|mot|utan"
# said, says, thinks, believes, ...
SAYING_VERB = (
    "sa|sade|säger|skrev|skriver|svarade|påstår|tycker|tyckte|tror|trodde|tänker|menar|anser|"
    "hoppas|vet|betyder|verkar"
)
VERB = (
    "är|heter|gillar|bor|har|kan|vill|ska|kommer|älskar|hatar|jobbar|arbetar|studerar|trivs|var|"
    f"hade|blir|blev|finns|fanns|får|fick|gör|går|måste|bör|skulle|kunde|{SAYING_VERB}"
)
# A language has endless nouns but few grammar words, so a noun is known by being none of these.
GRAMMAR_WORD = (
    f"{SPEAKER}|{PREPOSITION}|{LINKING_WORD}|{VERB}|{HEDGE}|man|de[ntm]?|detta|och|så|fast|än|"
    "vad|vem|vilk(?:en|et|a)|varför|både|bara|endast|särskilt|speciellt|just|enligt|trots|genom|"
    # Adverbs of time, place and manner, which often stand where the subject would.
    "nu|sedan|sen|snart|ofta|oftast|ibland|alltid|först|sist|förr|förut|tidigare|senare|ännu|"
    "idag|igår|imorgon|ikväll|varje|nästa|förra|nuförtiden|samtidigt|fortsatt|hittills|annars|"
    "hemma|borta|ute|inne|överallt|vidare|således|likaså|delvis|självklart|tvärtom|visst|plötsligt|"
    r"(?:här|där)\w{0,2}|(?:här|där)(?:med|efter|för|till|utöver|igenom)|"
    "dels|kvar|tillsammans|många|flera|några|andra|sådan[at]?"
)
# Other adverbs are known by their endings, as English ones are by "-ly".
ADVERB_ENDING = "ligen|[lnst]vis|igt|iskt|ellt|[mt]alt|igast"
CONTENT_WORD = rf"(?!(?:{GRAMMAR_WORD})(?![\w-]))\w[\w.:'’-]*(?<!:)"
DETERMINER = rf"{OWNER}|de[nt]?(?: här| där)?|denna|detta|dessa|en|ett|många"
NOUN_PHRASE = rf"(?:(?:{DETERMINER})(?: {CONTENT_WORD}){{1,3}}|{CONTENT_WORD}(?: {CONTENT_WORD})?)"
SUBJECT = rf"(?:(?:{OWNER}|de[nt]?|en|ett) (?:\w+ )?)?[\w-]+"
CLAUSE_OPENING = rf"(?:{SPEAKER}) |(?:{SUBJECT} )?(?:{VERB})\b"
# "men" (but) always starts a clause. "och" (and) or a comma does before a subject or a verb.
NEW_CLAUSE = rf";|\bmen |(?:\boch|,) (?={CLAUSE_OPENING})"
# From here on the speaker is supposing or quoting: "if ...", "that she is ...", "Pia: ...".
EMBEDDING = (
    rf"^(?:{LINKING_WORD}|{SUBORDINATOR})\b|^[\"”“]|: |"
    rf"\b(?:{SAYING_VERB}) (?!(?:\w+ )?om )|\bnär |\batt (?!\w*[aeoyå]\b)|"  # not "to swim"
    rf"\b(?:{LINKING_WORD}) (?:(?:{SPEAKER}) |(?:(?!och )[\w-]+ ){{1,3}}(?:{VERB})\b)"
)
# A name or a place ends before "with", "near", "which", "for two years" or "and play golf".
AFTER_NAME = (
    r" (?:med|tillsammans|hos|nära|som|där)\b| (?:i |cirka |ungefär )*\w+ (?:år|månader)\b|"
    r"(?:,| och) \S+ \S"
)
# A full stop that ends no sentence: "St. Petersburg", "J. Berg", "t.ex. te".
ABBREVIATION = (
    rf"\b(?:st|sta|s:t|dr|mr|mrs|ms|mt|ft|prof)\.(?! (?:{SPEAKER}|{OWNER}) )|"
    rf"\b(?:(?:[^\W\d]{{1,3}}\.){{2,4}}|(?:[^\W\d]|ca|kl|nr|resp|ev|inkl|jr)\.)"
    rf"(?! (?:{CLAUSE_OPENING}))"
)
ONE_SENTENCE = rf"(?:{ABBREVIATION}|[\"”“][^\"”“\n]*[\"”]|[^.!?…\n]|[.!?…](?=\S))+[.!?…]?"


def clauses(text: str) -> list[str]:
    """The main clauses of a text, without filler words. Those of a question end in "?".

    "Jag gillar verkligen te och min bror gillar kaffe. Var bor du?" gives
    ["Jag gillar te", "min bror gillar kaffe", "Var bor du?"].
    A statement that only looks like "X är Y" is left out, and so is what someone else said.
    """
    found = []
    for sentence in re.findall(ONE_SENTENCE, unicodedata.normalize("NFC", text), re.IGNORECASE):
        parts = [part for clause in split_into_clauses(sentence) if (part := without_tail(clause))]
        if "?" in sentence:
            found += [f"{part}?" for part in parts]
        elif not re.search(rf"(?i), (?:{SAYING_VERB}) (?!om )|\b(?:{SAYING_VERB}),", sentence):
            found += [said for part in parts if has_plain_order(part) for said in with_inte(part)]
    return found


def split_into_clauses(sentence: str) -> list[str]:
    """A sentence cut where a main clause starts, without its reasons and filler words."""
    sentence = re.sub(rf"(?i)\s(?:{SUBORDINATOR})\s(?:(?!\smen\s).)*", "", sentence.strip())
    sentence = " ".join(re.sub(rf"(?i)(?<!\S)(?:{ADVERB})\b(?!-)", "", sentence).split())
    found: list[str] = []
    for half in re.split(r"(?i);|\bmen ", sentence):
        clause, *rest = re.split(f"(?i)({NEW_CLAUSE})", half.strip())
        for joint, following in zip(rest[::2], rest[1::2], strict=True):
            # In "Tom och Pia är här" (Tom and Pia are here), "och" joins two subjects.
            joins_subjects = joint != ", " and not re.search(
                rf"(?i)\b(?:{VERB}|{SPEAKER})\b", f"{clause} {following.partition(' ')[0]}"
            )
            if joins_subjects or re.search(EMBEDDING, clause, re.IGNORECASE):
                clause += joint + following
            else:
                found.append(clause)
                clause = following
        found.append(clause)
    return found


def without_tail(clause: str) -> str:
    """A clause without what trails its value: punctuation, an afterthought, a closing adverb."""
    clause = re.sub(r"(?i), (?:så|för|som|vilket|där|då|fast|utan|inte|eller hur)\b.*", "", clause)
    clause = clause.strip(" .,!?…")
    if NEGATIONS & set(clause.lower().split()):
        # "no longer", "not any more", "not in Lund but in Umeå"
        clause = re.sub(r"(?i) längre\b| kvar(?= i )| (?:mer|(?:just )?nu|utan i .*)$", "", clause)
    else:
        # What follows "I like you" or "I like it when" is no part of a value.
        clause = re.sub(
            r"(?i)(gillar (?:[md]ig|honom|henne|oss|dem|de[nt](?= när)))\b.*", r"\1", clause
        )
        opening = "jag heter|mitt namn är|jag bor i|nu bor jag i"
        clause = re.sub(rf"(?i)^((?:{opening}) .+?)(?:{AFTER_NAME}).*", r"\1", clause).rstrip(",")
    clause = re.sub(r"(?i)(?<=gillar )(?:väldigt |så |jätte)?mycket (?=de[nt]? |att )", "", clause)
    if re.search(r"(?i)\b(?:gillar|bor i) \S+ ", clause):
        clause = re.sub(rf"(?i) (?:{CLOSING_ADVERB})$", "", clause)
    return clause


def has_plain_order(clause: str) -> bool:
    """Whether what stands before "är" (is), if the clause has one, is its subject and no more.

    Swedish puts the verb second, so it need not be: "Snart är det vår" is "Soon it is spring".
    """
    before, verb, after = f" {clause.lower()} ".partition(" är ")
    subject = before.strip()
    if not verb or subject in PRONOUNS or re.match(r"jag (?:gillar|heter|bor) |nu bor ", subject):
        return True
    if re.fullmatch(rf"(?:{OWNER}) \w+", subject):
        return True
    if re.fullmatch(rf"(?:\w+ )?\w{{2,}}(?:{ADVERB_ENDING})(?: sett)?|en|ett|min|mitt", subject):
        return False
    # A pronoun after the verb is the true subject, unless it means "the", as in "the best".
    if re.match(rf"(?:{SPEAKER}|man|detta|de[nt]?) (?!\w+st[ae] |enda )\w", after):
        return False
    # So is a definite noun with a word to describe it: "Den dagen är affären stängd".
    if re.match(rf"\w{{3,}}(?:en|rna)(?<!ligen) {CONTENT_WORD}", after):
        return False
    return bool(re.fullmatch(rf"{NOUN_PHRASE}(?: (?:{PREPOSITION}|och) {NOUN_PHRASE})?", subject))


def with_inte(clause: str) -> list[str]:
    """A clause whose other ways to say no are put as "inte". "Neither A nor B" gives two."""
    if match := re.fullmatch("(?i)(.*?) (?:varken|vare sig) (.+)", clause):
        return [f"{match[1]} inte {denied}" for denied in re.split("(?i),? eller |, ", match[2])]
    return [re.sub(r"(?i)(?<= )(?:ej|icke|knappast|knappt|inga|inge[nt])(?= )", "inte", clause)]


def is_plain_value(value: str) -> bool:
    """Whether a value is one phrase or a list of short ones, with no doubt and no clause in it."""
    first, *others = re.split(r",? och |, ", value.lower())
    phrase = re.sub(r"\b(de[nt]?) där\b", r"\1", first)  # here "där" is "that", not "where"
    return len(value.split()) <= 10 and not (
        re.search(rf"(?i)\b(?:{HEDGE}) | (?:{HEDGE})$|[();]|:(?!\S)| [-–—] ", value)
        or re.search(rf"(?<!\bän) (?:{SPEAKER}|man|när)\b.|(?<!\bett) (?:{VERB}) ", f" {first}")
        or re.search(rf"\b(?:att|som) (?:{VERB})$| (?:om|som|där|då|fast|så) \S+ \S", phrase)
        or re.fullmatch(rf"(?:.* )?(?:och|att|som)|{PREPOSITION}", value.lower())
        # Most verbs end in r, s or de: "Lund och spelar golf" is "Lund and play golf".
        or any(re.match(r"(?:de[nt]? )?\w{3,}(?:[ae]r|s|de) ", other) for other in others)
        or not all(re.fullmatch(rf"(?:att )?{NOUN_PHRASE}", other) for other in others)
    )
