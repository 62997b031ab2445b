"""What counts as a word, and how a written word is cleaned for the model."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from string import ascii_lowercase

from ..assets import read_lexicon

PLAIN_CHUNK = re.compile(r"([a-z0-9]+)([.,]?)")
"""Most of what stands between two spaces, which needs none of the slower rules."""
_WORD = re.compile(r"[^\W_]+")
_MARKED_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
# A word with its inner marks (y/o, didn't, d.o.a, w/), or one mark. Hyphens and quotes only separate.
_PIECE = re.compile(r"[^\W_]+(?:['/.][^\W_]+)*/?|[^\w\s'\-]")
_INNER_MARK = re.compile(r"([/.])|'")
_APOSTROPHES = re.compile("[’‘`ʼ´]")
_CLITICS = ("'s", "'d", "'m", "'ll", "'re", "'ve")


def fold(text: str) -> str:
    """Remove differences of letter case, Unicode form and apostrophe."""
    if text.isascii():
        return text.lower().replace("`", "'")
    return unicodedata.normalize("NFKC", _APOSTROPHES.sub("'", text)).casefold()


def written_words(text: str) -> list[str]:
    """Split text into whole words: runs of letters and digits, in lower case."""
    return _WORD.findall(fold(text))


def word_spans(text: str) -> list[tuple[str, int, int]]:
    """Give each written word with where it starts and ends in `text`."""
    return [(word, *match.span()) for match in _MARKED_WORD.finditer(text) for word in written_words(match.group())]


def find_spans(text: str, entries: Iterable[str]) -> list[tuple[int, int]]:
    """Give where these whole words or phrases start and end in `text`, in order."""
    words, wanted = word_spans(text), {tuple(written_words(entry)) for entry in entries} - {()}
    return sorted(
        (words[at][1], words[at + size - 1][2])
        for size in {len(entry) for entry in wanted}
        for at in range(len(words) - size + 1)
        if tuple(word for word, _, _ in words[at : at + size]) in wanted
    )


def slips(word: str) -> Iterator[str]:
    """Give every spelling that one letter dropped, swapped, changed or added would make."""
    for cut in range(len(word) + 1):
        head, tail = word[:cut], word[cut:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail[1:]
            yield head + letter + tail


def is_one_piece(text: str) -> bool:
    """Say whether cleaning would meet `text` whole, as an abbreviation must be."""
    return _PIECE.fullmatch(fold(text)) is not None


@cache
def stop_words() -> frozenset[str]:
    """Function words, which say nothing about a topic."""
    return frozenset(read_lexicon("stop_words"))


def built_in_shorthand(*, violent_deaths: bool) -> dict[str, str]:
    """Abbreviations and what they stand for."""
    entries = read_lexicon("shorthand") + (read_lexicon("violent_death_shorthand") if violent_deaths else ())
    return {short.strip(): long.strip() for short, _, long in (entry.partition("=") for entry in entries)}


@dataclass(frozen=True)
class Cleaning:
    """The rules that turn written text into the model's words."""

    shorthand: Mapping[str, str]
    masked: frozenset[str] = frozenset()

    def clean(self, text: str) -> list[str]:
        """List the words of `text`, with "" wherever a phrase must not cross."""
        if (plain := PLAIN_CHUNK.fullmatch(text)) and plain[1] not in self.shorthand and plain[2] not in self.shorthand:
            word = plain[1] if self._is_kept(plain[1]) else ""
            return [word, ""] if plain[2] else [word]
        words = [word for piece in _PIECE.findall(fold(text)) for word in self._expand(piece)]
        return [word if self._is_kept(word) else "" for word in words]

    def _expand(self, piece: str) -> list[str]:
        if piece in self.masked:
            return [""]
        if piece in self.shorthand:
            return written_words(self.shorthand[piece])
        if piece.isalnum() or len(piece) == 1:
            return [piece]
        if piece.endswith(_CLITICS):
            return self._expand(piece.rpartition("'")[0])
        # A lone letter in "U.S." or "s/p" is an initial, not shorthand.
        parts = (part for part in _INNER_MARK.split(piece) if part)
        return [word for part in parts for word in (self._expand(part) if len(part) > 1 else [""])]

    def _is_kept(self, word: str) -> bool:
        # Numbers are dates, ages, doses and addresses: they identify people and say little about topics.
        return word[:1].isalpha() and (len(word) > 1 or word in ("a", "i")) and word not in self.masked
