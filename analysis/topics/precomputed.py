"""Word vectors and atoms that were made elsewhere."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..stats.directions import unit
from ..text.spelling import fold
from ..text.vector_files import WordVectors
from .settings import MAX_TOPICS, MIN_TERMS


def vectors_for(terms: Sequence[str], given: WordVectors) -> np.ndarray:
    """Look each term up. A phrase that the file lacks takes the mean of its words, and any other term zeros."""
    # Files list the commonest spelling first, and that one stands for the others unless ours is there exactly.
    rows = {fold(word): row for row, word in reversed(list(enumerate(given.words)))}
    rows |= {word: row for row, word in enumerate(given.words)}
    vectors = np.zeros((len(terms), given.vectors.shape[1]), np.float32)
    for place, term in enumerate(terms):
        found = [rows[word] for word in ([term] if term in rows else term.split("_")) if word in rows]
        if found:
            vectors[place] = given.vectors[found].mean(axis=0)
    if (covered := int(vectors.any(axis=1).sum())) < max(MIN_TERMS, len(terms) / 10):
        raise InputError(
            f"The vector file has only {covered:,} of these narratives' {len(terms):,} terms. "
            "Use vectors that were learned from similar text, or let the build learn its own."
        )
    return vectors


def checked_atoms(atoms: np.ndarray, *, dimensions: int) -> np.ndarray:
    """Check that atoms can be used with vectors of this size, and scale them to length 1."""
    if atoms.ndim != 2 or atoms.shape[1] != dimensions:
        turn = " It seems to have an atom in each column: transpose it." if atoms.shape[:1] == (dimensions,) else ""
        raise InputError(
            f"The word vectors have {dimensions} dimensions, so the atoms file needs a row for each atom and "
            f"{dimensions} columns, but its shape is {' by '.join(map(str, atoms.shape))}.{turn}"
        )
    if not 2 <= len(atoms) <= MAX_TOPICS:
        raise InputError(f"The atoms file has {len(atoms):,} rows; a model has 2 to {MAX_TOPICS:,} topics.")
    lengths = np.linalg.norm(atoms := atoms.astype(np.float32), axis=1)
    if len(bad := np.flatnonzero(~np.isfinite(lengths) | (lengths == 0))):
        raise InputError(f"Atom {bad[0] + 1} is all zeros or has a missing value. Remove it from the atoms file.")
    # Rescaling atoms that are already of unit length would move their last digits, and with them a few windows.
    return atoms if np.allclose(lengths, 1, atol=1e-5) else unit(atoms)
