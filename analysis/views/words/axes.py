"""How far do words lean along an axis, and what is left when it is removed?"""

import numpy as np
from scipy.special import stdtrit

from ...bias import axes
from ...bias.remainder import measure_remainder
from ...bias.space import Space
from ...bias.word_lists import Axis, Words, gendered_words
from ...disclosure.gate import release_public
from ...errors import NoAnswerError
from ...released import Released
from ..wording import percent
from .tables import axis_method, end_names, word_notes, word_table

_NEAR_CHANCE = 0.6
_LEAN_METHOD = (
    "A word's lean is the cosine of its vector with the axis, from -1 to 1. Its bar spans the leans found when any "
    "one of the axis's own words (or pairs) is left out: where that crosses zero, the side depends on the choice of "
    "words. A lean describes how a word was used in the text that the model read, not the people it names."
)


def word_axis(space: Space, *, words: Words, axis: Axis) -> Released:
    """Place words on an axis, from its positive end down."""
    return _place(space, words, axis)[0]


def direct_bias(space: Space, *, words: Words, axis: Axis) -> Released:
    """Give the mean size of the lean of words that should have none, beside each word's own."""
    placed, leans = _place(space, words, axis)
    bias, n = axes.direct_bias(leans), len(leans)
    margin = float(stdtrit(n - 1, 0.975) * np.abs(leans).std(ddof=1) / np.sqrt(n)) if n > 1 else np.nan
    low, high = float(np.maximum(bias - margin, 0)), bias + margin
    size = f"{bias:.3f} (95% interval {low:.3f} to {high:.3f}) across {n:,} words" if n > 1 else f"{bias:.3f}"
    return placed.derive(lambda table: table.assign(direct_bias=bias, bias_low=low, bias_high=high)).described(
        title="Direct bias",
        finding=f"Direct bias is {size}. {placed.finding}",
        method="Direct bias is the mean size of the words' leans, whichever way each goes (Bolukbasi and others 2016). "
        f"It is 0 if none leans. Its interval treats the words as a sample of their kind.\n\n{placed.method}",
        direct_bias=bias,
    )


def _place(space: Space, words: Words, axis: Axis) -> tuple[Released, np.ndarray]:
    direction, found = axes.find_direction(space, axis), space.gather(words, "the list")
    lean, low, high = (values.astype(float) for values in direction.lean(space.vectors[found.rows]))
    table = word_table(space, found.rows, lean=lean, low=low, high=high)
    if table.empty:
        raise NoAnswerError("Every known word in the list is a slur or an obscenity, so there is nothing to show.")
    table = table.sort_values("lean", ascending=False, ignore_index=True)
    ends = end_names(space, axis)
    extremes = [(table.iloc[0], 1, ends[0]), (table.iloc[-1], -1, ends[1])]
    most = " most" * (len(table) > 1)
    said = [f"“{row['word']}” leans{most} toward “{end}”" for row, sign, end in extremes if row["lean"] * sign > 0]
    placed = release_public(table, space.source).described(
        title=f"Words between {ends[1]} and {ends[0]}",
        finding=f"{', and '.join(said) or 'No word leans either way'}.",
        notes=word_notes(space, [*found.rows, *direction.rows], found.missing + direction.missing),
        method=f"{_LEAN_METHOD}\n\n{axis_method(space, axis)}",
        figure="words.leans",
        ends=ends,
    )
    return placed, lean


def removal(space: Space, *, axis: Axis, seed: int = 0) -> Released:
    """Show the most leaning words before and after the axis is removed, and how well their sides can still be told."""
    direction, ends = axes.find_direction(space, axis), end_names(space, axis)
    left = measure_remainder(space, direction, without=gendered_words(), seed=seed)
    before, after = left.before, left.after
    table = word_table(
        space,
        left.rows,
        side=np.where(left.positive, *ends),
        lean=(space.vectors[left.rows] @ direction.vector).astype(float),
        before_x=before.plane[:, 0],
        before_y=before.plane[:, 1],
        after_x=after.plane[:, 0],
        after_y=after.plane[:, 1],
        recovered_before=before.recovered,
        recovered_after=after.recovered,
    )
    return release_public(table, space.source).described(
        title="Before and after removing the direction",
        finding=f"Clustering puts {percent(before.recovered)} of the {len(left.rows):,} most leaning words on their "
        f"side, and {percent(after.recovered)} once the direction is removed. Chance is about 50%"
        + (", so there was little to remove." if before.recovered < _NEAR_CHANCE else "."),
        notes=word_notes(space, direction.rows, direction.missing),
        method="The direction is projected out of each vector, which makes direct bias exactly 0. The common "
        "words that leaned most to each end, leaving out those gendered by definition, are then split in two by "
        "k-means, which is told nothing of the axis. If the halves still match the sides, the division was hidden and "
        "not removed (Gonen and Goldberg 2019). Each picture shows the words' first two principal components.\n\n"
        + axis_method(space, axis),
        figure="words.before_and_after",
        ends=ends,
        recovered=(before.recovered, after.recovered),
    )
