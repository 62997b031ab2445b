"""A summary under the headings of the TRIPOD statement (Moons et al. 2015), for a paper or a reviewer."""

import html
from collections.abc import Callable
from typing import Any

import pandas as pd

from ...errors import NoAnswerError
from ...released import Released
from ..wording import listed, p_value
from . import decisions, method, performance, words
from .question import Question

_YOURS = "For the authors to add:"
_STYLE = (
    "body{font:16px/1.5 Georgia,serif;max-width:48rem;margin:2rem auto;padding:0 1rem;color:#1e262e}"
    "h2{border-bottom:1px solid #aab0b6}"
)


def tripod(question: Question) -> Released:
    """Give a row an item: what the run shows, and a prompt where only its authors can know."""
    run, facts = question.run, question.run.facts
    headline = performance.summary(question)
    inputs = "; ".join(f"{one['name']} ({one['version']})" for one in facts["inputs"])

    def finding(view: Callable[[Question], Released], *, notes: bool = False) -> str:
        try:
            result = view(question)
        except NoAnswerError:
            return "Not available for this run."
        return " ".join([result.finding, *(result.notes if notes else ())])

    sections = {
        "Methods": {
            "Source of data": f"{inputs}. {_YOURS} the study's design, setting and dates.",
            "Participants": f"{' '.join(headline.notes)} {_YOURS} who was eligible, and their consent.",
            "Outcome": f"{facts['outcome']}. {_YOURS} how and when it was assessed, and whether without sight of the "
            "text.",
            "Predictors": f"The text in {listed(facts['choices']['text'])}, and nothing else.",
            "Missing data": "Rows with no text or no label were left out. Nothing was imputed.",
            "Model": f"{method.model(run)} {method.tuning(run)}",
            "Validation": f"{method.scheme(run)} {method.external(run)}",
            "Measures": method.MEASURES,
        },
        "Results": {
            **{
                f"{row.validation.capitalize()} performance": _performance(row, question.noun)
                for row in headline.table.itertuples()
            },
            "Calibration and updating": finding(performance.calibration, notes=True),
            "Classification": finding(decisions.thresholds),
            "Net benefit": finding(decisions.benefit),
            "Subgroups": finding(decisions.subgroups),
            "Top features": finding(words.features),
            "Development against external data": finding(words.drift),
        },
        "Discussion": {
            "Limitations": "This is a research result, not a screening tool, and it says nothing about any one person. "
            f"{method.external(run)} {_YOURS} how far these people stand for others, and how many models were tried.",
            "Reproducibility": f"Run {run.id}, made on {facts['made'][:10]} with Undertold {facts['release']}. "
            f"{question.policy.sentence}. {_YOURS} funding, and where the protocol and data are.",
        },
    }
    rows = [(section, item, text) for section, items in sections.items() for item, text in items.items()]
    return question.release(pd.DataFrame(rows, columns=["section", "item", "text"])).described(
        title=run.title, finding=headline.finding
    )


def report_body(report: Released) -> str:
    """Write the summary's items as HTML."""
    parts = []
    for section, items in report.table.groupby("section", sort=False):
        parts.append(f"<h2>{section}</h2>")
        for item, text in zip(items["item"], items["text"], strict=True):
            marked = html.escape(text).replace(_YOURS, f"<i>{_YOURS}</i>")
            parts.append(f"<p><b>{html.escape(item)}.</b> {marked}</p>")
    return "\n".join(parts)


def report_page(report: Released) -> str:
    """Write the summary as one HTML file that needs nothing else, and that a word processor opens."""
    title, finding, mark = map(html.escape, (report.title, report.finding, report.source.synthetic))
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>\n'
        f"<h1>{title}</h1>{mark and f'<p><b>{mark}.</b></p>'}<p>{finding}</p>\n{report_body(report)}</html>\n"
    )


def _performance(row: Any, noun: str) -> str:
    known = pd.notna(row.cases)
    text = f"{row.n:,} {noun}, {row.cases:,} of them cases. " if known else "The number of cases is withheld. "
    text += f"AUC {row.auc:.3f} (95% interval {row.low:.3f} to {row.high:.3f}); Cohen's d {row.cohen_d:.2f}. "
    text += f"Brier score {row.brier:.3f}" + (f", against {row.no_model_brier:.3f} with no model. " if known else ". ")
    text += f"Length alone: AUC {row.length_auc:.3f} (paired {p_value(row.length_p)})."
    if hasattr(row, "single_task_auc"):
        text += f" Single-task network: AUC {row.single_task_auc:.3f} (paired {p_value(row.single_task_p)})."
    return text
