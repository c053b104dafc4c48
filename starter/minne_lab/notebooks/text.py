"""Turn the bytes of any file that a person saved into text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

ENCODINGS = "utf_8 utf_16 utf_16_le utf_16_be utf_32 cp1252 latin_1".split()
# The library's "utf_16" names no byte order, which a file needs to be written back as it was.
ORDER_OF_MARK = {b"\xff\xfe": "_le", b"\xfe\xff": "_be", b"\0\0": "_be"}


@dataclass(frozen=True)
class Decoded:
    text: str
    codec: str
    has_bom: bool


def decoded(data: bytes, encodings: Sequence[str] = ENCODINGS) -> Decoded:
    from charset_normalizer import from_bytes  # `check` runs without it

    # Code can look like noise, so nothing is turned down for that, and it can look better in
    # another encoding, so UTF-8 comes first wherever it fits.
    fits = from_bytes(
        data, cp_isolation=list(encodings), threshold=math.inf, preemptive_behaviour=False
    )
    best = min(fits, key=lambda fit: ("\0" in str(fit), fit.encoding != "utf_8"))
    codec = best.encoding + ORDER_OF_MARK.get(data[:2], "") * (best.encoding[-2:] in ("16", "32"))
    return Decoded(str(best).removeprefix("\ufeff"), codec, best.bom)
