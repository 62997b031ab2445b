"""From what speakers said to sentences of content words, and the lexicon that those are rows of."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np

from ..assets import ASSETS
from ..errors import InputError
from ..text.spelling import fold, stop_words

COMMON = 13_500
LONGEST = 20
"""Content words in a sentence. Unpunctuated speech is cut to this, well under the 50 weights that are ranked."""
_FEWEST_WORDS = 100

_ASIDE = re.compile(r"\[[^\[\]]{0,80}\]|https?://\S+")
_END = re.compile(r"(?<!\bmr)(?<!\bmrs)(?<!\bms)(?<!\bdr)(?<!\.[a-z])\.(?=[\s\"'”)]|$)|[?!]|\n\s*\n")
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The commonest content words of some vectors, then any rarer ones that the speakers use."""

    words: tuple[str, ...]
    vectors: np.ndarray
    """(words, dimensions) float32, at the lengths that they came with."""
    common: int
    """How many of the words are there for being common."""


@dataclass(frozen=True, eq=False)
class Speech:
    """One speaker's sentences; those with no known content word are left out."""

    sentences: list[list[int]]
    """Content words, as rows of the lexicon."""
    words: int
    content_words: int
    """Known to the lexicon or not."""


@cache
def function_words() -> frozenset[str]:
    """The stop words, with the fillers and other function words of speech."""
    return stop_words() | frozenset((ASSETS / "speech" / "function_words.txt").read_text(encoding="utf-8").split())


def split_sentences(texts: Iterable[str]) -> list[list[str]]:
    """List each sentence's words, without transcribers' [asides] or the endings of "she's" and "we'll"."""
    pieces = (piece for text in texts for piece in _END.split(_ASIDE.sub(" ", fold(text))))
    found = (_WORD.findall(piece) for piece in pieces)
    return [["not" if word.endswith("n't") else word.partition("'")[0] for word in words] for words in found if words]


def is_content(word: str) -> bool:
    """Say whether a word, in lower case, is a content word. A list decides; no part of speech is tagged."""
    return len(word) > 1 and word.isalpha() and word not in function_words()


def make_lexicon(words: Sequence[str], vectors: np.ndarray, used: set[str]) -> Lexicon:
    """Take the lexicon from a vocabulary that has its commonest words first."""
    present = np.flatnonzero(vectors.any(axis=1)).tolist()
    rows = dict(
        islice(((words[row], row) for row in present if words[row].islower() and is_content(words[row])), COMMON)
    )
    common, wanted = len(rows), {word for word in used if is_content(word)} - rows.keys()
    for spelling in (str, str.lower):
        for row in present:
            if (word := spelling(words[row])) in wanted:
                rows.setdefault(word, row)
    if len(rows) < _FEWEST_WORDS:
        raise InputError(
            f"These vectors have {len(rows)} content words, and unpacking needs at least {_FEWEST_WORDS}. "
            "Choose general English vectors, or a larger file."
        )
    return Lexicon(tuple(rows), vectors[list(rows.values())].astype(np.float32), common)


def look_up(speakers: Iterable[list[list[str]]], lexicon: Lexicon) -> list[Speech]:
    """Turn each speaker's sentences into rows of the lexicon."""
    row_of = {word: row for row, word in enumerate(lexicon.words)}

    def speech(sentences: list[list[str]]) -> Speech:
        known = ([row_of[word] for word in words if word in row_of] for words in sentences)
        pieces = [piece for rows in known for piece in _even_pieces(rows)]
        return Speech(pieces, sum(map(len, sentences)), sum(is_content(word) for words in sentences for word in words))

    return [speech(sentences) for sentences in speakers]


def shuffle_words(sentences: list[list[int]], rng: np.random.Generator) -> list[list[int]]:
    """Deal a speaker's words out again, keeping their vocabulary and each sentence's length."""
    words = iter(rng.permutation([row for rows in sentences for row in rows]).tolist())
    return [list(islice(words, len(rows))) for rows in sentences]


def _even_pieces(rows: list[int]) -> list[list[int]]:
    count = -(-len(rows) // LONGEST)
    return [rows[piece * len(rows) // count : (piece + 1) * len(rows) // count] for piece in range(count)]
