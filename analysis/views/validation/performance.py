"""Discrimination and calibration: does the model rank cases higher, and do its probabilities mean what they say?"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...disclosure.gate import release_shares
from ...disclosure.policy import Policy
from ...prediction.choices import ENCODED
from ...released import Released
from ...stats import calibration as stats
from ...stats.auc import delong, delong_paired
from ...stats.proportions import Z95
from ...study.runs import EXTERNAL, arrays
from ..wording import p_value, percent
from .decisions import blurred_calls
from .method import BLURRED, method
from .question import Question

_ROC_POINTS, _BINS = 150, 10
LENGTH = "Length alone"


def summary(question: Question) -> Released:
    """Give a row for each set: the AUC, the Brier score, calibration, and the paired tests against the baselines."""
    table = pd.DataFrame([_measures(question, kind) for kind in question.sets])
    size, cases = table["n"], table["cases"]
    released = question.release(table, (cases, size, ["cases", "no_model_brier"]), (size, size, ["n"]))
    released = released.derive(lambda table: table.drop(columns="status"))
    return released.described(
        title=question.run.title,
        finding=_finding(question, released.table.iloc[-1]),
        notes=_notes(question),
        method=method(question.run),
        figure="validation.areas",
        systems=question.run.facts["systems"],
    )


def roc(question: Question) -> Released:
    """Give each system's ROC curve in each set, at thresholds that are several items apart."""
    systems, curves, areas = question.run.facts["systems"] | {"length": LENGTH}, [], {}
    small = [kind for kind in question.sets if _is_small(question, kind)]
    for kind in [kind for kind in question.sets if kind not in small] or small:
        for column, system in systems.items():
            labels, chances, clusters = arrays(question.run.rows(kind), column)
            step = max(question.policy.min_count, len(labels) // _ROC_POINTS)
            cuts = [np.inf, *np.unique(np.sort(chances)[step::step])[::-1], 0]
            calls, area = (
                blurred_calls(labels, chances, cuts, question.policy),
                delong(labels, chances, clusters=clusters),
            )
            points = {"sensitivity": calls.sensitivity, "specificity": calls.specificity}
            curves.append(pd.DataFrame({"validation": kind, "system": system, **points}).drop_duplicates())
            areas[kind, system] = (area.auc, area.low, area.high)
    headline = summary(question)
    return question.release(pd.concat(curves, ignore_index=True)).described(
        title=f"ROC curve. {headline.title}",
        finding=headline.finding,
        notes=(*headline.notes, *(f"The {kind} set is too small for its curve to be shown." for kind in small)),
        method=f"{headline.method}\n\n{BLURRED}",
        figure="validation.roc",
        areas=areas,
    )


def calibration(question: Question) -> Released:
    """Give the share of cases among items of like probability, as predicted and after recalibration to each set."""
    source, curves, fits, notes = question.release(pd.DataFrame()).source, [], {}, []
    for kind in question.sets:
        labels, chances, clusters = arrays(question.run.rows(kind))
        mended = stats.recalibrated(labels, chances, clusters)
        for version, values in (("as predicted", chances), ("recalibrated", mended)):
            bins = _bins(labels, values, question.policy)
            sizes = np.bincount(bins)
            named = {"validation": [kind] * len(sizes), "version": [version] * len(sizes)}
            named["predicted"] = (np.bincount(bins, values) / sizes).tolist()
            curves.append(release_shares(named, np.bincount(bins, labels)[None], sizes, source, question.policy))
        fit = fits[kind] = stats.calibration(labels, chances, clusters=clusters)
        fix = stats.fit_sigmoid(labels, stats.log_odds(chances))
        no_model = question.release(
            pd.DataFrame({"brier": [fit.no_model_brier]}), (labels.sum(), len(labels), ["brier"])
        )
        against = "".join(f", against {value:.3f} with no model" for value in no_model.table["brier"].dropna())
        notes.append(
            f"{kind.capitalize()}: intercept {_with_interval(fit.intercept, fit.intercept_se)}, slope "
            f"{_with_interval(fit.slope, fit.slope_se)}. Brier score {fit.brier:.3f}{against}; "
            f"{stats.brier(labels, mended):.3f} after recalibration (new log odds = {fix.slope:.2f} × old "
            f"{'−' if fix.intercept < 0 else '+'} {abs(fix.intercept):.2f})."
        )
    table = pd.concat([curve.table for curve in curves], ignore_index=True).drop(columns="overall")
    table = table.rename(columns={"records": "n", "mentions": "cases", "share": "observed"})
    return replace(curves[0], table=table).described(
        title=f"Calibration. {question.run.title}",
        finding=_calibration_finding(question, fits[question.chosen], table),
        notes=tuple(notes),
        method="Items are sorted by their held-out probability into ten groups, and neighbouring groups are merged "
        "until none has a small count. Bars are exact 95% intervals that treat items as independent. The intercept "
        "comes from a logistic regression on the log odds with the slope held at 1: below 0, the probabilities are too "
        "high. The slope comes from one in which both are free: below 1, they are too extreme. The Brier score is the "
        "mean squared error "
        'of the probabilities, and "no model" gives everyone the set\'s own share of cases.\n\n'
        "Recalibration refits the intercept and slope to a set. Its curve and Brier score are cross-validated, so that "
        "no person helps to mend their own probability. It leaves the AUC as it is.",
        figure="validation.calibration",
    )


def _is_small(question: Question, kind: str) -> bool:
    return bool(question.policy.is_small(question.run.rows(kind)["label"].value_counts()).any())


def _measures(question: Question, kind: str) -> dict[str, Any]:
    rows, facts = question.run.rows(kind), question.run.facts
    labels, chances, clusters = arrays(rows)
    area, fit = delong(labels, chances, clusters=clusters), stats.calibration(labels, chances)
    row = {"validation": kind, "model": facts["choices"]["model"], "n": len(rows), "auc": area.auc}
    row |= {"low": area.low, "high": area.high, "brier": fit.brier, "no_model_brier": fit.no_model_brier}
    row |= {"cases": int(labels.sum()), "cohen_d": area.cohen_d, "intercept": fit.intercept, "slope": fit.slope}
    for baseline in rows.columns.intersection(["length", "single_task"]):
        test = delong_paired(labels, chances, rows[baseline], clusters=clusters)
        row |= {f"{baseline}_auc": area.auc - test.difference, f"{baseline}_p": test.p}
    return row


def _finding(question: Question, row: pd.Series) -> str:
    size = "the" if pd.isna(row["n"]) else f"{row['n']:,}"
    kind = "external" if row["validation"] == EXTERNAL else "held-out"
    area = f"AUC {row['auc']:.2f}, 95% interval {row['low']:.2f} to {row['high']:.2f}"
    if row["low"] <= 0.5:
        verdict = "does worse than" if row["high"] < 0.5 else "can't be told apart from"
        finding = f"On {size} {kind} {question.noun}, the model {verdict} chance ({area})."
    else:
        finding = (
            f"On {size} {kind} {question.noun}, the model ranks a case above a non-case {percent(row['auc'])} of the "
            f"time ({area}); length alone gives {row['length_auc']:.2f}."
        )
    if "single_task_auc" in row:
        gain, p = row["auc"] - row["single_task_auc"], row["single_task_p"]
        verdict = "can't be told apart from" if p >= 0.05 else "beats" if gain > 0 else "does worse than"
        finding += f" It {verdict} the single-task network ({gain:+.3f}, {p_value(p)})."
    return finding


def _notes(question: Question) -> tuple[str, ...]:
    facts, count = question.run.facts, question.policy.count_in_words
    choices, counts = facts["choices"], facts["counts"]
    reasons = {"no_text": "with no text", "no_label": "with no label", "no_site": "with no site"}
    reasons["unsampled"] = "outside the random sample"
    left_out = [f"{count(counts[key])} rows {reason}" for key, reason in reasons.items() if counts.get(key)]
    together = f"Texts with the same {choices['subject']} stay in one fold."
    notes = [
        f"Cases are the rows with {facts['outcome']}. "
        f"{together if choices['subject'] else 'Each row counts as one person.'}"
    ]
    notes += filter(None, [facts.get("outcome_note")])
    notes += [f"Left out: {'; '.join(left_out)}."] if left_out else []
    if counts["returning"]:
        notes.append(
            f"Of the external {question.noun}, {count(counts['returning'])} share a person or a copied text with the "
            "development set. Each was scored by the fold's model that had not seen that person or text."
        )
    if counts["repeated"]:
        notes.append(f"Of the external texts, {count(counts['repeated'])} are the same as a text in the training set.")
    if choices["model"] == "multitask" and not choices["tiers"]:
        notes.append("No tiers were named (--tier A,B), so this network has a single task.")
    if choices["model"] in ENCODED or choices["encoder"]:
        notes.append("A pretrained encoder may have seen public texts before; it has not seen their labels here.")
    return tuple(notes)


def _bins(labels: np.ndarray, chances: np.ndarray, policy: Policy) -> np.ndarray:
    """Number each item's group: deciles, merged until each may be shown."""
    edges = np.quantile(chances, np.arange(1, _BINS) / _BINS, method="inverted_cdf")
    bins = np.unique(np.searchsorted(edges, chances), return_inverse=True)[1]
    while bins.max() and (hidden := policy.hides_share(np.bincount(bins, labels), np.bincount(bins))).any():
        bins = bins - (bins > min(np.argmax(hidden), bins.max() - 1))
    return bins


def _with_interval(value: float, error: float) -> str:
    if error > 10:
        return "not estimable"
    return f"{value:.2f} ({value - Z95 * error:.2f} to {value + Z95 * error:.2f})"


def _calibration_finding(question: Question, fit: stats.Calibration, table: pd.DataFrame) -> str:
    faults = []
    if abs(fit.intercept) > Z95 * fit.intercept_se:
        faults.append("too high" if fit.intercept < 0 else "too low")
    if abs(fit.slope - 1) > Z95 * fit.slope_se:
        faults.append("too extreme" if fit.slope < 1 else "too cautious")
    verdict = f"are {' and '.join(faults)}" if faults else "show no clear sign of miscalibration"
    bins = table[(table["validation"] == question.chosen) & (table["version"] == "as predicted")]
    if bins["cases"].isna().any():
        return f"{question.place} the probabilities {verdict}."
    predicted, observed = np.average(bins["predicted"], weights=bins["n"]), bins["cases"].sum() / bins["n"].sum()
    return (
        f"{question.place} the probabilities {verdict}: they average {percent(predicted)}, and {percent(observed)} of "
        f"the {question.noun} are cases."
    )
