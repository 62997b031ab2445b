"""Giving each window of a narrative the atom that it points to.

A window's vector is a weighted sum of word vectors, less the common component. That is linear, so each word's
overlap with every atom is worked out once and a window only sums rows of that table. The window's own length is the
same for all atoms, so the largest overlap is the largest cosine.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse

from ..stats.threads import in_threads
from ..text.kernels import kernel, prefetch, read_only
from ..text.stream import Stream
from .settings import MAX_TOPICS, Window

SMOOTHING = 0.001
"""The a of a / (a + p(word)) in Arora, Liang and Ma 2017."""
NO_TOPIC = -1
_SAMPLE = 20_000
_LANES = 16
_AHEAD = 4
_ATOM_BITS = MAX_TOPICS.bit_length()


@dataclass(frozen=True, eq=False)
class Assignment:
    """The atoms that a corpus's windows took."""

    sequence: np.ndarray
    """(terms,) int16: the atom of the window at each term, or `NO_TOPIC` where there is none."""
    windows: scipy.sparse.csr_array
    """(records, k): how many of each record's windows took each atom."""


def word_weights(counts: np.ndarray) -> np.ndarray:
    """Weigh words down smoothly as they get commoner."""
    return (SMOOTHING / (SMOOTHING + counts / counts.sum())).astype(np.float32)


def common_component(terms: Stream, weighted: np.ndarray, window: Window, *, seed: int) -> np.ndarray:
    """Find the direction that windows share: the first singular vector of a sample of their mean vectors."""
    bounds = terms.narrative_bounds
    at = np.sort(np.random.default_rng(seed).choice(len(terms.ids), min(_SAMPLE, len(terms.ids)), replace=False))
    narrative = np.searchsorted(bounds, at, side="right") - 1
    steps = np.arange(-window.before, window.after + 1)
    around = at[:, None] + steps
    inside = (around >= bounds[narrative, None]) & (around < bounds[narrative + 1, None])
    shares = inside * np.where(steps == 0, window.centre, 1)
    shares = shares / shares.sum(axis=1, keepdims=True)
    entries = (shares[inside].astype(np.float32), (np.nonzero(inside)[0], terms.ids[around[inside]]))
    means = scipy.sparse.csr_array(entries, shape=(len(at), len(weighted))) @ weighted
    return np.linalg.eigh((means.T @ means).astype(np.float64))[1][:, -1].astype(np.float32)


def assign(terms: Stream, weighted: np.ndarray, common: np.ndarray, atoms: np.ndarray, window: Window) -> Assignment:
    """Assign every window, given (terms, d) `weighted` word vectors and (k, d) unit `atoms`."""
    centred = weighted - np.outer(weighted @ common, common)
    # Taking no topic competes as one more atom, in the first column, so that it also wins a tie.
    overlaps = np.column_stack([window.least_cosine * np.linalg.norm(centred, axis=1), centred @ atoms.T])
    # Whole numbers keep the running sum exact. They also leave the low bits free for the atom's number, so that
    # one SIMD maximum finds both the best overlap and who has it.
    room = (2 ** (31 - _ATOM_BITS) - 1) // (window.before + window.centre + window.after)
    table = np.rint(overlaps * (room / max(float(np.abs(overlaps).max()), 1e-30))).astype(np.int32) << _ATOM_BITS
    # Columns of zeros, which never win, fill the last SIMD register.
    table = np.pad(table, ((0, 0), (0, -table.shape[1] % _LANES)))
    sequence = np.full(len(terms.ids), NO_TOPIC, np.int16)
    shape = (window.before, window.centre, window.after, window.whole)

    def records(first: int, last: int) -> scipy.sparse.csr_array:
        offsets = terms.offsets[first:last]
        most = np.minimum(offsets[:, -1] - offsets[:, 0], len(atoms)).sum()
        counts, topics, ends = np.empty(most, np.int32), np.empty(most, np.int32), np.zeros(last - first + 1, np.int32)
        scratch = np.zeros((3, table.shape[1]), np.int32)
        _assign(read_only(terms.ids), read_only(offsets), table, *shape, scratch, sequence, counts, topics, ends)
        filled = slice(ends[-1])
        return scipy.sparse.csr_array((counts[filled].copy(), topics[filled].copy(), ends), (last - first, len(atoms)))

    return Assignment(sequence, scipy.sparse.vstack(in_threads(records, terms.record_bounds), format="csr"))


@kernel()
def _assign(
    ids: np.ndarray,
    offsets: np.ndarray,
    table: np.ndarray,
    before: int,
    centre: int,
    after: int,
    whole: bool,
    scratch: np.ndarray,
    sequence: np.ndarray,
    counts: np.ndarray,
    topics: np.ndarray,
    ends: np.ndarray,
) -> None:
    k = table.shape[1]
    last_number = (1 << _ATOM_BITS) - 1
    running, nothing, tally = scratch[0], scratch[1], scratch[2]
    extra, filled = np.int32(centre - 1), 0
    for record in range(len(offsets)):
        for column in range(offsets.shape[1] - 1):
            start, end = offsets[record, column], offsets[record, column + 1]
            first = max(start, min(start + before, end - 1)) if whole else start
            stop = min(end, max(first + 1, end - after)) if whole else end
            for atom in range(k):
                # Counting down, so that a tie goes to the first atom.
                running[atom] = last_number - atom
            for at in range(start - after, stop):
                coming = table[ids[min(at + after + _AHEAD, len(ids) - 1)]]
                for line in range(0, k, _LANES):
                    prefetch(coming, line)
                entering = table[ids[at + after]] if at + after < end else nothing
                leaving = table[ids[at - before - 1]] if at - before > start else nothing
                middle = table[ids[at]] if at >= start else nothing
                best = np.int32(-(2**31))
                for atom in range(k):
                    total = np.int32(running[atom] + entering[atom] - leaving[atom])
                    running[atom] = total
                    best = max(best, np.int32(total + extra * middle[atom]))
                if at >= first:
                    winner = last_number - (best & last_number)
                    sequence[at] = winner - 1
                    tally[winner] += 1
        for atom in range(1, k):
            if tally[atom]:
                counts[filled], topics[filled], tally[atom] = tally[atom], atom - 1, 0
                filled += 1
        ends[record + 1] = filled
