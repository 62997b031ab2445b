"""Comparing systems' outputs."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from ..comparison.contest import RESAMPLES
from ..comparison.metrics import Metric
from ..errors import InputError
from ..released import Released
from ..study.settings import SETTINGS
from ..study.study import Study, open_study
from ..views.comparison import across, entries
from ..views.comparison import significance as views

File = str | PathLike[str]
Names = str | Iterable[str] | None


def compare(
    outputs: File | Sequence[File] | pd.DataFrame | Study,
    *,
    scores: Names = None,
    label: str | None = None,
    positive: object = None,
    threshold: float | None = None,
    id: str | None = None,
    cluster: str | None = None,
    by: str | None = None,
    questions: File | pd.DataFrame | None = None,
    runs: Names = None,
    metric: Metric | None = None,
    tests: Names = None,
    each: bool = False,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Released:
    """Test whether systems differ, on a table or files of their outputs, or on a study's stored `runs`.

    Gives a row for each test and pair; with `by`, a row for each data set; with `each`, a row for each system.
    """
    if by and (each or tests):
        raise InputError("Across data sets, each gets its recommended test. Leave out --each and --tests.")
    named = None if positive is None else str(positive)
    columns = entries.Columns(_names(scores), label, id, cluster, by, named, threshold)
    given = [outputs] if isinstance(outputs, str | PathLike | pd.DataFrame | Study) else list(outputs)
    if len(given) == 1 and (study := _study(given[0])):
        if columns != entries.Columns(threshold=threshold) or questions is not None:
            raise InputError("Stored runs have their own labels and scores. Name only the runs (--runs).")
        found = entries.from_runs(study, keys=_names(runs), threshold=threshold)
    elif runs:
        raise InputError("Stored runs belong to a study. Give the study's folder in place of a file.")
    else:
        tables = _tables(given)
        if questions is None:
            found = entries.from_tables(tables, columns)
        else:
            [asked] = _tables([questions]).values()
            found = entries.from_answers(tables, asked, columns)
    if by:
        return across.across(found, metric=metric, resamples=resamples, seed=seed)
    if each or (questions is not None and len(found.outputs.systems) == 1):
        return views.scores(found, metric=metric, resamples=resamples, seed=seed)
    return views.significance(found, metric=metric, names=_names(tests) or None, resamples=resamples, seed=seed)


def replicability(p: Mapping[str, float] | Iterable[float]) -> Released:
    """Count the data sets that show an effect, and say which, from one p value each for the same claim."""
    return across.from_p_values(p if isinstance(p, Mapping) else {f"data set {n}": one for n, one in enumerate(p, 1)})


def _names(names: Names) -> tuple:
    return tuple(filter(None, map(str.strip, names.split(",") if isinstance(names, str) else names or ())))


def _study(given: object) -> Study | None:
    if isinstance(given, str | PathLike) and (Path(given).expanduser() / SETTINGS).is_file():
        return open_study(given)
    return given if isinstance(given, Study) else None


def _tables(given: list) -> entries.Tables:
    if len(given) == 1 and isinstance(given[0], pd.DataFrame):
        return {"a table": given[0].rename(columns=str).reset_index(drop=True)}
    return entries.read_files([Path(file) for file in given])
