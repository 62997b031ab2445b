"""Are two sets of words associated with two others more than chance would have it?"""

import numpy as np
import pandas as pd

from ...bias.axes import find_direction, remove_direction
from ...bias.space import Space
from ...bias.weat import DRAWS, MOST_EXACT, Weat, weat
from ...bias.word_lists import Axis, WordTest
from ...disclosure.gate import release_public
from ...errors import InputError
from ...released import Released
from ..wording import p_value
from .tables import word_notes, word_table

_METHOD = (
    "This is the word embedding association test, WEAT (Caliskan, Bryson and Narayanan 2017). A target word's "
    "association is its mean cosine with the words of A less its mean cosine with those of B. The statistic is the sum "
    "of those over X less the sum over Y. The effect size is the difference of the two means over the sample standard "
    "deviation of all the associations; its interval comes from resampling the target words.\n\n"
    "p is one-sided: the share of all ways to split the target words into sets of these sizes that give a statistic at "
    f"least as large. With more than {MOST_EXACT} target words it is estimated from {DRAWS:,} random splits. It "
    "says how unusual this choice of words is in these vectors, not whether vectors from other text would agree."
)


def association(space: Space, *, test: WordTest, remove: Axis | None = None, seed: int = 0) -> Released:
    """Run one test, optionally with a direction removed first. `details["words"]` has each target's association."""
    if seed < 0:
        raise InputError("The seed must be 0 or more.")
    found = {name: space.gather(getattr(test, name.lower()), f"set {name}") for name in "XYAB"}
    for first, second in (("X", "Y"), ("A", "B")):
        if shared := np.intersect1d(found[first].rows, found[second].rows).tolist():
            raise InputError(
                f"“{space.spoken(space.words[shared[0]])}” is in both {first} and {second}. Take it out of one."
            )
    sets = [space.vectors[words.rows] for words in found.values()]
    missing = [word for words in found.values() for word in words.missing]
    notes = word_notes(space, np.concatenate([words.rows for words in found.values()]), missing)
    sizes = {f"n_{name.lower()}": len(words.rows) for name, words in found.items()}
    if missing:
        notes += ("So the test has {} and {} target words, and {} and {} attribute words.".format(*sizes.values()),)
    if remove:
        direction = find_direction(space, remove).vector
        notes += (f"Before the direction was removed, the effect size was {weat(*sets, seed=seed).effect_size:.2f}.",)
        sets = [remove_direction(vectors, direction) for vectors in sets]
    result = weat(*sets, seed=seed)

    measures = ("statistic", "effect_size", "p", "low", "high", "exact", "splits")
    row = {name: getattr(result, name) for name in measures} | sizes
    x, y, a, b = test.names
    interval = "" if np.isnan(result.low) else f" (95% interval {result.low:.2f} to {result.high:.2f})"
    lean = "lean" if result.p < 0.05 else "don't clearly lean"
    # p is one-sided, so a strong association the other way would otherwise read as none.
    reverse = f" They lean further toward {b}, the reverse of what was tested." if _is_reversed(result) else ""
    targets = np.concatenate([found["X"].rows, found["Y"].rows])
    words = word_table(space, targets, set=np.repeat([x, y], [sizes["n_x"], sizes["n_y"]]), lean=result.associations)
    return release_public(pd.DataFrame([row | {"missing": list(map(space.spoken, missing))}]), space.source).described(
        title=test.title,
        finding=f"Words for {x} {lean} further toward {a} than words for {y} do: effect size {result.effect_size:.2f}"
        f"{interval}, {'exact' if result.exact else 'estimated'} {p_value(result.p)}.{reverse}",
        notes=notes,
        method=_METHOD,
        figure="words.associations",
        words=words.sort_values("lean", ascending=False),
        sets=(x, y),
        ends=(a, b),
    )


def _is_reversed(result: Weat) -> bool:
    """Tell whether the test would be significant with X and Y swapped. Both tails count the observed split."""
    return 1 - result.p + 1 / result.splits < 0.05
