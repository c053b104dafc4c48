"""The Swedish of the checks, beyond the patterns that lesson 4 translates."""

import textwrap

_PAIRS = """
aldrig=never, bagare=baker, bil=car, blå=blue, blåbär=blueberry, bra=good, choklad=chocolate,
cykel=bicycle, den=it, det=it, dig=you, du=you, där=there, eller=or, en=a, fotboll=football,
färg=colour, gamla=old, glass=ice cream, grå=grey, grön=green, grönsaker=vegetables, gul=yellow,
hej=hello, helt=completely, himlen=the sky, hundar=dogs, här=here,
inre=inner, röda=red, han=he, hon=she, vi=we, ni=you, de=they, dem=them, mig=me, honom=him,
henne=her, oss=us, er=you, detta=this, kaffe=coffee, kallt=cold,
kanelbullar=cinnamon buns, kanske=maybe, katter=cats, klockan=the time, kod=code, längre=any longer,
lösenord=password, men=but, mörkblå=dark blue, mörkt=dark, nya=new, när=when, och=and,
portkod=door code, ren=clean, rostar=rusts, röd=red, skor=shoes, snön=the snow, som=like,
stannade=stopped, stod=stood, syster=sister, systers=sister's, te=tea, timme=hour, trött=tired,
tåget=the train, till=to, vinter=winter, yrke=profession, zebrafisk=zebrafish
"""
ENGLISH = dict(pair.strip().split("=") for pair in _PAIRS.split(","))


def translations(lines: list[str]) -> list[str]:
    """The glossary's entries for the quoted words of a transcript, as lines to print."""
    quoted = " ".join(text for line in lines for text in line.split('"')[1::2])
    used = dict.fromkeys(word.strip(".,!?") for word in quoted.lower().split())
    entries = ", ".join(f"{word} = {ENGLISH[word]}" for word in used if word in ENGLISH)
    return textwrap.wrap(f"({entries})", 90) if entries else []
