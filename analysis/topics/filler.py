"""Recognising topics that are about how reports are written, and not about what happened."""

from collections.abc import Sequence

import numpy as np

from ..assets import read_lexicon
from ..text.spelling import stop_words
from ..text.stream import Stream
from .words import LEADING_WORDS

FUNCTION_WORDS = "function words"
BOILERPLATE = "boilerplate"

_SAMPLE_TERMS = 500_000
_PASSAGE = 7
"""A run of this many terms is too long to recur by chance, and longer than a certified cause of death."""
_STOCK_RECORDS = 0.003
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def sample_records(terms: Stream, *, seed: int) -> Stream:
    """Draw whole records, enough of them to tell how topics are used."""
    chance = _SAMPLE_TERMS / len(terms.ids)
    return terms.of_records(np.random.default_rng(seed).random(len(terms.offsets)) < chance)


def stock_shares(terms: Stream, sequence: np.ndarray, topics: int) -> np.ndarray:
    """Give the share of each topic's windows that lie in passages which many records repeat word for word."""
    starts = max(len(terms.ids) - _PASSAGE + 1, 0)
    fingerprints = np.zeros(starts, np.uint64)
    for step in range(_PASSAGE):
        fingerprints = (fingerprints + terms.ids[step : step + starts].astype(np.uint64) + np.uint64(1)) * _MIXER
    bounds = terms.narrative_bounds
    within = np.flatnonzero(np.arange(starts) + _PASSAGE <= np.repeat(bounds[1:], np.diff(bounds))[:starts])
    _, passage, repeats = np.unique(fingerprints[within], return_inverse=True, return_counts=True)
    stock = np.zeros(len(terms.ids), bool)
    stock[within[repeats[passage] >= max(20, _STOCK_RECORDS * len(terms.offsets)), None] + np.arange(_PASSAGE)] = True
    assigned = sequence >= 0
    windows = np.bincount(sequence[assigned], minlength=topics)
    return np.bincount(sequence[assigned & stock], minlength=topics) / np.maximum(windows, 1)


def filler_kinds(top_words: Sequence[Sequence[str]], stock: np.ndarray) -> list[str]:
    """Say why each topic is filler, or "" if it isn't."""
    empty = stop_words() | set(read_lexicon("filler_words"))
    empty_shares = [
        np.average([empty >= set(term.split("_")) for term in leading], weights=1 / np.arange(2, len(leading) + 2))
        for leading in (words[:LEADING_WORDS] for words in top_words)
    ]
    return [
        FUNCTION_WORDS if emptiness >= 0.6 else BOILERPLATE if repeated >= 0.85 else ""
        for emptiness, repeated in zip(empty_shares, stock, strict=True)
    ]
