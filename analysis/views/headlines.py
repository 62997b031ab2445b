"""A few findings to open with, each from the view behind its own page."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..errors import InputError, NoAnswerError
from ..released import WITHHELD, Released
from ..study.factors import Where
from ..study.study import Study
from .heatmap import heatmap
from .overview import groupings
from .regression import regression, usual_covariates
from .subjects import Subject

HEADLINES = 3


@dataclass(frozen=True, eq=False)
class Headline:
    """A finding, and the page and choices that show it in full."""

    result: Released
    page: str
    address: dict[str, str] = field(default_factory=dict)


def headlines(study: Study, *, where: Where = ()) -> list[Headline]:
    """Give the sedative regression if the records can support it, then what stands out under the first groupings."""
    on, titles = tuple((name, None) for name in usual_covariates(study, where=where)), groupings(study, where=where)
    found = []
    sedatives = _answer(lambda: regression(study, subject=Subject(concept="sedatives"), on=on, where=where))
    if sedatives and ((sedatives.table["status"] != WITHHELD) & ~sedatives.table["reference"]).any():
        found.append(Headline(sedatives, "regression"))
    for name in sorted(titles, key=lambda name: name == "sex")[: 2 * HEADLINES]:
        if len(found) < HEADLINES and (result := _answer(lambda by=name: heatmap(study, by=by, where=where))):
            found += [Headline(result, "heatmap", {"by": titles[name]})] if result.details["stands_out"] else []
    return found


def _answer(view: Callable[..., Released]) -> Released | None:
    try:
        return view()
    except (NoAnswerError, InputError):
        return None
