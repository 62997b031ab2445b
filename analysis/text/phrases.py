"""Joining words that go together, such as "law enforcement", into one term."""

import numpy as np

from .kernels import kernel
from .passes import count_tokens
from .spelling import stop_words
from .stream import Stream

LONGEST = 3
MIN_NPMI = 0.6
"""Normalised pointwise mutual information (Bouma 2009): 0 for chance neighbours, 1 for words never seen apart."""

Phrases = list[tuple[str, str]]
"""Pairs of terms to join, strongest first."""


def learn_phrases(stream: Stream, *, floor: int) -> tuple[Stream, list[Phrases]]:
    """Join two-word phrases, then three-word ones; return the joined stream and each round's pairs.

    Like `join_phrases`, this uses `stream` up.
    """
    rounds = []
    for _ in range(LONGEST - 1):
        rounds.append(_find(stream, floor))
        stream = join_phrases(stream, rounds[-1])
    return stream, rounds


def join_phrases(stream: Stream, phrases: Phrases) -> Stream:
    """Join each occurrence of these pairs. Where two overlap, the stronger wins. `stream` is used up."""
    number = {token: i for i, token in enumerate(stream.tokens)}
    pairs = [(left, right) for left, right in phrases if left in number and right in number]
    if not pairs:
        return stream
    lefts, rights = np.array([(number[left], number[right]) for left, right in pairs]).T
    by_left, size = np.argsort(lefts), len(stream.tokens)
    firsts = np.searchsorted(lefts[by_left], np.arange(size + 1))
    # The extra entry is the one that a break's id of -1 looks up.
    can_start, can_end = (np.isin(np.arange(size + 1), side) for side in (lefts, rights))
    joined = np.array([number.setdefault(f"{left}_{right}", len(number)) for left, right in pairs])
    bounds = stream.narrative_bounds
    _join(stream.ids, bounds, can_start, can_end, firsts, rights[by_left], by_left, joined)
    return Stream.of(tuple(number), stream.ids[: bounds[-1]], bounds, stream.columns)


def _find(stream: Stream, floor: int) -> Phrases:
    counts, _ = count_tokens(stream)
    # Twice the floor, because a phrase that the floor later removes takes both its words with it.
    least, stops = 2 * floor, stop_words()
    eligible = (counts >= least) & np.array([token not in stops for token in stream.tokens], bool)
    left, right, together = _common_pairs(stream, counts * eligible, least)
    total = counts.sum()
    npmi = np.log(together * total / counts[left] / counts[right]) / np.log(total / together)
    words = np.array([token.count("_") + 1 for token in stream.tokens])
    strong = (npmi >= MIN_NPMI) & (left != right) & (words[left] + words[right] <= LONGEST)
    ranked = sorted((-npmi[i], stream.tokens[left[i]], stream.tokens[right[i]]) for i in np.flatnonzero(strong))
    return [(left, right) for _, left, right in ranked]


def _common_pairs(stream: Stream, counts: np.ndarray, least: int) -> np.ndarray:
    """Give (left, right, times) of the neighbours that meet `least` times, among the tokens whose count isn't 0."""
    starts = np.cumsum(counts) - counts
    followers, found = np.empty(counts.sum(), np.int32), np.empty((counts.sum() // max(least, 1), 3), np.int64)
    eligible, ends, tally = np.append(counts > 0, False), starts.copy(), np.zeros_like(counts)
    filled = _count_pairs(stream.ids, stream.narrative_bounds, eligible, starts, ends, followers, tally, least, found)
    return found[:filled].T


@kernel()
def _count_pairs(
    ids: np.ndarray,
    bounds: np.ndarray,
    eligible: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    followers: np.ndarray,
    tally: np.ndarray,
    least: int,
    found: np.ndarray,
) -> int:
    """Gather each token's followers in one place, where they can be tallied without a table of every pair."""
    for narrative in range(1, len(bounds)):
        for at in range(bounds[narrative - 1] + 1, bounds[narrative]):
            left, right = ids[at - 1], ids[at]
            if eligible[left] & eligible[right]:
                followers[ends[left]] = right
                ends[left] += 1
    filled = 0
    for left in range(len(starts)):
        for right in followers[starts[left] : ends[left]]:
            tally[right] += 1
        for right in followers[starts[left] : ends[left]]:
            if tally[right] >= least:
                found[filled, 0], found[filled, 1], found[filled, 2] = left, right, tally[right]
                filled += 1
            tally[right] = 0
    return filled


@kernel()
def _join(
    ids: np.ndarray,
    bounds: np.ndarray,
    can_start: np.ndarray,
    can_end: np.ndarray,
    firsts: np.ndarray,
    rights: np.ndarray,
    ranks: np.ndarray,
    joined: np.ndarray,
) -> None:
    """Token t starts the pairs from `firsts[t]` up to `firsts[t + 1]` in `rights` and `ranks`."""
    no_pair = len(joined)
    start = filled = 0
    for narrative in range(1, len(bounds)):
        end, earlier, last = bounds[narrative], no_pair, no_pair
        for at in range(start, end):
            token, rank = ids[at], no_pair
            if at + 1 < end and can_start[token] & can_end[ids[at + 1]]:
                for pair in range(firsts[token], firsts[token + 1]):
                    if rights[pair] == ids[at + 1]:
                        rank = ranks[pair]
            # Only now is it known whether the pair that ends at this token beats those on both sides of it.
            if last < earlier and last <= rank:
                ids[filled - 1] = joined[last]
            else:
                ids[filled] = token
                filled += 1
            earlier, last = last, rank
        start, bounds[narrative] = end, filled
