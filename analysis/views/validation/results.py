"""A run's results by name, and a study's list of runs."""

from typing import Any, Literal

import pandas as pd

from ...disclosure.gate import release_public
from ...errors import InputError
from ...prediction.choices import SCHEMES
from ...released import Released
from ...study.runs import EXTERNAL, read_run, readable_runs
from ...study.study import Study
from . import decisions, performance, report, words
from .question import Question

ResultName = Literal[
    "summary", "roc", "calibration", "thresholds", "benefit", "subgroups", "features", "markers", "drift", "tripod"
]
_VIEWS = (
    *(performance.summary, performance.roc, performance.calibration),
    *(decisions.thresholds, decisions.benefit, decisions.subgroups),
    *(words.features, words.markers, words.drift, report.tripod),
)
RESULTS = {view.__name__: view for view in _VIEWS}


def result(question: Question, show: str) -> Released:
    """Give the result of this name."""
    if show not in RESULTS:
        raise InputError(f"There is no result {show!r}. The results: {', '.join(RESULTS)}.")
    return RESULTS[show](question).described(run=question.run.id)


def stored(study: Study, *, run: str, show: str = "summary", **choices: Any) -> Released:
    """Give a result of one of the study's runs, under the study's policy as it is now."""
    return result(Question(read_run(study, run), study.policy, **choices), show)


def run_titles(study: Study) -> dict[str, str]:
    """Title each run for a list to choose from, newest first. No two titles are the same."""
    runs = readable_runs(study)
    return {
        run.id: f"{len(runs) - place}. {run.title} ({SCHEMES[run.facts['choices']['scheme']].lower()}"
        f"{', and an external set' * (EXTERNAL in run.facts['digests'])})"
        for place, run in enumerate(runs)
    }


def run_list(study: Study) -> Released:
    """Give a row for each set of each stored run, newest first."""
    columns = [
        "run",
        "validation",
        "model",
        "outcome",
        "data",
        "scheme",
        "n",
        "auc",
        "low",
        "high",
        "brier",
        "synthetic",
    ]
    tables = [
        performance.summary(Question(run, study.policy)).table.assign(
            run=run.id,
            outcome=run.facts["outcome"],
            data=run.facts["source"],
            scheme=run.facts["choices"]["scheme"],
            synthetic=run.facts["synthetic"],
        )[columns]
        for run in readable_runs(study)
    ]
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)
    finding = "" if tables else "This study has no stored runs. Add one with `undertold validate ... --save STUDY`."
    return release_public(table, study.source()).described(title="Validation runs", finding=finding)
