"""Are the topics that lie toward one end of an axis the ones that one group's narratives mention more?"""

import numpy as np
import pandas as pd

from ...bias.axes import find_direction
from ...bias.correlation import rank_correlation, ratio_of_shares
from ...bias.slurs import without_slurs
from ...bias.word_lists import Axis
from ...errors import InputError, NoAnswerError
from ...released import SHOWN, UNRELIABLE, WITHHELD, Released
from ...study.factors import Factor, Where
from ...study.labels import hidden_topics
from ...study.narratives import Narratives
from ...study.study import Study
from ..prevalence import prevalence
from .spaces import study_space
from .tables import axis_method, end_names, word_notes

_SEXES = ({"female", "f", "woman", "women"}, {"male", "m", "man", "men"})
_METHOD = (
    "A topic's loading is the cosine of its atom with the axis, in the study's own word vectors. Its ratio is the "
    "share of one group's narratives that mention it over the other group's share. The correlation is Spearman's, over "
    "the topics whose shares can be shown, with Fisher's 95% interval. That interval treats topics as independent, "
    "though they come from the same narratives, so it is likely to be too narrow."
)


def sexes(factor: Factor) -> tuple[str, str] | None:
    """Give a column's levels for women and for men, if it has both."""
    women, men = (next((level for level in factor.levels if level.casefold() in names), None) for names in _SEXES)
    return (women, men) if women and men else None


def topic_gender(
    study: Study,
    *,
    axis: Axis,
    by: str = "sex",
    groups: tuple[str, ...] | None = None,
    where: Where = (),
    adjust_length: bool = True,
) -> Released:
    """Give each topic's loading on `axis` and its share in the first group over that in the second."""
    narratives, space = study.part(Narratives), study.part(study_space)
    factor = narratives.factors.find(by)
    first, second = _two_levels(factor, groups or sexes(factor), narratives.factors.allowed(where).get(factor))
    direction, ends = find_direction(space, axis), end_names(space, axis)
    loading, loading_low, loading_high = direction.lean(narratives.atoms)

    def compare(shares: pd.DataFrame) -> pd.DataFrame:
        top, bottom = (shares[shares["group"] == level].reset_index() for level in (first, second))
        columns = [f"{'adjusted_' * adjust_length}{name}" for name in ("share", "low", "high")]
        ratio, low, high = ratio_of_shares(top[columns].to_numpy(), bottom[columns].to_numpy())
        either = [(top["status"] == status) | (bottom["status"] == status) for status in (WITHHELD, UNRELIABLE)]
        return pd.DataFrame(
            {
                "topic": top["topic"],
                "label": top["label"].map(without_slurs),
                **{"loading": loading, "loading_low": loading_low, "loading_high": loading_high},
                **{"group": first, "share": top[columns[0]], "records": top["records"]},
                **{"against": second, "against_share": bottom[columns[0]], "against_records": bottom["records"]},
                **{"ratio": ratio, "low": low, "high": high},
                "status": np.select(either, [WITHHELD, UNRELIABLE], SHOWN),
            }
        )

    shares = prevalence(study, by=by, where=where, adjust_length=adjust_length)
    folded = hidden_topics(study)
    compared = shares.derive(lambda table: compare(table)[~folded].reset_index(drop=True))
    usable = compared.table.dropna(subset="ratio")
    fit, left_out = rank_correlation(usable["loading"], usable["ratio"]), len(compared.table) - len(usable)
    commoner = f"commoner where {factor.title.lower()} is {first if fit.rho > 0 else second}"
    trend = f"tend to be {commoner}" if fit.low * fit.high > 0 else "are not clearly commoner in either group"
    return compared.derive(lambda table: table.assign(rho=fit.rho, rho_low=fit.low, rho_high=fit.high)).described(
        title=f"Topics between {ends[1]} and {ends[0]}, by {factor.title.lower()}",
        finding=f"Topics that lie toward “{ends[0]}” {trend}: the rank correlation over {fit.n} topics is "
        f"{fit.rho:.2f} (95% interval {fit.low:.2f} to {fit.high:.2f}). {_caveat(factor)}",
        notes=(
            *[f"Not drawn: {left_out} of the topics, whose share in a group is withheld or zero."] * bool(left_out),
            *[f"Left out: {folded.sum()} of the topics, which are filler or were hidden."] * bool(folded.any()),
            *word_notes(space, direction.rows, direction.missing),
        ),
        method=f"{_METHOD}\n\n{axis_method(space, axis)}\n\n{shares.method}",
        figure="words_topics.loadings",
        ends=ends,
        groups=(first, second),
        correlation=fit,
    )


def _caveat(factor: Factor) -> str:
    if sexes(factor):
        return "Pronouns follow the decedent's sex, so some of this correlation is built in."
    return "The vectors were learned from these same narratives, so some of this correlation is built in."


def _two_levels(factor: Factor, groups: tuple[str, ...] | None, allowed: np.ndarray | None) -> tuple[str, str]:
    if groups is None:
        raise InputError(f"Name the two groups to compare, from: {', '.join(factor.levels[:20])}.")
    first, second = map(factor.code, groups)
    if first == second:
        raise InputError("Choose two different groups.")
    if allowed is not None and not allowed[[first, second]].all():
        raise NoAnswerError(f"The filter on {factor.title.lower()} leaves out one of the two groups. Clear it.")
    return factor.levels[first], factor.levels[second]
