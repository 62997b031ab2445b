"""Word vectors from the singular vectors of positive pointwise mutual information (Levy and Goldberg 2014)."""

import numpy as np
import scipy.linalg
import scipy.sparse

from ..stats.directions import unit
from ..stats.threads import in_threads
from ..text.kernels import kernel, prefetch, read_only
from ..text.passes import count_tokens
from ..text.stream import Stream
from .strips import ROWS, Strip, StripMatrix

REACH = 50
"""Neighbours counted on each side. A wide reach groups words by subject, where a narrow one groups them by grammar."""
CONTEXTS = 12_000
"""Only the commonest terms serve as neighbours, which keeps memory linear in the vocabulary."""
SMOOTHING = 0.7
_SPARE_COLUMNS = 24
_POWER_ROUNDS = 2
_AHEAD = 8


def pmi_vectors(terms: Stream, *, dimensions: int, seed: int) -> np.ndarray:
    """Learn a (terms, dimensions) array of centred unit vectors from terms numbered commonest first."""
    left, values = _leading_singular_vectors(positive_pmi(terms), dimensions, seed)
    vectors = unit(left * np.sqrt(values))
    # A term with no telling neighbour keeps the zero vector: centring would make all such terms synonyms.
    placed = vectors.any(axis=1)
    if placed.any():
        vectors[placed] = unit(vectors[placed] - vectors[placed].mean(axis=0))
    return vectors


def positive_pmi(terms: Stream) -> StripMatrix:
    """Compute the (terms, contexts) matrix of max(0, log(p(context | term) / smoothed p(context)))."""
    counts, _ = count_tokens(terms)
    starts, contexts = np.append(0, np.cumsum(counts)), min(CONTEXTS, len(terms.tokens))
    context_share = counts[:contexts] ** SMOOTHING
    context_share /= context_share.sum()
    neighbours, firsts, sizes = (np.empty(len(terms.ids), kind) for kind in (np.uint16, np.uint32, np.uint8))
    _sort_windows(read_only(terms.ids), terms.narrative_bounds, contexts, starts[:-1].copy(), neighbours, firsts, sizes)

    def strip(first: int, last: int) -> Strip:
        room = np.minimum(counts[first:last] * (2 * REACH + 1), contexts).sum() + 1
        values, columns = np.empty(room, np.float32), np.empty(room, np.int32)
        ends, together = np.zeros(last - first + 1, np.int32), np.zeros(contexts + 1, np.int64)
        _pmi_rows(neighbours, starts[first : last + 1], firsts, sizes, context_share, together, values, columns, ends)
        filled = slice(ends[-1])
        return Strip.of(scipy.sparse.csr_array((values[filled], columns[filled], ends), (last - first, contexts)))

    return StripMatrix(in_threads(strip, starts, most=ROWS))


@kernel()
def _sort_windows(
    ids: np.ndarray,
    bounds: np.ndarray,
    contexts: int,
    next_place: np.ndarray,
    neighbours: np.ndarray,
    firsts: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """List, term by term, where the window around each occurrence starts and how long it is.

    A window holds the term itself, so one that always stands alone ("Hanging") gets a direction of its own.
    """
    for narrative in range(1, len(bounds)):
        start, end = bounds[narrative - 1], bounds[narrative]
        for at in range(start, end):
            term, first = ids[at], max(start, at - REACH)
            # All rare neighbours share one more number, which spares the counting a branch.
            neighbours[at] = min(term, contexts)
            place = next_place[term]
            firsts[place], sizes[place], next_place[term] = first, min(end, at + REACH + 1) - first, place + 1


@kernel()
def _pmi_rows(
    neighbours: np.ndarray,
    starts: np.ndarray,
    firsts: np.ndarray,
    sizes: np.ndarray,
    context_share: np.ndarray,
    together: np.ndarray,
    values: np.ndarray,
    columns: np.ndarray,
    ends: np.ndarray,
) -> None:
    filled = 0
    for row in range(len(starts) - 1):
        total = 0
        for place in range(starts[row], starts[row + 1]):
            coming = firsts[min(place + _AHEAD, len(firsts) - 1)]
            for line in range(0, 2 * REACH + 1, 32):
                prefetch(neighbours, coming + line)
            window = neighbours[firsts[place] : firsts[place] + sizes[place]]
            for at in range(len(window)):
                together[window[at]] += 1
            total += len(window)
        # Writing every column and keeping some is quicker than a branch that can't be foreseen.
        for context in range(len(context_share)):
            columns[filled] = context
            filled += together[context] > total * context_share[context]
        for entry in range(ends[row], filled):
            context = columns[entry]
            values[entry] = np.log(together[context] / (total * context_share[context]))
        for context in range(len(together)):
            together[context] = 0
        ends[row + 1] = filled


def _leading_singular_vectors(matrix: StripMatrix, rank: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Randomised SVD (Halko, Martinsson and Tropp 2011)."""
    width = min(rank + _SPARE_COLUMNS, matrix.shape[1])
    right = np.random.default_rng(seed).standard_normal((matrix.shape[1], width), np.float32)
    for _ in range(_POWER_ROUNDS + 1):
        right = matrix.transposed_times(matrix.times(right))
        right = scipy.linalg.qr(right, mode="economic", check_finite=False)[0]
    projected = matrix.times(right)
    squares, rotation = np.linalg.eigh((projected.T @ projected).astype(np.float64))
    values = np.sqrt(np.maximum(squares[::-1][:rank], 1e-12))
    return projected @ (rotation[:, ::-1][:, :rank] / values).astype(np.float32), values.astype(np.float32)
