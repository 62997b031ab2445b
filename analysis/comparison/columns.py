"""What columns of systems' outputs hold: classes, scores, or each item's own result."""

import numpy as np
import pandas as pd

from ..errors import InputError
from ..text.cells import to_numbers
from ..text.labels import as_classes, as_labels, evident_positive, read_binary
from .metrics import Outputs, are_probabilities


def as_numbers(cells: pd.Series) -> pd.Series:
    """Read numbers. A blank is NaN, and other text is refused, since dropping it could flatter a system."""
    numbers = to_numbers(cells)
    if len(unread := as_classes(cells[numbers.isna()]).dropna()):
        raise InputError(
            f"Column {cells.name!r} has {len(unread):,} values that are not numbers, the first in row "
            f"{unread.index[0] + 1:,}. Correct them or leave them blank."
        )
    return numbers


def read_outputs(
    systems: dict[str, pd.Series],
    labels: pd.Series | None,
    clusters: pd.Series | None,
    *,
    positive: str | None = None,
    threshold: float | None = None,
) -> tuple[Outputs, np.ndarray, str]:
    """Make outputs of the items that have every value, mark which those are, and note any guess at the labels.

    A score at or above `threshold` calls the positive class; for probabilities it is 0.5 unless given.
    """
    truth = None if labels is None else as_labels(labels)
    if truth is not None:
        evident_positive(truth)  # Labels that are at fault are named before outputs that don't match them.
    called = truth is not None and threshold is None and all(_are_calls(cells, truth) for cells in systems.values())
    table = pd.DataFrame({name: (as_classes if called else as_numbers)(cells) for name, cells in systems.items()})
    kept = pd.concat([table, truth, clusters], axis=1).notna().all(axis=1).to_numpy()
    if not kept.any():
        raise InputError("No row has a label and an output from every system. Check the columns.")
    names, table = tuple(systems), table[kept]
    units = np.arange(len(table)) if clusters is None else pd.factorize(clusters[kept])[0]
    if labels is None or truth is None:
        return Outputs(names, units, scores=table.to_numpy(float)), kept, ""
    truth = truth[kept]
    if called and positive is None and not evident_positive(truth):
        classes = pd.Index(truth.unique())
        calls = np.column_stack([classes.get_indexer(cells) + 1 for _, cells in table.items()])
        return Outputs(names, units, classes.get_indexer(truth) + 1, calls), kept, ""
    binary = read_binary(labels[kept], positive, scores=None if called else table)
    cases = binary.cases.to_numpy(int)
    if not called:
        return scored(names, units, cases, table.to_numpy(float), threshold), kept, binary.note
    # An answer that is neither of two classes, such as a refusal, is wrong: as a negative it would often be right.
    stray = ~table.isin(truth.unique()).to_numpy() & (truth.nunique() == 2)
    return Outputs(names, units, cases, np.where(stray, 1 - cases[:, None], table.isin(binary.classes))), kept, ""


def scored(
    systems: tuple[str, ...], units: np.ndarray, labels: np.ndarray, scores: np.ndarray, threshold: float | None
) -> Outputs:
    """Make outputs from scores, with calls too if there is a threshold or they are probabilities."""
    if threshold is not None and not np.isfinite(threshold):
        raise InputError("The threshold must be a number.")
    cut = 0.5 if threshold is None and are_probabilities(scores) else threshold
    return Outputs(systems, units, labels, None if cut is None else (scores >= cut).astype(int), scores)


def _are_calls(cells: pd.Series, truth: pd.Series) -> bool:
    """Tell predicted classes from scores. A class that no item truly has is still a call, though a wrong one."""
    sample = as_classes(cells.dropna().iloc[:2_000]).dropna()
    known, worded = sample.isin(truth.unique()), ~sample.str.contains(r"\d")
    if known.all():
        # Scores of exactly 0 and 1 may have others further down.
        return worded.any() or truth.nunique() > 2 or as_classes(cells).dropna().isin(truth.unique()).all()
    if worded.all() and not known.any():
        raise InputError(
            f"No value in column {cells.name!r} is a number, or a class of column {truth.name!r}. "
            "Spell the predicted classes as the labels are spelt."
        )
    whole = truth.nunique() > 2 and sample.str.fullmatch(r"-?\d+").all()
    return bool(known.any() and (worded[known].any() or whole or not sample[known].str.fullmatch(r"-?\d+").all()))
