"""A study of national size, and one ten times that. It needs 20 GB of disk in the temporary folder."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import undertold
from analysis.study.narratives import Narratives
from analysis.study.study import Study

from .building import time_build
from .national import RECORDS, write_corpus
from .timing import Comparison, best, peak_note

_COVARIATES = ["sex", "manner", "age", "race"]
_YEARS = {"year": [str(year) for year in range(2006, 2022)]}


def cases() -> Iterator[Comparison]:
    """Time each build beside a smaller one, and then the dashboard's tables on the larger two."""
    with TemporaryDirectory() as scratch:
        _, quarter, _ = _build(Path(scratch), RECORDS // 4, repeat=2)
        national, seconds, peak = _build(Path(scratch), RECORDS, repeat=2)
        peer = "a quarter of the records"
        yield Comparison(_describe(national), peer, seconds, quarter, 4, baseline=True, note=peak_note(peak, 4))
        tenfold, longer, peak = _build(Path(scratch), 10 * RECORDS, repeat=1)
        peer = f"{RECORDS:,} records"
        yield Comparison(_describe(tenfold), peer, longer, seconds, 12, baseline=True, note=peak_note(peak, 12))
        yield from tables(tenfold, national)


def tables(larger: Study, smaller: Study) -> Iterator[Comparison]:
    """Time the tables behind the narrative pages, each under a filter."""
    words = list(smaller.part(Narratives).terms[500:510])
    questions: dict[str, Callable[..., object]] = {
        "Heatmap table": partial(undertold.prevalence, by="manner"),
        "One regression": partial(undertold.regress, topic=50, on=_COVARIATES),
        "A regression on ten words": partial(undertold.regress, words=words, on=_COVARIATES),
        "Every topic's regression": partial(undertold.differences, on=_COVARIATES),
        "A trend": partial(undertold.trend, topic=50),
    }
    for name, ask in questions.items():
        ours, theirs = (best(partial(ask, study, where=_YEARS), 7) for study in (larger, smaller))
        yield Comparison(f"{name}, {10 * RECORDS:,} records", f"{RECORDS:,} records", ours, theirs, 12, baseline=True)


def _build(scratch: Path, records: int, *, repeat: int) -> tuple[Study, float, float]:
    write_corpus(file := scratch / "records.parquet", records)
    study = scratch / str(records)
    measured = time_build(study, file, "--text", "examiner", "--text", "police", "--quick", repeat=repeat)
    return undertold.open_study(study), *measured


def _describe(study: Study) -> str:
    facts = {name: stage.facts for name, stage in study.build.stages.items()}
    return (
        f"`build --quick`, {facts['records']['records']:,} records, {facts['terms']['terms'] / 1e6:.0f} million terms, "
        f"a vocabulary of {facts['vocabulary']['terms']:,}"
    )
