"""Which topics set each group apart? Everything here is worked out from released cells."""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from ..errors import InputError, NoAnswerError
from ..released import SHOWN, WITHHELD, Released
from ..stats.dendrogram import Dendrogram, cluster
from ..study.factors import Factor, Where
from ..study.published import catalogue
from ..study.study import Study
from ..text.cells import UNKNOWN
from ..text.spelling import written_words
from .prevalence import group_shares, missing_note
from .subjects import Outcomes, all_outcomes, in_brief, split_words
from .wording import group_in_words, length_clause, or_widen, percent

Measure = Literal["ratio", "share", "standardised"]
Rows = Literal["distinctive", "all", "unfolded"]
"""The most distinctive topics; all topics and concepts; or those and the topics that are folded away."""
MAX_GROUPS = 100
DISTINCTIVE = 24
_ORDERED = ("age", "year")
_NO_OVERALL = "A blank cell has no ratio, since the topic's overall share is withheld. Colour by share to see it."
_METHOD = (
    "Ratio divides a group's share by the topic's share across all the groups shown. Standardised measures each share "
    "in standard deviations from the topic's mean over the groups. The most distinctive topics are taken in turn for "
    "each group: those whose interval lies furthest above the overall share. Topics and concepts that people named "
    "are always there. Rows and columns are ordered by Ward clustering of standardised shares, except that years and "
    "ages keep their own order. No withheld cell affects the order or the colours."
)


def heatmap(
    study: Study,
    *,
    by: str,
    where: Where = (),
    measure: Measure = "ratio",
    adjust_length: bool = True,
    rows_shown: Rows = "distinctive",
    search: str = "",
) -> Released:
    """Give the chosen topics' shares in drawing order, with the `value` that colours each cell."""
    for name, given, allowed in (("measure", measure, get_args(Measure)), ("rows", rows_shown, get_args(Rows))):
        if given not in allowed:
            raise InputError(f"Choose {name} from {', '.join(allowed)}.")
    narratives = catalogue(study)
    factor, selection, outcomes = narratives.factors.find(by), narratives.select(where), all_outcomes(study)
    if len(selection.levels_of(factor)) > MAX_GROUPS:
        raise InputError(f"A heatmap can show {MAX_GROUPS} groups. Filter {factor.title.lower()} to fewer.")
    shares = group_shares(
        study, selection, {"group": factor}, outcomes.presence, outcomes.keys, outcomes.labels, adjust_length
    )
    groups, prefix = shares.details["groups"], "adjusted_" if adjust_length else ""

    def grid(column: str) -> np.ndarray:
        return shares.table[column].to_numpy().reshape(len(outcomes.keys), len(groups))

    share, overall, status = grid(f"{prefix}share"), grid("overall"), grid("status")
    if (status == WITHHELD).all():
        advice = f"Compare by a column with larger groups{or_widen(where)}."
        raise NoAnswerError(f"Too few {narratives.noun} match for any cell to be shown. {advice}")
    profile = _standardised(share)
    # Cohen's h, from the near end of the interval: large only where a difference is both big and certain.
    lead = np.arcsin(np.sqrt(grid(f"{prefix}low"))) - np.arcsin(np.sqrt(overall))
    lead = np.where((status == SHOWN) & np.isfinite(lead) & (np.array(groups) != UNKNOWN), lead, -np.inf)

    folded = outcomes.hidden[: narratives.n_topics]
    if search.strip():
        rows = _matching(outcomes, search)
    elif rows_shown == "distinctive":
        # Built-in concepts stay out, so that the list shows what the model found by itself.
        found = np.flatnonzero(~folded)
        rows = np.union1d(found[_distinctive(lead[found])], np.flatnonzero(outcomes.own & ~outcomes.hidden))
    else:
        rows = np.flatnonzero(~outcomes.hidden | (rows_shown == "unfolded") & (np.arange(len(lead)) < len(folded)))
    if not len(rows):
        raise NoAnswerError("Every topic is folded away. Choose to see them, or show one on the Topic atlas page.")
    folded_note = []
    if folded.any() and rows_shown != "unfolded" and not search.strip():
        folded_note = [
            f"Folded away: {folded.sum()} of {len(folded)} topics, as function words, boilerplate or by choice."
        ]
    row_tree = cluster(np.nan_to_num(profile[rows]))
    rows = rows[row_tree.order]
    column_tree = _columns(np.nan_to_num(profile[rows]).T, keep_order=factor.name in _ORDERED)
    cells = (rows[:, None] * len(groups) + column_tree.order).ravel()
    with np.errstate(divide="ignore", invalid="ignore"):
        value = {"share": share, "ratio": share / overall, "standardised": profile}
    words = pd.array([in_brief(outcomes.words[row]) for row in rows], "str")

    def arrange(table: pd.DataFrame) -> pd.DataFrame:
        chosen = table.take(cells).reset_index(drop=True)
        return chosen.assign(value=value[measure].ravel()[cells], words=words.repeat(len(groups)))

    arranged = shares.derive(arrange)
    return arranged.described(
        title=f"Topics by {factor.title.lower()}",
        notes=(
            *missing_note(study, selection),
            *folded_note,
            *[_NO_OVERALL] * bool(measure == "ratio" and (np.isnan(overall) & (status != WITHHELD))[rows].any()),
        ),
        finding=_finding(arranged.table, lead.ravel()[cells], prefix, narratives.noun, factor),
        method=f"{shares.method}\n\n{_METHOD}",
        groups=[groups[column] for column in column_tree.order],
        figure="heatmap.heatmap",
        stands_out=bool(lead.ravel()[cells].max() > 0),
        measure=measure,
        row_tree=row_tree,
        column_tree=column_tree,
    )


def _standardised(share: np.ndarray) -> np.ndarray:
    shown = np.maximum(np.isfinite(share).sum(axis=1, keepdims=True), 1)
    centred = share - np.nansum(share, axis=1, keepdims=True) / shown
    spread = np.sqrt(np.nansum(centred**2, axis=1, keepdims=True) / shown)
    return centred / np.where(spread > 1e-12, spread, np.inf)


def _distinctive(lead: np.ndarray) -> np.ndarray:
    """Take each group's best topic, then each one's second, and so on, so that no large group fills the list."""
    rank = np.argsort(np.argsort(-lead, axis=0, kind="stable"), axis=0)
    turn = np.where(lead > 0, rank, len(lead)).min(axis=1)
    return np.sort(np.lexsort([-lead.max(axis=1), turn])[:DISTINCTIVE])


def _matching(outcomes: Outcomes, search: str) -> np.ndarray:
    wanted = [" " + " ".join(words) for words in map(written_words, split_words(search)) if words]
    described = zip(outcomes.labels, outcomes.words, strict=True)
    texts = [" " + " ".join(written_words(" ".join([label, *words]))) for label, words in described]
    rows = np.flatnonzero([any(start in text for start in wanted) for text in texts])
    if not len(rows):
        raise NoAnswerError(
            "No topic has that among its words. Try the start of a word or, where the study has records, count the "
            "word itself on the Regression page."
        )
    return rows


def _columns(profiles: np.ndarray, *, keep_order: bool) -> Dendrogram:
    return cluster(np.zeros_like(profiles) if keep_order else profiles)


def _finding(table: pd.DataFrame, lead: np.ndarray, prefix: str, noun: str, factor: Factor) -> str:
    if not lead.max() > 0:
        return "None of these topics is clearly commoner in any one group than overall."
    cell = table.iloc[int(lead.argmax())]
    return (
        f"“{cell['label']}” stands out most: {percent(cell[f'{prefix}share'])} of narratives mention it for "
        f"{group_in_words(factor, cell['group'], noun)}, against {percent(cell['overall'])} overall"
        f"{length_clause(bool(prefix))}."
    )
