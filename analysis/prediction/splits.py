"""Who trains and who is tested. A cluster (a person, and any copies of their texts) is never on both sides."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from .choices import Scheme
from .examples import Examples

BLOCKS = 5
MOST_FOLDS = 5_000
_FEWEST_TO_TRAIN = 2


@dataclass(frozen=True, eq=False)
class Block:
    """Folds that share one tuning, done without any of them. So 440 folds cost five tunings."""

    tests: list[np.ndarray]
    """For each fold, the numbers of the items that it scores."""
    tuning: list[tuple[np.ndarray, np.ndarray]]
    """Inner (train, test) marks."""


@dataclass(frozen=True, eq=False)
class Plan:
    """The folds of a validation."""

    blocks: list[Block]
    final: Block
    """The model that learns from the whole development set, and scores the external items of people new to it."""
    development: np.ndarray
    clusters: np.ndarray
    labels: np.ndarray
    rebalanced: bool
    seed: int

    @property
    def folds(self) -> int:
        """How many internal folds there are."""
        return sum(len(block.tests) for block in self.blocks)

    def training_for(self, test: np.ndarray) -> np.ndarray:
        """Mark the development items that train the model for these.

        Leaving out one person tips the classes against that person's own label, and a model can pick that up: the plain
        n-gram SVM gets an AUC near 0 on shuffled labels. So as many items of the other class are left out too.
        """
        train = _apart(self.development, test, self.clusters)
        if self.rebalanced:
            others, cases = np.bincount(self.labels[self.development & ~train], minlength=2)
            # Drawn anew for each fold: always dropping the same items would itself give the label away.
            rng = np.random.default_rng([self.seed, test[0]])
            spares = rng.permutation(np.flatnonzero(train & (self.labels == (others > cases))))
            train[spares[: min(abs(cases - others), len(spares) // 10)]] = False
        return train


def plan_folds(examples: Examples, *, scheme: Scheme, folds: int, seed: int) -> Plan:
    """Lay out a scheme. An external item whose person is also in the development set joins that person's fold."""
    labels, clusters, development = examples.labels, examples.clusters, ~examples.external
    rng = np.random.default_rng(seed)
    units = examples.sites if scheme == "site" else clusters
    count = len(np.unique(units[development]))
    if scheme == "kfold" and folds > count:
        raise InputError(f"There are too few people for {folds} folds. Use fewer folds.")
    if scheme != "kfold" and count > MOST_FOLDS:
        raise InputError(
            f"Leaving out one {scheme} at a time would take {count:,} fits, and the limit is {MOST_FOLDS:,}. "
            "Use k-fold, which also keeps each person's texts together."
        )
    fold = _deal(units, labels, development, folds if scheme == "kfold" else count, rng)
    parts = [(fold >= 0) & (fold % BLOCKS == number) for number in range(min(BLOCKS, fold.max() + 1))]
    fold_of_cluster = np.full(clusters.max() + 1, -1)
    fold_of_cluster[clusters[development]] = fold[development]
    fold = np.where(development, fold, fold_of_cluster[clusters])

    def tuning(pool: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Test on the other blocks if they are enough, and else on new folds of people."""
        tests = [part & pool for part in parts if (part & pool).any()]
        for fresh in (False, True):
            if fresh:
                inner = _deal(clusters, labels, pool, BLOCKS, rng)
                tests = [inner == number for number in range(inner.max() + 1)]
            splits = [(_apart(pool, test, clusters), test) for test in tests]
            if len(splits) >= 3 and all(
                np.bincount(labels[t], minlength=2).min() >= _FEWEST_TO_TRAIN for t, _ in splits
            ):
                return splits
        raise InputError(
            f"With {'some sites' if scheme == 'site' else 'a fold'} left out, too few cases or non-cases remain to "
            f"learn from. {'Use k-fold, or add data' if scheme == 'site' else 'Add data from more people'}."
        )

    blocks = [
        Block(
            [np.flatnonzero(fold == number) for number in np.unique(fold[part])],
            tuning(_apart(development, part, clusters)),
        )
        for part in parts
    ]
    final = Block([np.flatnonzero(fold < 0)], tuning(development))
    return Plan(blocks, final, development, clusters, labels, rebalanced=scheme == "subject", seed=seed)


def _apart(pool: np.ndarray, test: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    tested = np.zeros(clusters.max() + 1, bool)
    tested[clusters[test]] = True
    return pool & ~tested[clusters]


def _deal(units: np.ndarray, labels: np.ndarray, pool: np.ndarray, hands: int, rng: np.random.Generator) -> np.ndarray:
    """Deal whole units into folds of like size and share of cases; -1 outside the pool."""
    codes = np.unique(units[pool], return_inverse=True)[1]
    sizes = np.bincount(codes)
    order = np.lexsort((rng.random(len(sizes)), -sizes, np.bincount(codes, labels[pool]) / sizes))
    fold = np.full(len(units), -1)
    fold[pool] = np.argsort(order)[codes] % hands
    return fold
