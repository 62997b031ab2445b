"""If a threshold were set, how many calls would be right, for whom, and would they be worth making?"""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...disclosure.gate import partners
from ...disclosure.policy import Policy
from ...errors import InputError, NoAnswerError
from ...prediction.decisions import Calls, count_calls
from ...released import WITHHELD, Released
from ...stats.auc import delong
from ...stats.calibration import recalibrated
from ...stats.proportions import wilson
from ...study.runs import SUBGROUP, arrays
from ..wording import listed, percent
from .method import BLURRED
from .question import Question

_THRESHOLDS = np.array([0.01, 0.02, *np.arange(5, 100, 5) / 100])
_OF_CASES = ["true_positives", "false_negatives", "sensitivity", "sensitivity_low", "sensitivity_high"]
_OF_OTHERS = ["false_positives", "true_negatives", "specificity", "specificity_low", "specificity_high"]
_OF_BOTH = ["ppv", "npv", "net_benefit"]
_PREVALENCE_METHOD = (
    "At a chosen prevalence, Bayes' rule carries this set's sensitivity and specificity over to a population with that "
    "share of cases. That assumes its cases and non-cases write as these do."
)


def blurred_calls(labels: np.ndarray, chances: np.ndarray, thresholds: ArrayLike, policy: Policy) -> Calls:
    """Count calls for a curve, with each small count, and each small remainder, put at the middle of its range."""
    calls, middle = count_calls(labels, chances, thresholds), policy.min_count / 2
    if min(calls.cases, calls.others) < policy.min_count:
        raise NoAnswerError(f"A set has fewer than {policy.min_count} cases or non-cases, so its curve is withheld.")
    hits, alarms = (
        np.select([policy.is_small(part), policy.is_small(whole - part)], [middle, whole - middle], part)
        for part, whole in ((calls.true_positives, calls.cases), (calls.false_positives, calls.others))
    )
    return replace(calls, true_positives=hits, false_positives=alarms)


def thresholds(question: Question) -> Released:
    """Give the confusion counts, sensitivity, specificity and predictive values at each threshold."""
    labels, chances, _ = arrays(question.rows)
    calls = count_calls(labels, chances, np.union1d(_THRESHOLDS, question.cut))
    prevalence, hits, alarms = question.prevalence or labels.mean(), calls.true_positives, calls.false_positives
    values = (
        *(hits, calls.cases - hits, calls.sensitivity, *wilson(calls.sensitivity, calls.cases)),
        *(alarms, calls.others - alarms, calls.specificity, *wilson(calls.specificity, calls.others)),
        *(*calls.predictive_values(prevalence), calls.net_benefit(prevalence), prevalence),
    )
    columns = [*_OF_CASES, *_OF_OTHERS, *_OF_BOTH, "prevalence"]
    released = question.release(
        pd.DataFrame(
            {"validation": question.chosen, "threshold": calls.thresholds} | dict(zip(columns, values, strict=True))
        ),
        (hits, calls.cases, _OF_CASES + _OF_BOTH),
        (alarms, calls.others, _OF_OTHERS + _OF_BOTH),
        (calls.cases, len(labels), columns),
    )
    row = released.table[released.table["threshold"] == question.cut].iloc[0]
    start = f"{question.place}, a threshold of {percent(question.cut)}"
    if row[["sensitivity", "specificity"]].isna().any():
        finding = f"{start} gives a count too small to show. Try another threshold."
    else:
        found, cleared = percent(row["sensitivity"]), percent(row["specificity"])
        finding = f"{start} finds {found} of cases and clears {cleared} of non-cases."
        if pd.notna(row["ppv"]):
            finding += f" Where {percent(prevalence)} are cases, {percent(row['ppv'])} of those flagged would be."
    return released.described(
        title=f"Thresholds. {question.run.title}",
        finding=finding,
        notes=_gaps(released),
        method="An item is flagged when its held-out probability is at or above the threshold, which starts at the "
        "development set's share of cases. PPV is the share of flagged items that are cases, and NPV the share of the "
        f"rest that are not. Intervals are Wilson's at 95%, and treat items as independent. {_PREVALENCE_METHOD}",
        figure="validation.thresholds",
        threshold=question.cut,
    )


def benefit(question: Question) -> Released:
    """Give the decision curve: the net benefit of flagging by the model, by it once recalibrated, and of everyone."""
    labels, chances, clusters = arrays(question.rows)
    own, cuts = labels.mean(), np.arange(1, 96) / 100
    prevalence = question.prevalence or own
    cuts = cuts * min(1, prevalence * 10)
    # A threshold here is a chance in the population. Where cases are rarer, that chance takes a higher score.
    odds = cuts / (1 - cuts) * own / (1 - own) * (1 - prevalence) / prevalence
    model, mended, everyone = (
        replace(blurred_calls(labels, values, odds / (1 + odds), question.policy), thresholds=cuts).net_benefit(
            prevalence
        )
        for values in (chances, recalibrated(labels, chances, clusters), np.ones(len(labels)))
    )
    table = pd.DataFrame({"validation": question.chosen, "threshold": cuts, "model": model})
    table = table.assign(recalibrated=mended, everyone=everyone)
    better = model > np.maximum(everyone, 0) + 0.01 * prevalence
    start = f"{question.place}, where {percent(prevalence)} are cases, the model"
    if better.any():
        stretch = np.where(better, np.cumsum(~better), -1)
        longest = cuts[stretch == np.bincount(stretch[better]).argmax()]
        finding = (
            f"{start} is worth more than flagging everyone or no one at thresholds from {percent(longest[0])} to "
            f"{percent(longest[-1])}."
        )
    else:
        finding = f"{start} is at no threshold worth more than flagging everyone or no one."
    return question.release(table.assign(prevalence=prevalence)).described(
        title=f"Net benefit. {question.run.title}",
        finding=finding,
        method="Net benefit counts the cases found per person, less the false alarms weighed by the odds of the "
        "threshold (Vickers and Elkin 2006). A threshold of 10% says that finding one case is worth nine false alarms. "
        "Flagging no one has a net benefit of 0. The sentence gives the longest stretch over which the model leads by "
        f"more than one case in a hundred. {_PREVALENCE_METHOD} The model's odds are first moved by the change in "
        f"prevalence.\n\n{BLURRED}",
        figure="validation.benefit",
    )


def subgroups(question: Question) -> Released:
    """Give each subgroup's AUC and its two error rates at the threshold."""
    items, policy = question.rows, question.policy
    columns = [name for name in items if name.startswith(SUBGROUP)]
    if not columns:
        raise NoAnswerError("This run has no subgroups. Validate again with a column to compare by (--subgroup COL).")
    rows = []
    for column in columns:
        for level, group in items.groupby(column, observed=True):
            labels, chances, clusters = arrays(group)
            wrong = (chances >= question.cut) != labels
            row = {"column": column.removeprefix(SUBGROUP), "group": level, "n": len(group), "cases": labels.sum()}
            row |= {"missed": (wrong & labels).sum(), "false_alarms": (wrong & ~labels).sum()}
            try:
                area = delong(labels, chances, clusters=clusters)
                rows.append(row | {"auc": area.auc, "low": area.low, "high": area.high})
            except InputError:
                rows.append(row | dict.fromkeys(("auc", "low", "high"), np.nan))
    table = pd.DataFrame(rows)
    size, cases, others = table["n"], table["cases"], table["n"] - table["cases"]
    table = table.assign(miss_rate=table["missed"] / cases, false_alarm_rate=table["false_alarms"] / others)
    of_cases, of_others = ["missed", "miss_rate"], ["false_alarms", "false_alarm_rate"]
    every = ["n", "cases", *of_cases, *of_others]
    table.insert(0, "validation", question.chosen)
    released = question.release(
        table,
        (size, size, every),
        (cases, size, [*every[1:], "auc", "low", "high"]),
        (table["missed"], cases, of_cases),
        (table["false_alarms"], others, of_others),
    ).derive(lambda table: _with_partners(table, [every, every[1:], of_cases, of_others]))
    return released.described(
        title=f"Errors by subgroup. {question.run.title}",
        finding=_subgroup_finding(question, released.table),
        notes=(f"Errors are counted at a threshold of {percent(question.cut)}.", *_gaps(released)),
        method="Each group's AUC and interval come from its own held-out items. Missed cases are a share of the "
        f"group's cases, and false alarms a share of its non-cases. Levels with fewer than {policy.min_count} people "
        "are gathered as Other. Where one group's count is withheld, so is the next smallest, since the total would "
        "give it away.",
        figure="validation.subgroups",
    )


def _with_partners(table: pd.DataFrame, linked: list[list[str]]) -> pd.DataFrame:
    """Withhold the partner of each lone withheld count, with the columns that depend on it."""
    table = table.copy()
    for columns in linked:
        counts = table[columns[0]]
        marked = partners(counts.isna(), counts.fillna(0), within=table["column"])
        table.loc[marked, columns], table.loc[marked, "status"] = None, WITHHELD
    return table


def _subgroup_finding(question: Question, table: pd.DataFrame) -> str:
    known = table.dropna(subset="auc")
    known = known[known.duplicated("column", keep=False)]
    if known.empty:
        return f"{question.place}, too few groups have enough cases and non-cases to compare."
    spread = known.groupby("column")["auc"].agg(np.ptp)
    ordered = known[known["column"] == spread.idxmax()].sort_values("auc")
    worst, best = ordered.iloc[0], ordered.iloc[-1]
    if f"{worst['auc']:.2f}" == f"{best['auc']:.2f}":
        columns = listed(known["column"].unique(), "or")
        return f"{question.place}, the AUC hardly varies by {columns}, among the groups large enough to compare."
    verdict = "overlap" if worst["high"] >= best["low"] else "do not overlap"
    return (
        f"{question.place}, the AUC varies most by {worst['column']}: from {worst['auc']:.2f} ({worst['group']}) to "
        f"{best['auc']:.2f} ({best['group']}). The two intervals {verdict}."
    )


def _gaps(released: Released) -> tuple[str, ...]:
    gaps = (released.table["status"] == WITHHELD).any()
    return ("Values that would reveal a small count are withheld.",) if gaps else ()
