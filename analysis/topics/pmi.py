"""Word vectors from the singular vectors of positive pointwise mutual information (Levy and Goldberg 2014)."""

import numpy as np
import scipy.linalg
import scipy.sparse
from numba import njit

from ..stats.directions import unit
from ..stats.threads import in_threads
from ..text.positions import positions_by_token
from ..text.stream import Stream

REACH = 50
"""Neighbours counted on each side. A wide reach groups words by subject, where a narrow one groups them by grammar."""
CONTEXTS = 12_000
"""Only the commonest terms serve as neighbours, which keeps memory linear in the vocabulary."""
SMOOTHING = 0.7
_SPARE_COLUMNS = 24
_POWER_ROUNDS = 2


def pmi_vectors(terms: Stream, *, dimensions: int, seed: int) -> np.ndarray:
    """Learn a (terms, dimensions) array of centred unit vectors from terms numbered commonest first."""
    left, values = _leading_singular_vectors(positive_pmi(terms), dimensions, seed)
    vectors = unit(left * np.sqrt(values))
    # A term with no telling neighbour keeps the zero vector: centring would make all such terms synonyms.
    placed = vectors.any(axis=1)
    if placed.any():
        vectors[placed] = unit(vectors[placed] - vectors[placed].mean(axis=0))
    return vectors


def positive_pmi(terms: Stream) -> scipy.sparse.csr_array:
    """Compute the (terms, contexts) matrix of max(0, log(p(context | term) / smoothed p(context)))."""
    starts, positions = positions_by_token(terms)
    contexts = min(CONTEXTS, len(terms.tokens))
    bounds = terms.narrative_bounds
    opens_narrative = np.zeros(len(terms.ids) + 1, np.bool_)
    opens_narrative[bounds] = True
    context_share = np.diff(starts)[:contexts] ** SMOOTHING
    context_share /= context_share.sum()

    def rows(first: int, last: int) -> scipy.sparse.csr_array:
        room = np.minimum(np.diff(starts[first : last + 1]) * (2 * REACH + 1), contexts).sum()
        values, columns = np.empty(room, np.float32), np.empty(room, np.int32)
        ends = np.zeros(last - first + 1, np.int32)
        _pmi_rows(terms.ids, opens_narrative, starts[first : last + 1], positions, context_share, values, columns, ends)
        filled = slice(ends[-1])
        return scipy.sparse.csr_array((values[filled].copy(), columns[filled].copy(), ends), (last - first, contexts))

    return scipy.sparse.vstack(in_threads(rows, starts), format="csr")


@njit(cache=True, nogil=True)
def _pmi_rows(
    ids: np.ndarray,
    opens_narrative: np.ndarray,
    starts: np.ndarray,
    positions: np.ndarray,
    context_share: np.ndarray,
    values: np.ndarray,
    columns: np.ndarray,
    ends: np.ndarray,
) -> None:
    contexts = len(context_share)
    # The last tally takes every rare neighbour, which spares the inner loop a branch.
    together = np.zeros(contexts + 1, np.int64)
    filled = 0
    for row in range(len(starts) - 1):
        for place in range(starts[row], starts[row + 1]):
            at = np.int64(positions[place])
            # A term is its own neighbour, so one that always stands alone ("Hanging") gets a direction of its own.
            together[min(ids[at], contexts)] += 1
            for step in range(1, REACH + 1):
                if opens_narrative[at + step]:
                    break
                together[min(ids[at + step], contexts)] += 1
            for step in range(1, REACH + 1):
                if opens_narrative[at - step + 1]:
                    break
                together[min(ids[at - step], contexts)] += 1
        total = 0
        for context in range(contexts + 1):
            total += together[context]
        together[contexts] = 0
        for context in range(contexts):
            by_chance = total * context_share[context]
            if together[context] > by_chance:
                values[filled] = np.log(together[context] / by_chance)
                columns[filled] = context
                filled += 1
            together[context] = 0
        ends[row + 1] = filled


def _leading_singular_vectors(matrix: scipy.sparse.csr_array, rank: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Randomised SVD (Halko, Martinsson and Tropp 2011). SciPy's sparse product would use one core and no SIMD."""
    transposed = matrix.T.tocsr()
    width = min(rank + _SPARE_COLUMNS, matrix.shape[1])
    right = np.random.default_rng(seed).standard_normal((matrix.shape[1], width), np.float32)
    for _ in range(_POWER_ROUNDS + 1):
        right = _multiply(transposed, _multiply(matrix, right))
        right = scipy.linalg.qr(right, mode="economic", check_finite=False)[0]
    projected = _multiply(matrix, right)
    squares, rotation = np.linalg.eigh((projected.T @ projected).astype(np.float64))
    values = np.sqrt(np.maximum(squares[::-1][:rank], 1e-12))
    return projected @ (rotation[:, ::-1][:, :rank] / values).astype(np.float32), values.astype(np.float32)


def _multiply(sparse: scipy.sparse.csr_array, dense: np.ndarray) -> np.ndarray:
    dense = np.ascontiguousarray(dense)
    product = np.zeros((sparse.shape[0], dense.shape[1]), np.float32)

    def rows(first: int, last: int) -> None:
        _multiply_rows(sparse.indptr[first : last + 1], sparse.indices, sparse.data, dense, product[first:last])

    in_threads(rows, sparse.indptr)
    return product


@njit(cache=True, nogil=True, fastmath=True)
def _multiply_rows(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray, product: np.ndarray
) -> None:
    for row in range(len(product)):
        total = product[row]
        for entry in range(starts[row], starts[row + 1]):
            value, other = values[entry], dense[columns[entry]]
            for column in range(len(total)):
                total[column] += value * other[column]
