"""Laying vectors out on a plane with UMAP (McInnes, Healy and Melville 2018)."""

import inspect
import warnings
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from ..stats.directions import unit


def load_umap_lightly() -> None:
    """Import UMAP without compiling the routines that no layout here calls, which takes 40 s after an install.

    They are left to compile on first use, for other types than they declare. So this is for a process of our own.
    """
    njit = numba.njit

    def deferring(*given: Any, **options: Any) -> Any:
        def decorate(function: Callable[..., Any]) -> Any:
            is_called = function.__module__ in ("umap.umap_", "umap.utils") or function.__name__ == "rdist"
            return njit(*(given if is_called else ()), **options)(function)

        return njit(*given, **options) if given and inspect.isfunction(given[0]) else decorate

    numba.njit = deferring
    try:
        import umap  # noqa: F401
    finally:
        numba.njit = njit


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
        # From 0.6 there is a second method, and a warning for each layout that doesn't choose.
        if hasattr(umap, "compatibility_layout"):
            umap.set_params(compatibility_layout=True)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "using precomputed metric")
            places = umap.fit_transform(distances)
    return ((places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)).astype(np.float32)
