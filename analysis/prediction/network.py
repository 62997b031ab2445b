"""The single-task and tiered multi-task networks of Ophir et al. (2020).

A shared trunk feeds each tier in turn, and the outcome last; each of them takes the trunk and the tier before. With no
tiers this is the single-task network. Auxiliary labels are training targets only, and any of them may be missing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit

from .linear import Features
from .nested import Fit

WIDTH = 32
MEMBERS = 4
"""Networks trained side by side from different starts. Their mean is far steadier than any one of them."""
STEPS = (25, 50, 100, 200, 400)
UNTUNED = (100,)
_BATCH = 64
_RATE, _DECAY = 3e-3, 1e-3


@dataclass(frozen=True, eq=False)
class Network:
    """Tuning chooses how long to train."""

    features: Features
    labels: np.ndarray
    tiers: Sequence[np.ndarray] = ()
    """For each tier, (items, targets) with NaN where a label is missing."""
    layers: int = 2
    """Dense layers between the text and the outcome, leaving aside the tiers."""
    steps: Sequence[int] = STEPS
    seed: int = 0

    @property
    def settings(self) -> list[str]:
        """What tuning chooses from, in words."""
        return [f"{steps} training steps" for steps in self.steps]

    def fit(self, train: np.ndarray, settings: Sequence[int]) -> Fit:
        """Train with Adam, scoring every item as each setting's number of steps is reached."""
        inputs, rng = self.features(train).astype(np.float32), np.random.default_rng(self.seed)
        targets = [Targets.of(tier[train]) for tier in (*self.tiers, self.labels[:, None].astype(float))]
        net = Layers(inputs.shape[1], [tier.values.shape[1] for tier in targets], self.layers - 1, rng)
        rows, stops, margins = inputs[train], [self.steps[number] for number in settings], []
        mean, square = np.zeros((2, len(net.weights)), np.float32)
        batch = max(_BATCH, len(rows) // 32)
        for step in range(1, stops[-1] + 1):
            drawn = rng.integers(len(rows), size=(MEMBERS, batch))
            gradient = net.gradient(rows[drawn], targets, drawn) + _DECAY * net.weights
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            net.weights -= _RATE / (1 - 0.9**step) * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
            if step in stops:
                margins.append(net.forward(inputs)[-1][-1][..., 0].mean(axis=0))
        return Fit(np.array(margins, float))


@dataclass(frozen=True, eq=False)
class Targets:
    """A tier's labels as training sees them: two-valued ones as 0 and 1, and scales standardised."""

    values: np.ndarray
    costs: np.ndarray
    """Zero where a label is missing. A two-valued target's classes weigh equally."""
    binary: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray) -> "Targets":
        """Prepare (training items, targets) labels."""
        values, costs = np.zeros((2, *labels.shape), np.float32)
        binary = np.zeros(labels.shape[1], bool)
        for target, column in enumerate(labels.T):
            known = ~np.isnan(column)
            distinct, codes, counts = np.unique(column[known], return_inverse=True, return_counts=True)
            binary[target] = len(distinct) == 2
            if len(distinct) == 2:
                values[known, target], costs[known, target] = codes, len(codes) / (2 * counts[codes])
            elif len(distinct) > 2:
                values[known, target] = (column[known] - column[known].mean()) / column[known].std()
                costs[known, target] = 2
        return cls(values, costs, binary)

    def slopes(self, outputs: np.ndarray, drawn: np.ndarray) -> np.ndarray:
        """Differentiate the mean loss: log loss for two-valued targets, squared error for scales."""
        errors = np.where(self.binary, expit(outputs), outputs) - self.values[drawn]
        return errors * self.costs[drawn] / drawn.shape[1]


class Layers:
    """The weights of every member, as views of one flat array so that a step of Adam is a few operations."""

    def __init__(self, inputs: int, outputs: Sequence[int], depth: int, rng: np.random.Generator) -> None:
        widths = [inputs, *[WIDTH] * depth]
        shapes = list(pairwise(widths))
        for tier, count in enumerate(outputs):
            shapes += [(widths[-1] + WIDTH * (tier > 0), WIDTH), (WIDTH, count)]
        self._depth = depth
        ends = np.cumsum([MEMBERS * (rows + 1) * columns for rows, columns in shapes])
        self.weights, self._gradient = np.zeros((2, ends[-1]), np.float32)
        # A layer's last row is its bias.
        self._layers, self._slopes = (
            [part.reshape(MEMBERS, -1, shape[1]) for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)]
            for flat in (self.weights, self._gradient)
        )
        for layer, shape in zip(self._layers, shapes, strict=True):
            layer[:, :-1] = rng.normal(0, np.sqrt(2 / sum(shape)), layer[:, :-1].shape)

    def forward(self, inputs: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Give what went into each layer, and each tier's (members, items, targets) outputs."""
        fed: list[np.ndarray] = []

        def dense(values: np.ndarray) -> np.ndarray:
            layer = self._layers[len(fed)]
            fed.append(values)
            return values @ layer[:, :-1] + layer[:, -1:]

        trunk, outputs = np.broadcast_to(inputs, (MEMBERS, *inputs.shape[-2:])), []
        for _ in range(self._depth):
            trunk = np.tanh(dense(trunk))
        taken = trunk
        while len(fed) < len(self._layers):
            tier = np.tanh(dense(taken))
            outputs.append(dense(tier))
            taken = np.concatenate([trunk, tier], axis=-1)
        return fed, outputs

    def gradient(self, inputs: np.ndarray, targets: Sequence[Targets], drawn: np.ndarray) -> np.ndarray:
        """Differentiate the summed losses of the tiers on a batch, by back-propagation."""
        fed, outputs = self.forward(inputs)

        def back(place: int, slopes: np.ndarray) -> np.ndarray:
            self._slopes[place][:, :-1] = fed[place].mT @ slopes
            self._slopes[place][:, -1] = slopes.sum(axis=1)
            return slopes @ self._layers[place][:, :-1].mT if place else slopes[..., :0]

        width = fed[self._depth].shape[-1]
        of_trunk, of_tier = np.zeros_like(fed[self._depth]), np.zeros(1, np.float32)
        for tier in reversed(range(len(targets))):
            place = self._depth + 2 * tier
            slopes = back(place + 1, targets[tier].slopes(outputs[tier], drawn)) + of_tier
            slopes = back(place, slopes * (1 - fed[place + 1] ** 2))
            if self._depth:
                of_trunk += slopes[..., :width]
            of_tier = slopes[..., width:]
        for place in reversed(range(self._depth)):
            of_trunk = back(place, of_trunk * (1 - fed[place + 1] ** 2))
        return self._gradient
