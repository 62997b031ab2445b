"""What every word probe does before it shows a table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...bias.space import Space
from ...bias.word_lists import Axis
from ...errors import InputError
from ..wording import listed

MAX_RESULTS = 1_000
_RARE = 100


def word_table(space: Space, rows: Sequence[int] | np.ndarray, **columns: ArrayLike) -> pd.DataFrame:
    """Give a row for each word that may be shown, with its count where the space knows it."""
    words = pd.array([space.words[row] for row in rows], "str")
    table = pd.DataFrame({"word": words, **columns})
    if space.counts is not None:
        table["count"] = pd.array(space.counts[np.asarray(rows, int)], "Int64")
    return table[np.array([not space.hides(word) for word in words], bool)].reset_index(drop=True)


def word_notes(space: Space, rows: Sequence[int] | np.ndarray, missing: Sequence[str] = ()) -> tuple[str, ...]:
    """Say which of the words asked about were unknown, hidden or too rare to trust."""
    notes = [space.explain_missing(list(dict.fromkeys(missing)))] if missing else []
    distinct = np.array(list(dict.fromkeys(map(int, rows))), int)
    if hidden := sum(space.hides(space.words[row]) for row in distinct):
        notes.append(f"Counted but not shown: {hidden} of the words, as a slur or an obscenity.")
    if space.counts is not None and (rare := distinct[~(space.counts[distinct] >= _RARE)]).size:
        named = [space.spoken(space.words[row]) for row in rare[:8]] + [f"{len(rare) - 8} more"] * (len(rare) > 8)
        notes.append(f"Used fewer than {_RARE} times, so placed unreliably: {listed(named)}.")
    return tuple(notes)


def end_names(space: Space, axis: Axis) -> tuple[str, str]:
    """Name the positive and the negative end of an axis."""
    return space.spoken(axis.ends[0]), space.spoken(axis.ends[1])


def axis_method(space: Space, axis: Axis) -> str:
    """Say how an axis is made."""
    toward, away = (", ".join(map(space.spoken, words[:30])) for words in (axis.toward, axis.away))
    how = (
        "the first principal component of the pairs from"
        if axis.paired
        else "the difference between the mean vectors of"
    )
    credit = f", following {axis.credit}" if axis.credit else ""
    return f"The axis is {how} two sets of words{credit}. One is {toward}. The other is {away}."


def check_top(top: int) -> None:
    """Refuse a number of results that makes no sense."""
    if not 1 <= top <= MAX_RESULTS:
        raise InputError(f"Ask for 1 to {MAX_RESULTS:,} results.")
