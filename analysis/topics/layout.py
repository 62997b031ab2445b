"""Laying vectors out on a plane with UMAP (McInnes, Healy and Melville 2018)."""

import warnings

import numpy as np

from ..stats.directions import unit


def lay_out(vectors: np.ndarray, *, neighbours: int, seed: int, epochs: int = 300) -> np.ndarray:
    """Give (n, 2) places between 0 and 1, where near means similar and distance means little more."""
    from umap.umap_ import UMAP

    directions = unit(vectors)
    # Starting from the principal components makes the layout repeatable, and is all that a handful of points needs.
    left, values, _ = np.linalg.svd(directions - directions.mean(axis=0), full_matrices=False)
    places = (left * values)[:, :2]
    if len(vectors) > neighbours + 2:
        distances = np.maximum(1 - directions @ directions.T, 0)
        np.fill_diagonal(distances, 0)
        # a and b are the curve for min_dist 0.8, which leaves room for labels; giving them spares a fit each time.
        umap = UMAP(
            neighbours, metric="precomputed", a=0.23, b=1.68, init=places, n_epochs=epochs, random_state=seed, n_jobs=1
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "using precomputed metric")
            places = umap.fit_transform(distances)
    return ((places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)).astype(np.float32)
