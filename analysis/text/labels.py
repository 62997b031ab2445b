"""Reading a column of classes, and telling which of them is the positive one."""

import re
from dataclasses import dataclass

import pandas as pd

from ..errors import InputError
from .cells import UNKNOWN

_BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "missing", "-", ".")
_TRUTHS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_YES = {"1", "t", "y", "case", "cases", "positive", "pos", "present"}
_NO = {"0", "-1", "f", "n", "control", "controls", "negative", "neg", "absent"}
_DENIAL = re.compile(r"0|controls?|negative|absent|(no|not|non|none)([\W_].*)?")


@dataclass(frozen=True, eq=False)
class Binary:
    """Labels as cases and others."""

    cases: pd.Series
    """1 for a case, 0 for another, and NaN where there is no label."""
    classes: frozenset[str]
    """The positive class, in each way that `as_classes` spells it."""
    name: str
    """The positive class, as the column spells it."""
    note: str
    """How it was chosen, if it was neither named nor evident. Every result must carry this."""


def as_classes(cells: pd.Series) -> pd.Series:
    """Spell each class one way: "Yes", TRUE and 1.0 are all "1". What is blank or NA is null."""
    codes, distinct = pd.factorize(cells)
    text = pd.Series(distinct).astype("str").str.strip().str.casefold().str.replace(r"(?<=\d)[.,]0+$", "", regex=True)
    spelt = text.replace(_TRUTHS).mask(text.isin(_BLANKS))
    return pd.Series(spelt.array.take(codes, allow_fill=True), cells.index, name=cells.name)


def as_labels(cells: pd.Series) -> pd.Series:
    """Read true classes. An unknown one is null too, so that it never counts as a negative."""
    classes = as_classes(cells)
    return classes.mask(classes.isin((UNKNOWN.lower(), "unk", "?", "<na>")))


def evident_positive(labels: pd.Series) -> frozenset[str]:
    """Give the positive class of labels from `as_labels` if their wording shows it, and else nothing.

    Labels with under two classes are refused.
    """
    classes = frozenset(labels.dropna().unique())
    if len(classes) < 2 or classes <= _YES:
        raise InputError(f"Column {labels.name!r} has only one class, or none. Both cases and non-cases are needed.")
    # Two files may write yes and no in two ways. But -1 beside 0 is a third class, or a code for missing.
    if classes <= _YES | _NO and not {"-1", "0"} <= classes:
        return classes & _YES
    others = frozenset(one for one in classes if not _DENIAL.fullmatch(one))
    return others if len(classes) == 2 and len(others) == 1 and "-1" not in classes else frozenset()


def read_binary(cells: pd.Series, positive: str | None = None, *, scores: pd.DataFrame | None = None) -> Binary:
    """Set the `positive` class, or else the evident one, against all others.

    Of any other two classes, take the one that systems' `scores` rank higher, or else the rarer. No error names a
    label, since the column might hold anything.
    """
    labels, reason = as_labels(cells), ""
    classes, sizes = evident_positive(labels), labels.value_counts().sort_index()
    if positive is not None:
        classes = frozenset(as_classes(pd.Series([positive])))
        if not labels.dropna().isin(classes).any():
            raise InputError(f"No row has {positive!r} in column {cells.name!r}. Name one of its classes as positive.")
    elif not classes:
        if len(sizes) > 2:
            raise InputError(
                f"The labels in column {cells.name!r} are not binary: it has {len(sizes):,} classes. Recode it to two, "
                "or name the positive one (--positive VALUE), and the rest will count as negative."
            )
        if scores is None:
            chosen, reason = sizes.idxmin(), "it is the rarer" if sizes.nunique() > 1 else "it sorts first"
        else:
            # The rarer class could turn every AUC upside down, and with it the winner.
            ranks = scores.rank().mean(axis=1).groupby(labels).mean()
            chosen, reason = ranks.idxmax(), "the systems score it higher"
        classes = frozenset([str(chosen)])
    marked = labels.isin(classes)
    name = " or ".join(sorted(str(cell).strip() for cell in cells[marked][~labels[marked].duplicated()]))
    note = reason and f"In {cells.name}, “{name}” is taken as the positive class, since {reason}. --positive sets it."
    return Binary(marked.astype(float).where(labels.notna()), classes, name, note)
