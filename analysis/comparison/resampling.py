"""The paired bootstrap and the permutation test, with the metric worked out afresh on each resample.

A resample is a weight for each unit, so a block of resamples is one matrix product. Where many units are alike, as
with right and wrong answers, the count of each kind is drawn directly and the size of the test set stops mattering.
"""

from collections.abc import Iterator

import numpy as np
from scipy.stats import rankdata

from .metrics import Metric, Outputs, count_below, f1_counts, f1_of

_BLOCK = 1 << 16
"""Weights at a time, so that they stay in the processor's cache."""
_ALIKE = 20
"""Drawing a kind's count costs about as much as drawing this many units."""
_NARROW = 4
"""Up to this many terms a unit, gathering them is quicker than counting the units drawn."""


def bootstrap(outputs: Outputs, metric: Metric, *, resamples: int, seed: int) -> np.ndarray:
    """Give the metric on (resamples, systems) draws of units with replacement. AUC skips draws of one class."""
    rng, labels = np.random.default_rng(seed), np.asarray(outputs.labels)
    if metric == "auc":
        return _bootstrap_auc(outputs, map(_tally, _draws(outputs.n_units, resamples, rng)))
    if metric == "f1":
        terms = f1_counts(labels, np.asarray(outputs.calls))
        blocks = _totals(outputs.by_unit(terms), resamples, rng)
        return np.concatenate([f1_of(block.reshape(-1, *terms.shape[1:])) for block in blocks])
    if not outputs.clustered:
        return np.concatenate(list(_totals(outputs.values(metric), resamples, rng))) / outputs.n_units
    terms = np.column_stack([outputs.values(metric), np.ones(len(outputs.units))])
    sums = np.concatenate(list(_totals(outputs.by_unit(terms), resamples, rng)))
    return sums[:, :-1] / sums[:, -1:]


def permutation_p(outputs: Outputs, metric: Metric, pair: tuple[int, int], *, resamples: int, seed: int) -> float:
    """Give the two-sided p of swapping two systems' outputs unit by unit: exact, if `resamples` covers every way."""
    both = list(pair)
    if metric == "f1":
        terms = f1_counts(np.asarray(outputs.labels), np.asarray(outputs.calls)[:, both])
        (first, second), gaps = terms.sum(axis=0), terms[:, 0] - terms[:, 1]
    elif metric == "auc":
        gaps = _auc_gaps(np.asarray(outputs.labels) == 1, np.asarray(outputs.scores)[:, both])
    else:
        gaps = np.subtract(*outputs.values(metric)[:, both].T)
    gaps = outputs.by_unit(gaps)
    gaps = gaps[gaps.reshape(len(gaps), -1).any(axis=1)]
    if not len(gaps):
        return 1.0

    def difference(moved: np.ndarray) -> np.ndarray:
        moved = moved.reshape(-1, *gaps.shape[1:])
        return np.abs(f1_of(first - moved) - f1_of(second + moved) if metric == "f1" else total - 2 * moved)

    total = gaps.sum(axis=0)
    # Rounding must not hide a swap that ties with what was observed.
    slack = 1e-11 * (1 if metric == "f1" else np.abs(gaps).sum())
    observed = difference(np.zeros(gaps.shape[1:]))[0] - slack
    if len(gaps) < resamples.bit_length():
        every = np.arange(2 ** len(gaps))[:, None] >> np.arange(len(gaps)) & 1
        return float((difference(every @ gaps.reshape(len(gaps), -1)) >= observed).mean())
    kinds, counts = _kinds(gaps)
    swaps = _swaps(counts, resamples, np.random.default_rng(seed))
    as_large = sum(int((difference(block.astype(float) @ kinds) >= observed).sum()) for block in swaps)
    return (1 + as_large) / (1 + resamples)


def _auc_gaps(positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Give each item's part of the difference in AUC, up to a constant; swapping the item only flips its sign.

    The terms for pairs of swaps cancel (Bandos, Rockette and Gur 2005). Ranks put both systems on one scale.
    """
    ranks, gaps = rankdata(scores, axis=0), np.empty(len(scores))
    for side, sign in ((positive, 1), (~positive, -1)):
        gaps[side] = sign * np.subtract(*count_below(np.sort(ranks[~side], axis=None), ranks[side]).T)
    return gaps


def _bootstrap_auc(outputs: Outputs, draws: Iterator[np.ndarray]) -> np.ndarray:
    positive, systems = np.asarray(outputs.labels) == 1, []
    cases, others = outputs.units[positive], outputs.units[~positive]
    for scores in np.asarray(outputs.scores).T:
        order = np.argsort(scores[~positive])
        ends = [np.searchsorted(scores[~positive][order], scores[positive], side) for side in ("left", "right")]
        systems.append((others[order], *ends))
    blocks = []
    for weights in draws:
        of_cases, below = weights.take(cases, axis=1), np.zeros((len(weights), len(others) + 1), int)
        wins = []
        for ordered, under, up_to in systems:
            np.cumsum(weights.take(ordered, axis=1), axis=1, out=below[:, 1:])
            wins.append(np.vecdot(of_cases, below.take(under, axis=1) + below.take(up_to, axis=1)))
        pairs = 2 * of_cases.sum(axis=1) * below[:, -1]
        blocks.append(np.column_stack(wins)[pairs > 0] / pairs[pairs > 0, None])
    return np.concatenate(blocks)


def _kinds(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Merge units with equal terms, if that saves work; gives a flat row for each kind, and how many it stands for."""
    flat = np.ascontiguousarray(terms.reshape(len(terms), -1))
    _, firsts, counts = np.unique(flat.view(f"V{flat[0].nbytes}"), return_index=True, return_counts=True)
    if len(counts) * _ALIKE < len(flat):
        return flat[firsts].astype(float), counts
    return flat.astype(float), np.ones(len(flat), int)


def _block_sizes(resamples: int, width: int) -> list[int]:
    most = max(_BLOCK // width, 1)
    return [min(most, resamples - done) for done in range(0, resamples, most)]


def _totals(terms: np.ndarray, resamples: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield blocks of the units' flattened terms, summed over each draw."""
    (kinds, counts), units = _kinds(terms), len(terms)
    if len(kinds) < units:
        sizes = _block_sizes(resamples, len(kinds))
        return (rng.multinomial(units, counts / units, size).astype(float) @ kinds for size in sizes)
    draws = _draws(units, resamples, rng)
    if kinds.shape[1] <= _NARROW:
        return (np.ones(units) @ kinds.take(drawn, axis=0) for drawn in draws)
    return (_tally(drawn).astype(float) @ kinds for drawn in draws)


def _draws(units: int, resamples: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield (block, units) units drawn with replacement."""
    for size in _block_sizes(resamples, units):
        # Scaling 32 random bits takes half the time of `integers`, and no unit's chance is off by over 2 ** -32.
        bits = rng.bit_generator.random_raw(size * units // 2 + 1).view(np.uint32)
        drawn = np.multiply(bits[: size * units], units, dtype=np.int64)
        drawn >>= 32
        yield drawn.reshape(size, units)


def _tally(drawn: np.ndarray) -> np.ndarray:
    """Count how often each unit comes in each draw."""
    places = drawn + np.arange(0, drawn.size, drawn.shape[1])[:, None]
    return np.bincount(places.ravel(), minlength=drawn.size).reshape(drawn.shape)


def _swaps(counts: np.ndarray, resamples: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield (block, kinds) counts of how many of each kind are swapped."""
    for size in _block_sizes(resamples, len(counts)):
        if counts.max() > 1:
            yield rng.binomial(counts, 0.5, (size, len(counts)))
        else:
            bits = np.frombuffer(rng.bytes(size * len(counts) // 8 + 1), np.uint8)
            yield np.unpackbits(bits, count=size * len(counts)).reshape(size, -1)
