"""Intervals for rank correlations."""

import numpy as np

from .proportions import Z95


def spearman_interval(rho: float, pairs: int) -> tuple[float, float]:
    """Give Fisher's 95% interval for Spearman's correlation, with the variance of Bonett and Wright (2000)."""
    centre, margin = np.arctanh(np.clip(rho, -1 + 1e-12, 1 - 1e-12)), Z95 * np.sqrt((1 + rho**2 / 2) / (pairs - 3))
    return float(np.tanh(centre - margin)), float(np.tanh(centre + margin))
