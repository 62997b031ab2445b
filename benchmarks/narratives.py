"""Questions about narratives, through Python."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import statsmodels.api as sm

import undertold
from analysis.demo.deaths import generate_deaths
from analysis.study.narratives import Narratives
from analysis.study.study import Study
from analysis.topics.concepts import built_in_concepts
from analysis.views.subjects import match_concept

from .building import large_corpus
from .deaths import RECORDS, TOPICS
from .timing import Comparison, best

COVARIATES = ["sex", "manner", "age", "race"]


def cases() -> Iterator[Comparison]:
    """Time a study of 400,000 synthetic deaths and 225 topics, and a concept on real text."""
    with TemporaryDirectory() as scratch:
        generate_deaths(records=RECORDS, seed=1).table.to_parquet(file := Path(scratch, "deaths.parquet"))
        study = undertold.build(Path(scratch, "deaths"), records=file, topics=TOPICS, quick=True)
        yield from _tables(study)
        yield _concept(Path(scratch))


def _tables(study: Study) -> Iterator[Comparison]:
    narratives = study.part(Narratives)
    columns = {**narratives.factors, "length": narratives.length}
    rows = pd.DataFrame({name: pd.Categorical.from_codes(one.codes, one.levels) for name, one in columns.items()})
    rows, present = (
        table[narratives.has_narrative] for table in (rows, undertold.weights(study).table.iloc[:, 1:] > 0)
    )
    years = list(narratives.factors["year"].levels[3:])

    def dense() -> object:
        kept = rows["year"].isin(years)
        groups = present[kept].groupby(rows["manner"][kept], observed=False)
        return groups.sum().div(groups.size(), axis=0)

    ours = best(lambda: undertold.prevalence(study, by="manner", where={"year": years}), 20)
    yield Comparison("Filter to heatmap table, 400,000 records by 225 topics", "dense pandas", ours, best(dense), 20)

    # The commonest topic that isn't filler has events at every level, so that statsmodels converges without a struggle.
    topic = narratives.filler.index("") + 1

    def on_rows() -> object:
        design = sm.add_constant(pd.get_dummies(rows[[*COVARIATES, "length"]], drop_first=True, dtype=float))
        return sm.Logit(present[f"topic_{topic}"].to_numpy(float), design).fit(disp=0).conf_int()

    theirs = best(on_rows, 3)
    ours = best(lambda: undertold.regress(study, topic=topic, on=COVARIATES), 10)
    yield Comparison("One regression, four columns and length", "statsmodels on rows", ours, theirs, 20)
    for folded in np.flatnonzero(narratives.filler):
        undertold.label(study, int(folded) + 1, "Named, so that it is not folded away")
    ours = best(lambda: undertold.differences(study, on=COVARIATES), 3)
    yield Comparison("All 225 such regressions", "statsmodels, for one", ours, theirs, 1)


def _concept(scratch: Path) -> Comparison:
    (records := large_corpus()).to_parquet(scratch / "large.parquet")
    study = undertold.build(scratch / "large", records=scratch / "large.parquet", quick=True)
    concept = built_in_concepts()["alcohol"]
    pattern = rf"\b(?:{'|'.join(map(re.escape, concept.words))})\b"

    def count() -> object:
        match_concept.cache_clear()
        return undertold.prevalence(study, by="corpus", concept="alcohol")

    texts = records["text"].astype("string[pyarrow]")
    theirs = best(lambda: texts.str.contains(pattern, case=False).groupby(records["corpus"]).sum(), 3)
    return Comparison(
        "A concept's count with negation, 315,003 records",
        "a pandas regular expression",
        best(count),
        theirs,
        20,
    )
