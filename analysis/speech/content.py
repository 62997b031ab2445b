"""Latent content analysis: what speakers come close to saying, found with probe words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import cut_tree, ward
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.manifold import TSNE
from sklearn.metrics import silhouette_samples

from ..stats.directions import unit

TOP_PROBES = 50
FEWEST_PROBES = 20
_MOST_CLUSTERS = 15


@dataclass(frozen=True, eq=False)
class Themes:
    """The probes that most mark the cases, in clusters."""

    probes: np.ndarray
    """Places among all the probes, strongest first."""
    contrasts: np.ndarray
    clusters: np.ndarray
    """Each of those probes' cluster, from 0."""
    chosen: int
    """The cluster whose closeness best separates the speakers that it was found in."""
    vector: np.ndarray
    """That cluster's unit sum."""
    marker: np.ndarray
    """Every speaker's closeness to it, as a z score among those same speakers."""


@dataclass(frozen=True, eq=False)
class Probed:
    """Speakers and probes. Nothing here has seen a label."""

    speakers: Sequence[np.ndarray]
    """For each, (sentences, dimensions) unit vectors."""
    probes: np.ndarray
    """(probes, dimensions) unit vectors."""
    sentences: int
    """How many sentences each speaker is held to."""
    profiles: np.ndarray
    """(speakers, probes) closeness, less the speaker's mean: some people are closer to everything."""
    base_rates: np.ndarray | None
    """The reference corpus's mean profile."""

    def themes(self, labels: np.ndarray, training: np.ndarray) -> Themes:
        """Contrast, cluster and choose, using only the labels of the `training` speakers."""
        cases, others = (training & side for side in (labels, ~labels))
        baseline = self.profiles[others].mean(axis=0)
        if self.base_rates is not None:
            baseline = np.maximum(baseline, self.base_rates)
        contrasts = (self.profiles[cases].mean(axis=0) - baseline) / _spread(self.profiles[training])
        top = np.argsort(-contrasts, kind="stable")[: min(TOP_PROBES, len(contrasts) // 2)]
        clusters, coherent = _cluster(self.probes[top])
        vectors = unit(np.eye(clusters.max() + 1, dtype=np.float32)[clusters].T @ self.probes[top])
        near = closeness(self.speakers, vectors, self.sentences)
        scores = (near - near[training].mean(axis=0)) / _spread(near[training])
        # A cluster of leftovers is no theme, and its many directions would fit these speakers' noise best.
        chosen = int(np.where(coherent, scores[cases].mean(axis=0), -np.inf).argmax())
        return Themes(top, contrasts[top], clusters, chosen, vectors[chosen], scores[:, chosen])


def probe(speakers: Sequence[np.ndarray], probes: np.ndarray, *, reference: np.ndarray | None = None) -> Probed:
    """Measure speakers against probes, and likewise the `reference` corpus's sentence vectors, a run at a time."""
    sentences = min(map(len, speakers))

    def profiles(group: Sequence[np.ndarray]) -> np.ndarray:
        near = closeness(group, probes, sentences)
        return near - near.mean(axis=1, keepdims=True)

    base = None if reference is None else profiles(np.array_split(reference, len(reference) // sentences)).mean(axis=0)
    return Probed(speakers, probes, sentences, profiles(speakers), base)


def closeness(speakers: Sequence[np.ndarray], targets: np.ndarray, sentences: int) -> np.ndarray:
    """Give (speakers, targets) best cosines, each as the mean over every choice of so many of a speaker's sentences.

    The plain best would rise with how much a person says. This equalises the counts, and throws no sentence away.
    """
    best = np.empty((len(speakers), len(targets)))
    for row, vectors in enumerate(speakers):
        # The chance that the best of a choice is the i-th lowest of all.
        chances = np.diff(_all_among_lowest(len(vectors), sentences), prepend=0)
        best[row] = np.sort(targets @ vectors.T, axis=1) @ chances
    return best


def map_of(vectors: np.ndarray, *, seed: int) -> np.ndarray:
    """Place probes on a plane by t-SNE."""
    perplexity = min(10, (len(vectors) - 1) / 3)
    return (
        TSNE(perplexity=perplexity, method="exact", max_iter=500, random_state=seed)
        .fit_transform(vectors)
        .astype(float)
    )


def _all_among_lowest(count: int, chosen: int) -> np.ndarray:
    """Give, for i from 1, the chance that `chosen` of `count` sentences all lie among the i lowest."""
    sizes = np.arange(count, 0, -1)
    return np.cumprod(np.append(1, np.maximum(sizes[:-1] - chosen, 0) / sizes[:-1]))[::-1]


def _cluster(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cluster by k-means, with the k that has the best silhouette, and mark the clusters whose own isn't negative.

    It starts from Ward's clusters: with few points in many dimensions, it barely moves from a random start.
    """
    distances, most = pdist(vectors), min(_MOST_CLUSTERS, len(np.unique(vectors, axis=0)) // 3)
    if most < 2:
        return np.zeros(len(vectors), int), np.ones(1, bool)
    fits = []
    for start in cut_tree(ward(distances), range(2, most + 1)).T:
        centres = np.array([vectors[start == cluster].mean(axis=0) for cluster in np.unique(start)])
        clusters = KMeans(len(centres), init=centres, n_init=1).fit_predict(vectors)
        fits.append((clusters, silhouette_samples(squareform(distances), clusters, metric="precomputed")))
    clusters, silhouettes = max(fits, key=lambda fit: fit[1].mean())
    return clusters, np.bincount(clusters, silhouettes) >= 0


def _spread(values: np.ndarray) -> np.ndarray:
    return np.maximum(values.std(axis=0), 1e-6)
