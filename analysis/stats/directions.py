"""Vectors taken as directions."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale each vector along the last axis to length 1, leaving a zero vector as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)
