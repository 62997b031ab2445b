"""Joining words that go together, such as "law enforcement", into one term."""

from collections.abc import Iterator

import numpy as np

from .spelling import stop_words
from .stream import Stream, blocks

LONGEST = 3
MIN_NPMI = 0.6
"""Normalised pointwise mutual information (Bouma 2009): 0 for chance neighbours, 1 for words never seen apart."""

Phrases = list[tuple[str, str]]
"""Pairs of terms to join, strongest first."""


def learn_phrases(stream: Stream, *, floor: int) -> tuple[Stream, list[Phrases]]:
    """Join two-word phrases, then three-word ones; return the joined stream and each round's pairs."""
    rounds = []
    for _ in range(LONGEST - 1):
        rounds.append(_find(stream, floor))
        stream = join_phrases(stream, rounds[-1])
    return stream, rounds


def join_phrases(stream: Stream, phrases: Phrases) -> Stream:
    """Join each occurrence of these pairs. Where two overlap, the stronger wins."""
    number = {token: i for i, token in enumerate(stream.tokens)}
    pairs = [(left, right) for left, right in phrases if left in number and right in number]
    if not pairs:
        return stream
    lefts, rights = np.array([(number[left], number[right]) for left, right in pairs]).T
    keys = lefts * len(stream.tokens) + rights
    by_key = np.argsort(keys)
    can_start, can_end = (np.isin(np.arange(len(stream.tokens)), side) for side in (lefts, rights))
    found_at, found_rank = [], []
    for positions, seen in _neighbours(stream, can_start, can_end):
        ranks = by_key[np.searchsorted(keys, seen, sorter=by_key) % len(keys)]
        matches = keys[ranks] == seen
        found_at.append(positions[matches])
        found_rank.append(ranks[matches])
    at, rank = np.concatenate(found_at), np.concatenate(found_rank)

    overlaps, stronger_next = np.diff(at) == 1, np.diff(rank) < 0
    wins = np.ones(len(at), bool)
    wins[:-1] &= ~(overlaps & stronger_next)
    wins[1:] &= ~(overlaps & ~stronger_next)

    joined = np.array([number.setdefault(f"{left}_{right}", len(number)) for left, right in pairs])
    kept = np.ones(len(stream.ids), bool)
    kept[at[wins] + 1] = False
    shorter = stream.keep(kept)
    shorter.ids[at[wins] - np.arange(wins.sum())] = joined[rank[wins]]
    return Stream(tuple(number), shorter.ids, shorter.offsets)


def _find(stream: Stream, floor: int) -> Phrases:
    counts = stream.count_tokens()
    eligible = (counts >= floor) & np.array([token not in stop_words() for token in stream.tokens], bool)
    tallies = [np.unique(seen, return_counts=True) for _, seen in _neighbours(stream, eligible, eligible)]
    if not tallies:
        return []
    keys, places = np.unique(np.concatenate([keys for keys, _ in tallies]), return_inverse=True)
    together = np.bincount(places, np.concatenate([times for _, times in tallies]))
    left, right = np.divmod(keys, len(stream.tokens))
    total = counts.sum()
    npmi = np.log(together * total / counts[left] / counts[right]) / np.log(total / together)
    words = np.array([token.count("_") + 1 for token in stream.tokens])
    # Twice the floor, because a phrase that the floor later removes takes both its words with it.
    strong = (npmi >= MIN_NPMI) & (together >= 2 * floor) & (left != right) & (words[left] + words[right] <= LONGEST)
    ranked = sorted((-npmi[i], stream.tokens[left[i]], stream.tokens[right[i]]) for i in np.flatnonzero(strong))
    return [(left, right) for _, left, right in ranked]


def _neighbours(stream: Stream, can_start: np.ndarray, can_end: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield, a block at a time, where such pairs start within one narrative, and a number for each pair."""
    # The appended entry is the one that a break's id of -1 looks up.
    can_start, can_end = np.append(can_start, False), np.append(can_end, False)
    last_words = stream.narrative_bounds[1:] - 1
    for part in blocks(len(stream.ids) - 1):
        left, right = stream.ids[part], stream.ids[part.start + 1 : part.stop + 1]
        paired = can_start[left] & can_end[right]
        paired[last_words[slice(*np.searchsorted(last_words, [part.start, part.stop]))] - part.start] = False
        at = np.flatnonzero(paired)
        yield at + part.start, left[at].astype(np.int64) * len(stream.tokens) + right[at]
