"""Discourse atoms by approximate K-SVD (Rubinstein, Zibulevsky and Elad 2008).

Each word vector is written as a mix of a few unit atoms. Unlike the paper's, the mix is never negative, so an atom
can't point away from its words, and an atom that no word uses is restarted.
"""

import heapq
from dataclasses import dataclass

import numpy as np

from ..stats.directions import unit
from ..stats.threads import in_threads
from ..text.kernels import kernel, read_only

SPARSITY = 5
ROUNDS = 5
"""The paper takes 10. Further rounds merge common words that differ in meaning, and make refits agree less."""
SEED_WORDS = 2_500
UNUSED = -1
_SMALL = 1e-4


@dataclass(frozen=True, eq=False)
class Codes:
    """Each word's mix of atoms."""

    atoms: np.ndarray
    """(words, SPARSITY) int32, padded with `UNUSED`."""
    amounts: np.ndarray
    """(words, SPARSITY) float32, padded with 0."""

    def residuals(self, vectors: np.ndarray, atoms: np.ndarray) -> np.ndarray:
        """What the mix leaves unexplained of each vector."""
        left = vectors.copy()
        _subtract_mix(left, read_only(atoms), self.atoms, self.amounts)
        return left


def starting_atoms(vectors: np.ndarray, importance: np.ndarray, k: int) -> np.ndarray:
    """Start from the `k` common words that between them best stand for the rest, taken greedily.

    A word stands for another by their squared cosine. Common words change little when records are added or removed,
    so the topics change little too, and no fit depends on a lucky draw.
    """
    first = np.flatnonzero(importance > 0)[: max(SEED_WORDS, k)]
    common, weights = unit(vectors[first]), importance[first]
    stands_for = np.square(np.maximum(common @ common.T, 0))
    served = np.zeros(len(first), np.float32)
    chosen: list[int] = []
    # A word's gain only falls as others are chosen, so an old gain is a bound and few need working out again.
    gains = sorted((-gain, word) for word, gain in enumerate((stands_for @ weights).tolist()))
    while len(chosen) < k:
        word = heapq.heappop(gains)[1]
        gain = float(np.maximum(stands_for[word] - served, 0) @ weights)
        if gains and gain < -gains[0][0]:
            heapq.heappush(gains, (-gain, word))
        else:
            chosen.append(word)
            served = np.maximum(served, stands_for[word])
    return common[chosen]


def fit_atoms(vectors: np.ndarray, importance: np.ndarray, start: np.ndarray, *, rounds: int = ROUNDS) -> np.ndarray:
    """Move (k, d) `start` atoms to lower the `importance`-weighted squared error of (words, d) `vectors`."""
    atoms = start.copy()
    weighted = vectors * np.sqrt(importance, dtype=np.float32)[:, None]
    for _ in range(rounds):
        codes = pursue(weighted, atoms)
        residuals = codes.residuals(weighted, atoms)
        by_atom = np.argsort(codes.atoms, axis=None, kind="stable")
        starts = np.searchsorted(codes.atoms.ravel()[by_atom], np.arange(len(atoms) + 1))
        pulled = np.empty(atoms.shape[1], np.float32)
        _update_atoms(atoms, residuals, starts, by_atom // SPARSITY, codes.amounts.ravel()[by_atom], pulled)
        if len(unused := np.flatnonzero(np.diff(starts) == 0)):
            worst_served = np.argsort(-np.linalg.norm(residuals, axis=1), kind="stable")[: len(unused)]
            atoms[unused] = np.where(
                weighted[worst_served].any(1)[:, None], unit(weighted[worst_served]), atoms[unused]
            )
    return atoms


def pursue(vectors: np.ndarray, atoms: np.ndarray) -> Codes:
    """Orthogonal matching pursuit that stops before any amount would turn negative."""
    codes = Codes(np.full((len(vectors), SPARSITY), UNUSED, np.int32), np.zeros((len(vectors), SPARSITY), np.float32))
    overlaps, gram = vectors @ atoms.T, atoms @ atoms.T

    def words(first: int, last: int) -> None:
        scratch = np.empty(len(gram), np.float32), np.zeros((SPARSITY, SPARSITY)), *np.zeros((2, SPARSITY))
        _pursue(overlaps[first:last], gram, codes.atoms[first:last], codes.amounts[first:last], *scratch)

    in_threads(words, np.arange(len(vectors) + 1))
    return codes


@kernel(fastmath=True)
def _pursue(
    overlaps: np.ndarray,
    gram: np.ndarray,
    chosen: np.ndarray,
    amounts: np.ndarray,
    left: np.ndarray,
    factor: np.ndarray,
    forward: np.ndarray,
    solved: np.ndarray,
) -> None:
    """`factor`, the Cholesky factor of the chosen atoms' Gram matrix, grows by one row a step."""
    k = len(gram)
    for word in range(len(overlaps)):
        for step in range(SPARSITY):
            for atom in range(k):
                left[atom] = overlaps[word, atom]
            for i in range(step):
                amount, row = amounts[word, i], gram[chosen[word, i]]
                for atom in range(k):
                    left[atom] -= amount * row[atom]
            best, most = UNUSED, np.float32(_SMALL)
            for atom in range(k):
                if left[atom] > most:
                    best, most = atom, left[atom]
            if best == UNUSED:
                break

            fresh, target = 1.0, np.float64(overlaps[word, best])
            for i in range(step):
                entry = np.float64(gram[best, chosen[word, i]])
                for j in range(i):
                    entry -= factor[i, j] * factor[step, j]
                factor[step, i] = entry / factor[i, i]
                fresh -= factor[step, i] ** 2
                target -= factor[step, i] * forward[i]
            if fresh < _SMALL:
                break
            factor[step, step] = np.sqrt(fresh)
            forward[step] = target / factor[step, step]
            negative = False
            for i in range(step, -1, -1):
                entry = forward[i]
                for j in range(i + 1, step + 1):
                    entry -= factor[j, i] * solved[j]
                solved[i] = entry / factor[i, i]
                negative |= solved[i] <= 0
            if negative:
                break
            chosen[word, step] = best
            for i in range(step + 1):
                amounts[word, i] = solved[i]


@kernel(fastmath=True)
def _subtract_mix(vectors: np.ndarray, atoms: np.ndarray, chosen: np.ndarray, amounts: np.ndarray) -> None:
    for word in range(len(vectors)):
        for i in range(SPARSITY):
            amount, atom, vector = amounts[word, i], atoms[chosen[word, i]], vectors[word]
            for axis in range(len(vector)):
                vector[axis] -= amount * atom[axis]


@kernel(fastmath=True)
def _update_atoms(
    atoms: np.ndarray,
    residuals: np.ndarray,
    starts: np.ndarray,
    words: np.ndarray,
    amounts: np.ndarray,
    pulled: np.ndarray,
) -> None:
    """Take one power step for each atom in turn, on what the other atoms leave of its words."""
    dimensions = atoms.shape[1]
    for k in range(len(atoms)):
        atom = atoms[k]
        for axis in range(dimensions):
            pulled[axis] = 0
        for entry in range(starts[k], starts[k + 1]):
            amount, residual = amounts[entry], residuals[words[entry]]
            for axis in range(dimensions):
                residual[axis] += amount * atom[axis]
                pulled[axis] += amount * residual[axis]
        square = np.float32(0)
        for axis in range(dimensions):
            square += pulled[axis] * pulled[axis]
        if square > 0:
            for axis in range(dimensions):
                atom[axis] = pulled[axis] / np.sqrt(square)
        for entry in range(starts[k], starts[k + 1]):
            amount, residual = np.float32(0), residuals[words[entry]]
            for axis in range(dimensions):
                amount += residual[axis] * atom[axis]
            for axis in range(dimensions):
                residual[axis] -= amount * atom[axis]
