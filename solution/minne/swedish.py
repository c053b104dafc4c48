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

# Words that colour a statement and do not change it: really, also, actually, still, ...
ADVERB = "verkligen|också|faktiskt|fortfarande|redan|även|ju|egentligen|absolut|ändå|alls|numera"
# The same at the end of a clause: (very) much, best, now, more than X, ...
CLOSING_ADVERB = "(?:väldigt |så |jätte)?mycket|bäst|mest|(?:just )?nu|skarpt|(?:mer|bättre) än .+"
# Words that open a subordinate clause: because, although, as long as, ...
SUBORDINATOR = "eftersom|därför att|för att|fastän|även om|trots att|medan|så länge"
# "Pia", "min bror" (my brother), "den gamla bilen" (the old car)
SUBJECT = r"(?:(?:min|mitt|mina|din|ditt|dina|hans|hennes|vår|vårt|våra|de[nt]?) (?:\w+ )?)?[\w-]+"
# is, is called, likes, lives, has, can, wants, shall, comes, thinks, loves, hates, works, studies
VERB = "är|heter|gillar|bor|har|kan|vill|ska|kommer|tycker|älskar|hatar|jobbar|arbetar|studerar"
# How a clause starts: "jag ..." (I ...), "min bror gillar" (my brother likes), "är" (is)
OPENING = rf"(?:jag|du|han|hon|vi|ni) |(?:{SUBJECT} )?(?:{VERB})\b"
# "men" (but) always starts a clause. "och" (and) or a comma does before a subject or a verb.
NEW_CLAUSE = re.compile(rf"(?i);|\bmen |(?:\boch|,) (?={OPENING})")
# A full stop that ends no sentence: "St." in "St. Louis"
ABBREVIATION = re.compile(r"\b(?:[a-zåäö]|sta?|dr|mrs?|prof|kl|ca|nr|ex)\.$")
# Signs of a clause inside another one: if, when, who, and "att" as "that" (not as in "to swim").
EMBEDDING = re.compile(r"\b(?:(?<!tycker )om|när|som|att(?! \w+[aå]\b))\b")
# Signs of someone's words or opinion: a colon, said, says, wrote, believes, thinks.
REPORTED = re.compile(r": |\b(?:sa|sade|säger|skrev|tror|tycker(?! om))\b")

# What is cut away, and what a text is split at. In each example, [ ] marks the match.
# Hon sa[: "]Jag bor i Lund." (She said: "I live in Lund.")
QUOTATION = re.compile(r'(?:^|: )["”“]')
# Hej![ ]Jag bor i Lund. (Hello! I live in Lund.)
BETWEEN_SENTENCES = re.compile(r"(?<=[.!?…])\s+|\n")
# Jag gillar te[ eftersom det är gott] (I like tea because it is good)
SUBORDINATE_CLAUSE = re.compile(rf"(?i)\s(?:{SUBORDINATOR})\s(?:(?!\smen\s).)*")
# Jag gillar [verkligen] te (I really like tea)
FILLER = re.compile(rf"(?i)(?<!\S)(?:{ADVERB})\b(?!-)")
# [Hej, ]jag bor i Lund [men ]hon bor i Umeå (Hello, I live in Lund but she lives in Umeå)
FRESH_START = re.compile(r"(?i)\bmen |^(?:hej|ja|nej), ")
# Min bil är röd[, eller hur] (My car is red, right)
AFTERTHOUGHT = re.compile(r"(?i), (?:så|för|som|vilket|där|då|fast|utan|inte|eller hur)\b.*")
# Jag bor inte i Lund[ längre] (I do not live in Lund any longer)
ANY_LONGER = re.compile(r"(?i) (?:längre|kvar|mer$|utan i .*)\b")
# Jag [gillar dig så mycket] (I like you so much), of which "gillar dig" stays
AFTER_A_PRONOUN = re.compile(r"(?i)(gillar (?:[md]ig|honom|henne|oss|dem|de[nt](?= när)))\b.*")
# Jag [gillar te ]mycket (I like tea a lot): the value has had its first word
VALUE_BEGUN = re.compile(r"(?i)\b(?:gillar|bor (?:inte )?i) \S+ ")
# Jag [bor i Lund med Pia] (I live in Lund with Pia), of which "bor i Lund" stays
AFTER_A_PLACE = re.compile(r"(?i)(\bbor (?:jag )?i .+?) (?:tillsammans|med|sedan) .*")
# [Jag gillar varken te eller kaffe] (I like neither tea nor coffee)
NEITHER = re.compile("(?i)(.+?) varken (.+)")
# Då är [kursen ]slut (Then the course is over): a noun with "the", which Swedish puts at its end
DEFINITE_NOUN = re.compile(r"\w\w+(?:en|na) ")
# [den här] boken (this book)
THIS_OR_THAT = re.compile(r"\bde[nt]? [hd]är\b")
# [Lund], and not "Lund," or "(Lund)"
BARE_WORD = re.compile(r"\w[^ ,:()]*")

# A language has endless nouns but few grammar words, so a content word is any that is not listed.
DETERMINERS = set("en ett den denna dessa min mitt mina din ditt dina".split())
PREPOSITIONS = set("i på av för med till från mellan hos vid under över efter inom mot".split())
GRAMMAR_WORDS = {*DETERMINERS, *PREPOSITIONS, *PRONOUNS, *NEGATIONS, *VERB.split("|")} | set(
    "och att eller om när som där här då så än utan fast innan tills vad var vem hur varför vilken "
    "vilket kanske nog väl bara ej knappast sällan ofta ibland alltid nu sedan snart idag ännu "
    "först sist dock alltså därför därmed däremot dessutom tyvärr annars hemma varje nästa många "
    "andra vissa".split()
)
ADVERB_ENDINGS = ("ligen", "tvis", "svis", "igt", "igast", "iskt", "ellt")  # like English "-ly"


def clauses(text: str) -> list[str]:
    """The main clauses of a text, without filler words. Those of a question end in "?".

    "Jag gillar verkligen te och min bror gillar kaffe. Var bor du?" gives
    ["Jag gillar te", "min bror gillar kaffe", "Var bor du?"].
    """
    found = []
    for sentence in sentences(text):
        mark = "?" if "?" in sentence else ""
        sentence = SUBORDINATE_CLAUSE.sub("", sentence)
        sentence = " ".join(FILLER.sub("", sentence).split())
        for half in FRESH_START.split(sentence):
            if REPORTED.search(half.lower()):
                continue
            stands_alone = True
            for part in NEW_CLAUSE.split(half):
                clause = without_tail(part)
                says_is = " är " in clause.lower() and not mark
                if clause and (not says_is or (stands_alone and has_plain_subject(clause))):
                    found += [said + mark for said in with_inte(clause)]
                if EMBEDDING.search(part.lower()):
                    break
                # In "Tom och Pia är här", "Tom" is no clause, so "Pia" is only half of a subject.
                stands_alone = bool(re.match(OPENING, clause.lower()))
    return found


def sentences(text: str) -> list[str]:
    """The sentences of a text, up to the first quotation. "St. Louis" stays whole."""
    text = QUOTATION.split(unicodedata.normalize("NFC", text))[0]
    found = [""]
    for piece in BETWEEN_SENTENCES.split(text):
        if ABBREVIATION.search(found[-1].lower()) and not re.match(OPENING, piece.lower()):
            found[-1] += " " + piece
        else:
            found.append(piece)
    return found[1:]


def without_tail(clause: str) -> str:
    """A clause without what trails its value: punctuation, an afterthought, a closing adverb."""
    clause = AFTERTHOUGHT.sub("", clause).strip(" .,!?…")
    if NEGATIONS & set(clause.lower().split()):
        clause = ANY_LONGER.sub("", clause)
    else:
        clause = AFTER_A_PRONOUN.sub(r"\1", clause)
    if VALUE_BEGUN.search(clause):
        clause = re.sub(rf"(?i) (?:{CLOSING_ADVERB})$", "", clause)
    return AFTER_A_PLACE.sub(r"\1", clause)


def with_inte(clause: str) -> list[str]:
    """The clause itself, or "inte A" and "inte B" for "varken A eller B" (neither A nor B)."""
    if match := NEITHER.fullmatch(clause):
        return [f"{match[1]} inte {denied}" for denied in re.split("(?i) eller ", match[2])]
    return [clause]


def has_plain_subject(clause: str) -> bool:
    """Whether "är" (is) follows a pronoun or up to three content words, perhaps after "min"."""
    subject, _, value = clause.lower().partition(" är ")
    words = subject.split()
    if subject in PRONOUNS:
        return True
    if words[0] in ("min", "mitt", "mina"):
        words = words[1:]
    elif subject == "man" or DEFINITE_NOUN.match(value):
        return False  # "man" is "one", and in "Då är kursen slut" the subject follows the verb
    return len(words) <= 3 and all(is_content(w) and not w.endswith(ADVERB_ENDINGS) for w in words)


def is_plain_value(value: str) -> bool:
    """Whether it is a few content words or one short phrase, and then at most a list of words."""
    value = THIS_OR_THAT.sub("den", value.lower())
    first, *others = re.split(" och |, ", value)
    words = first.split(" ")
    allowed, longest = {"att"}, 4  # "grönt te" (green tea)
    if words[0] == "att" or words[0] in DETERMINERS:  # "att gå i skolan" (to go to school)
        allowed, longest = {"att", "här", *DETERMINERS, *PREPOSITIONS}, 7
    rest = [word for word in words if word not in allowed] + others
    return bool(rest) and len(words) <= longest and all(is_content(word) for word in rest)


def is_content(word: str) -> bool:
    """Whether it is one word, without a comma, colon or bracket, and no grammar word."""
    return word not in GRAMMAR_WORDS and bool(BARE_WORD.fullmatch(word))
