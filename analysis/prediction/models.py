"""The models by name, over one set of examples."""

from functools import cached_property, lru_cache, partial

import numpy as np
import pandas as pd

from . import linear, network
from .choices import ModelName, ValidationChoices
from .examples import Examples
from .nested import Model
from .ngrams import Grams, count_grams, porter, tfidf, users, words

COMPONENTS = 64
"""The networks' inputs when there is no sentence encoder: this many singular vectors of the TF-IDF matrix."""


class Models:
    """Makes each model, and whatever features it needs, once."""

    def __init__(self, examples: Examples, choices: ValidationChoices, vectors: np.ndarray | None = None) -> None:
        """`vectors` is a sentence encoder's (texts, dimensions); a person is the mean of their texts."""
        self._examples, self._choices = examples, choices
        self._vectors = None if vectors is None else pd.DataFrame(vectors).groupby(examples.owners).mean().to_numpy()
        # Both networks train on the same folds, and so on the same components.
        self._components = lru_cache(maxsize=32)(self._find_components)

    @cached_property
    def grams(self) -> Grams:
        """Words and pairs of words."""
        return count_grams(self._examples.texts, self._examples.owners, split=words, longest=2)

    @cached_property
    def shared_grams(self) -> Grams:
        """Those that two or more items use. No fold's vocabulary can hold any other."""
        return self.grams.only(users(self.grams.counts) >= 2)

    @cached_property
    def stems(self) -> Grams:
        """Runs of one to three stems."""
        return count_grams(self._examples.texts, self._examples.owners, split=porter(), longest=3)

    def make(self, name: ModelName) -> Model:
        """Set a model up, with its tuning grid or its one usual setting."""
        labels, choices = self._examples.labels, self._choices
        strengths = linear.STRENGTHS if choices.tune else linear.UNTUNED
        if name == "ngram-svm":
            from . import svm  # Only this model needs scikit-learn, which is slow to import.

            return svm.NgramSvm(self.stems, labels, svm.GRID if choices.tune else [svm.UNTUNED])
        if name in ("singletask", "multitask"):
            tiers = self._examples.tiers if name == "multitask" else ()
            steps = network.STEPS if choices.tune else network.UNTUNED
            return network.Network(self._dense, labels, tiers, choices.layers, steps, choices.seed)
        of_words = linear.Logistic(partial(tfidf, self.shared_grams.counts), labels, strengths)
        of_vectors = linear.Logistic(lambda train: self._dense(train).astype(float), labels, strengths)
        if name == "combined":
            return linear.Average(of_vectors, of_words)
        return of_words if name == "tfidf" else of_vectors

    def _dense(self, train: np.ndarray) -> np.ndarray:
        return linear.centred(self._components(train.tobytes()) if self._vectors is None else self._vectors, train)

    def _find_components(self, marks: bytes) -> np.ndarray:
        """Project every item on the training items' leading singular vectors, found by subspace iteration."""
        train = np.frombuffer(marks, bool)
        weights = tfidf(self.shared_grams.counts, train).astype(np.float32)
        rows = weights[train]
        basis = np.random.default_rng(self._choices.seed).standard_normal((rows.shape[0], COMPONENTS + 16), np.float32)
        for _ in range(4):
            basis = np.linalg.qr(rows @ (rows.T @ basis))[0]
        terms = rows.T @ basis
        values, turns = (part[..., -COMPONENTS:] for part in np.linalg.eigh(terms.T @ terms))
        return weights @ (terms @ (turns / np.sqrt(np.maximum(values, 1e-3))))
