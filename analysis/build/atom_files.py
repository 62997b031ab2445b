"""Atoms as a file: `.npy`, or CSV with a row an atom."""

from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import BAD_NPY, InputError

MAX_BYTES = 100_000_000
_CONVERT = "In the program that made them, save them with numpy.save('atoms.npy', numpy.asarray(atoms, 'float32'))."


def read_atoms(path: Path) -> np.ndarray:
    """Read a matrix of atoms. A CSV may have a header and a first column of names or row numbers."""
    suffix = path.suffix.lower()
    if suffix not in (".npy", ".csv", ".tsv", ".txt"):
        raise InputError(f"Atoms must be a .npy or CSV file; pickles can run code, so they are refused. {_CONVERT}")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is over {MAX_BYTES // 10**6} MB, which is too large to be a file of atoms.")
    try:
        return np.load(path, allow_pickle=False).astype(np.float32) if suffix == ".npy" else _read_text(path)
    except (*BAD_NPY, AttributeError, IndexError):
        raise InputError(f"{path.name} is cut short, pickled, or not a plain table of numbers. {_CONVERT}") from None


def write_atoms(atoms: np.ndarray, path: Path) -> None:
    """Write atoms in the form that the suffix names, with every digit that reading them back needs."""
    if path.suffix.lower() == ".npy":
        with path.open("wb") as file:
            np.save(file, atoms)
    elif path.suffix.lower() == ".csv":
        np.savetxt(path, atoms, fmt="%.9g", delimiter=",")
    else:
        raise InputError("Name the atoms file with .npy or .csv at the end.")


def _read_text(path: Path) -> np.ndarray:
    text = path.read_text(encoding="utf-8-sig")
    separator = next((mark for mark in ";\t," if mark in text), r"\s+")
    cells = pd.read_csv(path, sep=separator, header=None, dtype=str, encoding="utf-8-sig").dropna(how="all")
    numbers = cells.apply(lambda column: pd.to_numeric(column.str.replace(",", "."), errors="coerce")).to_numpy(float)
    numbers = numbers[1:] if _names_things(numbers[0, 1:]) else numbers
    return numbers[:, 1:] if _names_things(numbers[:, 0]) else numbers


def _names_things(values: np.ndarray) -> bool:
    """Say whether a row or column holds names or counts up by one, as no atom does."""
    return bool(np.isnan(values).all() or (len(values) > 1 and values[0] in (0, 1, 2) and (np.diff(values) == 1).all()))
