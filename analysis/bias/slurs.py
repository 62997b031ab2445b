"""Words that must not reach a screen in front of an audience."""

import codecs
import re
import unicodedata
from functools import cache

from ..assets import ASSETS

HIDDEN = "[hidden]"

_DISGUISES = str.maketrans("01345$@!", "oieassai")
_WORD = re.compile(r"[^\s,;]+")
_ORDINARY = re.compile(r"s?niggl\w*|snigger\w*|scunthorpe")


@cache
def _pattern() -> re.Pattern[str]:
    lines = (ASSETS / "bias" / "slurs.txt").read_text(encoding="utf-8").splitlines()
    entries = codecs.decode(" ".join(line for line in lines if not line.startswith("#")), "rot13").split()

    def drawn_out(entry: str) -> str:
        # A letter may be stretched to three or more, but not doubled: that makes other words.
        return "".join(f"{letter}(?:{letter}{{2,}})?" for letter in entry)

    inside = "|".join(drawn_out(entry[1:]) for entry in entries if entry.startswith("*"))
    whole = "|".join(drawn_out(entry) for entry in entries if not entry.startswith("*"))
    return re.compile(rf"{inside}|\b(?:{whole})(?:s|z|(?<=[hosz])es)?\b")


def is_slur(word: str) -> bool:
    """Say whether a word or phrase is, or holds, a slur or obscenity, in any case, plural or common disguise."""
    plain = unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode().lower()
    if not any(map(str.isalpha, plain)):
        return False
    for spelling in {plain, plain.translate(_DISGUISES)}:
        parts = [part for part in re.findall("[a-z]+", spelling) if not _ORDINARY.fullmatch(part)]
        singulars = [f"{part[:-3]}y" for part in parts if part.endswith("ies")]
        if _pattern().search(" ".join(parts + singulars)) or _pattern().fullmatch("".join(parts)):
            return True
    return False


def without_slurs(text: str) -> str:
    """Replace each slur in a label or sentence."""
    return _WORD.sub(lambda word: HIDDEN if is_slur(word[0]) else word[0], text)
