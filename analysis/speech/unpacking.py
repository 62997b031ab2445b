"""Semantic density by vector unpacking (Rezaii, Walker and Wolff 2019).

A sentence is the unit sum of its content words' vectors. Gradient descent rebuilds it from the whole lexicon, pruning
small weights as it goes, and the words left with high weights are counted as its meanings. The count moves with the
settings, so they are fixed here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..progress import Progress, silent
from ..stats.directions import unit

STEPS = 500
MOMENTUM = 0.8
PRUNING = 100
"""A weight under step / (PRUNING x STEPS) is set to zero."""
RANKED = 50
"""How many of the heaviest weights are split into a high and a low group."""

_STAGES = (1, 15, 25, 35, 45, 55, 70, 100, 150, 240, 360, STEPS + 1)
_WIDEST = 700
"""With more live words than this, a sentence is cheaper to step with the others, against the whole lexicon."""
_CACHE = 1 << 20
"""How many numbers to work on at once."""


@dataclass(frozen=True, eq=False)
class Unpacked:
    """One entry a sentence."""

    meanings: np.ndarray
    """The size of the high group."""
    survivors: np.ndarray
    """How many weights were never pruned, or came back."""


def sentence_vectors(sentences: Sequence[Sequence[int]], vectors: np.ndarray) -> np.ndarray:
    """Sum each sentence's rows of `vectors`, to unit length."""
    return unit(np.array([vectors[list(rows)].sum(axis=0) for rows in sentences]))


def step_size(lexicon: np.ndarray) -> float:
    """Give the step that suits any lexicon of unit vectors: one over the loss's greatest curvature."""
    return 1 / float(np.linalg.eigvalsh(lexicon.T @ lexicon)[-1])


def unpack(sentences: Sequence[Sequence[int]], vectors: np.ndarray, *, progress: Progress = silent) -> Unpacked:
    """Count the meanings of sentences, each given as rows of the (words, dimensions) float32 `vectors`."""
    places: dict[tuple[int, ...], int] = {}
    place_of = [places.setdefault(tuple(sorted(rows)), len(places)) for rows in sentences]
    targets, lexicon = sentence_vectors(list(places), vectors), unit(vectors)
    rate, batch = step_size(lexicon), max(_CACHE // len(lexicon), 64)
    meanings, survivors = np.empty((2, len(targets)), int)
    for start in range(0, len(targets), batch):
        progress("Unpacking sentences", start / len(targets))
        part = slice(start, start + batch)
        weights = descend(targets[part], lexicon, rate)
        meanings[part], survivors[part] = high_group(weights), np.count_nonzero(weights, axis=1)
    return Unpacked(meanings[place_of], survivors[place_of])


def descend(targets: np.ndarray, lexicon: np.ndarray, rate: float) -> np.ndarray:
    """Give the (sentences, words) weights that rebuild `targets` from the unit vectors of `lexicon`.

    A pruned word's gradient is at most the length of the residual. Once a step that long can't clear the threshold,
    no pruned word can return, and a sentence needs only its live words: the same answer for far less work.
    """
    state = np.zeros((2, len(targets), len(lexicon)), lexicon.dtype)  # Weights, then their velocities.
    residual = np.ones(len(targets))
    for first, end in pairwise(_STAGES):
        thresholds = [step / (PRUNING * STEPS) for step in range(first, end)]
        live = np.count_nonzero(state[0], axis=1)
        narrow = (live > 0) & (live <= min(_WIDEST, len(lexicon) // 4)) & (rate * residual < thresholds[0])
        waiting = np.flatnonzero(narrow)[np.argsort(-live[narrow])]
        while len(waiting):
            width = live[waiting[0]]
            rows, waiting = np.split(waiting, [max(_CACHE // (width * max(width, lexicon.shape[1])), 1)])
            narrow[rows], residual[rows] = _step_live_words(state, rows, width, targets, lexicon, rate, thresholds)
        if len(rows := np.flatnonzero(~narrow)):
            weights, velocity = state[:, rows]
            for threshold in thresholds:
                left = targets[rows] - weights @ lexicon
                _step(weights, velocity, (rate * left) @ lexicon.T, threshold)
            state[:, rows], residual[rows] = (weights, velocity), np.linalg.norm(left, axis=1)
    return state[0]


def high_group(weights: np.ndarray) -> np.ndarray:
    """Cut each row's heaviest weights where the F ratio of the two groups is greatest, and count the upper one.

    Pruned weights count as zeros. Otherwise a sentence that was rebuilt exactly would have its own words split.
    """
    top = np.sort(weights, axis=1)[:, : -RANKED - 1 : -1].astype(float)
    sizes = np.arange(1, top.shape[1])
    # The total sum of squares is the same for every cut, so F is greatest where the between-group sum is.
    between = np.cumsum(top - top.mean(axis=1, keepdims=True), axis=1)[:, :-1] ** 2 / (sizes * sizes[::-1])
    return between.argmax(axis=1) + 1


def _step_live_words(
    state: np.ndarray,
    rows: np.ndarray,
    width: int,
    targets: np.ndarray,
    lexicon: np.ndarray,
    rate: float,
    thresholds: Sequence[float],
) -> tuple[np.ndarray, np.ndarray]:
    """Step `rows` on their live words alone. Says for which that was exact (the rest are untouched), and residuals."""
    live = np.argsort(state[0, rows] == 0, axis=1, kind="stable")[:, :width]
    weights, velocity = state[:, rows[:, None], live].copy()
    words = lexicon[live]
    overlaps, cosines = words @ words.transpose(0, 2, 1), np.matvec(words, targets[rows])
    exact = np.ones(len(rows), bool)
    for threshold in thresholds:
        gradient = cosines - np.matvec(overlaps, weights)
        squared = 1 - np.vecdot(weights, cosines + gradient)
        exact &= squared < (threshold / rate) ** 2
        _step(weights, velocity, rate * gradient, threshold)
    state[:, rows[exact, None], live[exact]] = weights[exact], velocity[exact]
    return exact, np.sqrt(np.maximum(squared, 0))


def _step(weights: np.ndarray, velocity: np.ndarray, push: np.ndarray, threshold: float) -> None:
    velocity *= MOMENTUM
    velocity += push
    weights += velocity
    kept = weights >= threshold
    weights *= kept
    velocity *= kept
