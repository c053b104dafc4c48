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
SUBJECT = r"(?:(?:min|mitt|mina|din|ditt|dina|hans|hennes|vår|vårt|våra|de[nt]?) (?:\w+ )?)?[\w-]+"
VERB = "är|heter|gillar|bor|har|kan|vill|ska|kommer|tycker|älskar|hatar|jobbar|arbetar|studerar"
# "men" (but) always starts a clause. "och" (and) or a comma does before a subject or a verb.
NEW_CLAUSE = rf";|\bmen |(?:\boch|,) (?=(?:jag|du|han|hon|vi|ni) |(?:{SUBJECT} )?(?:{VERB})\b)"


def clauses(text: str) -> list[str]:
    """The main clauses of a text, without filler words. Those of a question end in "?".

    "Jag gillar verkligen te och min bror gillar kaffe. Var bor du?" gives
    ["Jag gillar te", "min bror gillar kaffe", "Var bor du?"].
    """
    found = []
    for sentence in re.split(r"(?<=[.!?…])\s+|\n", unicodedata.normalize("NFC", text)):
        mark = "?" if "?" in sentence else ""
        sentence = re.sub(rf"(?i)\s(?:{SUBORDINATOR})\s(?:(?!\smen\s).)*", "", sentence)
        sentence = " ".join(re.sub(rf"(?i)(?<!\S)(?:{ADVERB})\b(?!-)", "", sentence).split())
        for clause in re.split(NEW_CLAUSE, sentence, flags=re.IGNORECASE):
            if clause := without_tail(clause):
                found.append(clause + mark)
    return found


def without_tail(clause: str) -> str:
    """A clause without what trails its value: punctuation, an afterthought, a closing adverb."""
    clause = re.sub(r"(?i), (?:så|för|som|vilket|där|då|fast|utan|inte|eller hur)\b.*", "", clause)
    clause = clause.strip(" .,!?…")
    if NEGATIONS & set(clause.lower().split()):
        clause = re.sub(r"(?i) längre\b", "", clause)  # "inte längre" is "no longer"
    else:
        # What follows "I like you" or "I like it when" is no part of a value.
        clause = re.sub(
            r"(?i)(gillar (?:[md]ig|honom|henne|oss|dem|de[nt](?= när)))\b.*", r"\1", clause
        )
    if re.search(r"(?i)\b(?:gillar|bor i) \S+ ", clause):
        clause = re.sub(rf"(?i) (?:{CLOSING_ADVERB})$", "", clause)
    return clause
