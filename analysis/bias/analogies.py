"""Analogies: A is to B as C is to what? And which pairs of words stand as "she" does to "he"?"""

from collections.abc import Set

import numpy as np

from ..errors import InputError
from ..stats.threads import in_threads
from .space import Space

METHODS = {"offset": "Offset", "3cosmul": "3CosMul", "pair": "Pair score"}

_NEAR = 0.5
"""The cosine of two unit vectors at distance 1, beyond which two words are too unlike to be a pair."""
_SAME = 1 - 1e-5
_LEANING = 750
_CACHED_BYTES = 1 << 19
_ROWS = 20_000


def analogy_scores(vectors: np.ndarray, a: int, b: int, c: int) -> dict[str, np.ndarray]:
    """Score every row as the answer, by each of `METHODS`, from one pass over the unit `vectors`.

    offset: the cosine with b - a + c (Mikolov et al. 2013). 3cosmul: the three cosines multiplied and divided
    (Levy and Goldberg 2014). pair: the cosine of answer - b with c - a, or -inf unless the answer is within
    distance 1 of b (Bolukbasi et al. 2016).
    """
    at_a, at_b, at_c = given = vectors[[a, b, c]]
    if at_a @ at_c > _SAME:
        raise InputError("The first and third words of an analogy must differ.")
    offset, cosmul, pair = scores = np.empty((len(METHODS), len(vectors)), np.float32)
    cosines_at_b = _cosines(vectors[b : b + 1], given)[:, 0]
    shift_at_b = cosines_at_b[2] - cosines_at_b[0]
    offset_length, pair_length = np.linalg.norm(at_b - at_a + at_c), np.linalg.norm(at_c - at_a)

    def score(first: int, last: int) -> None:
        to_a, to_b, to_c = _cosines(vectors[first:last], given)
        shift, near = to_c - to_a, np.flatnonzero((to_b >= _NEAR) & (to_b < _SAME))
        offset[first:last] = (to_b + shift) / offset_length
        cosmul[first:last] = (1 + to_b) * (1 + to_c) / (2 * (1 + to_a) + 4e-6)
        pair[first:last] = -np.inf
        pair[first + near] = (shift[near] - shift_at_b) / (np.sqrt(2 - 2 * to_b[near]) * pair_length)

    in_threads(lambda first, last: score(first * _ROWS, last * _ROWS), np.arange(-(-len(vectors) // _ROWS) + 1))
    return dict(zip(METHODS, scores, strict=True))


def _cosines(vectors: np.ndarray, given: np.ndarray) -> np.ndarray:
    """(given, words). BLAS is slow on so thin a product, so each block meets each vector while it is in the cache."""
    step = max(_CACHED_BYTES // vectors[0].nbytes, 1)
    blocks, rest = np.split(vectors, [len(vectors) // step * step])
    # One call for all the blocks, since each call has to wait for the interpreter's lock.
    products = blocks.reshape(-1, 1, step, vectors.shape[1]) @ given[:, :, None]
    return np.hstack([products.swapaxes(0, 1).reshape(len(given), -1), (rest @ given[:, :, None])[..., 0]])


def analogous_pairs(
    space: Space, direction: np.ndarray, n: int, *, without: Set[str] = frozenset()
) -> list[tuple[int, int, float]]:
    """Give the `n` pairs (x, y, pair score) whose x - y best follows `direction`, no word twice.

    One word of a pair is among the most leaning at its end, which spares a comparison of every word with every other.
    """
    rows = space.common(without=without)
    vectors = space.vectors[rows]
    lean = vectors @ direction
    order = np.argsort(lean, kind="stable")
    anchors = np.union1d(order[:_LEANING], order[-_LEANING:])
    cosines = vectors[anchors] @ vectors.T
    anchor, other = np.nonzero(cosines >= _NEAR)
    cosine, anchor = cosines[anchor, other], anchors[anchor]
    scores = np.where(cosine < _SAME, lean[anchor] - lean[other], 0) / np.sqrt(2 - 2 * np.minimum(cosine, _SAME))

    pairs: list[tuple[int, int, float]] = []
    used: set[int] = set()
    depth = min(len(scores), 1_000 * n)
    strongest = np.sort(np.argpartition(np.abs(scores), -depth)[-depth:]) if depth else np.arange(0)
    for at in strongest[np.argsort(-np.abs(scores[strongest]), kind="stable")].tolist():
        if len(pairs) == n or not scores[at]:
            break
        x, y = rows[[anchor[at], other[at]] if scores[at] > 0 else [other[at], anchor[at]]].tolist()
        if used.isdisjoint((x, y)) and not space.hides(space.words[x]) and not space.hides(space.words[y]):
            used.update((x, y))
            pairs.append((x, y, abs(float(scores[at]))))
    return pairs
