"""How long narratives are, by group."""

import numpy as np


def quartiles_by_group(words: np.ndarray, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """Give (3, groups) quartiles of whole, non-negative `words`, as `numpy.quantile` would; NaN for an empty group."""
    ordered = np.append(np.sort(groups.astype(np.int64) << 32 | words) & 0xFFFFFFFF, 0)
    sizes = np.bincount(groups, minlength=n_groups)
    places = np.cumsum(sizes) - sizes + np.outer([0.25, 0.5, 0.75], np.maximum(sizes - 1, 0))
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    return np.where(sizes > 0, below + (above - below) * (places % 1), np.nan)
