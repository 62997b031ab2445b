"""What columns of labels and of systems' outputs hold: classes, scores, or each item's own result."""

import numpy as np
import pandas as pd

from ..errors import InputError
from ..text.cells import UNKNOWN, to_numbers
from .metrics import Outputs, are_probabilities

_BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "missing", "-", ".")
_TRUTHS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def as_classes(cells: pd.Series) -> pd.Series:
    """Spell each class one way: "Yes", TRUE and 1.0 are all "1". What is blank or NA is null."""
    codes, distinct = pd.factorize(cells)
    text = pd.Series(distinct).astype("str").str.strip().str.casefold().str.replace(r"(?<=\d)[.,]0+$", "", regex=True)
    spelt = text.replace(_TRUTHS).mask(text.isin(_BLANKS))
    return pd.Series(spelt.array.take(codes, allow_fill=True), cells.index, name=cells.name)


def as_labels(cells: pd.Series) -> pd.Series:
    """Read true classes. An unknown one is null too, so that it never counts as a negative."""
    classes = as_classes(cells)
    return classes.mask(classes == UNKNOWN.lower())


def positive_class(labels: pd.Series, positive: str | None) -> str | None:
    """Check labels from `as_labels`, and give the class that was named, or else the evident one of two, if any."""
    classes = set(labels.dropna().unique())
    if len(classes) < 2:
        raise InputError(f"Column {labels.name!r} has only one class, or none. Both cases and others are needed.")
    if positive is None:
        evident = ({"0", "1"}, {"-1", "1"}, {"n", "y"}, {"negative", "positive"})
        return max(classes) if classes in evident else None
    if (named := as_classes(pd.Series([positive])).iloc[0]) not in classes:
        raise InputError(f"No row has {positive!r} in column {labels.name!r}. Name one of its classes as the positive.")
    return named


def not_binary(labels: pd.Series) -> InputError:
    """Say that labels need a positive class."""
    return InputError(
        f"The labels in column {labels.name!r} aren't binary (0 and 1, or yes and no): it has {labels.nunique():,} "
        "classes. Name the positive one (--positive), and the rest will count as negative."
    )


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
) -> tuple[Outputs, np.ndarray]:
    """Make outputs of the items that have every value, and mark which those are.

    A score at or above `threshold` calls the positive class; for probabilities it is 0.5 unless given.
    """
    truth = None if labels is None else as_labels(labels)
    chosen = None if truth is None else positive_class(truth, positive)
    called = truth is not None and threshold is None and all(_are_calls(cells, truth) for cells in systems.values())
    table = pd.DataFrame({name: (as_classes if called else as_numbers)(cells) for name, cells in systems.items()})
    kept = pd.concat([table, truth, clusters], axis=1).notna().all(axis=1).to_numpy()
    if not kept.any():
        raise InputError("No row has a label and an output from every system. Check the columns.")
    names, table = tuple(systems), table[kept]
    units = np.arange(len(table)) if clusters is None else pd.factorize(clusters[kept])[0]
    if truth is None:
        return Outputs(names, units, scores=table.to_numpy(float)), kept
    truth = truth[kept]
    positive_class(truth, positive)
    if called and chosen is None:
        classes = pd.Index(truth.unique())
        calls = np.column_stack([classes.get_indexer(cells) + 1 for _, cells in table.items()])
        return Outputs(names, units, classes.get_indexer(truth) + 1, calls), kept
    if chosen is None:
        raise not_binary(truth)
    cases = (truth == chosen).to_numpy(int)
    if called:
        return Outputs(names, units, cases, (table == chosen).to_numpy(int)), kept
    return scored(names, units, cases, table.to_numpy(float), threshold), kept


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
