"""Ordering rows so that similar ones lie together."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """A tree over rows, laid out with its leaves at 0, 1, 2... and its root at height 1."""

    order: np.ndarray
    places: np.ndarray
    """(merges, 4) the corners of each merge's bracket, along the leaves."""
    heights: np.ndarray
    """(merges, 4) the same corners' heights."""


def cluster(profiles: np.ndarray) -> Dendrogram:
    """Join (rows, features) profiles by Ward's method."""
    n = len(profiles)
    if n < 3 or not np.ptp(profiles, axis=0).any():
        return Dendrogram(np.arange(n), np.empty((0, 4)), np.empty((0, 4)))
    merges = hierarchy.ward(profiles)
    order = hierarchy.leaves_list(merges)
    children = merges[:, :2].astype(int)
    place = np.concatenate([np.argsort(order), np.zeros(n - 1)])
    for merge, (left, right) in enumerate(children.tolist()):
        place[n + merge] = (place[left] + place[right]) / 2
    # On a root scale the many low merges stay apart.
    height = np.sqrt(np.concatenate([np.zeros(n), merges[:, 2] / merges[-1, 2]]))
    corners = np.column_stack([height[children[:, 0]], height[n:], height[n:], height[children[:, 1]]])
    return Dendrogram(order, place[children[:, [0, 0, 1, 1]]], corners)
