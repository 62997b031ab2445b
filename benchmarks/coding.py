"""Agreement, ranking by a classifier, and the wait for the next narrative."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import undertold
from analysis.coding.classifier import Examples, score_records
from analysis.study.coding import batches
from analysis.study.coding.log import open_log
from analysis.study.coding.scoring import read_features
from analysis.study.coding.sheets import add_coder
from analysis.study.study import Study
from tests import dashboard

from .clicks import click_to_painted, empty_rerun
from .timing import Comparison, best, whole_process

RECORDS = 400_000


def cases() -> Iterator[Comparison]:
    """Time files of ratings, and a demo of 400,000 deaths that already holds 4,800 answers."""
    with TemporaryDirectory() as scratch:
        yield from _agreement(Path(scratch, "ratings.csv"))
        study = undertold.demo(Path(scratch, "demo"), records=RECORDS, quick=True)
        yield _ranking(study)
        yield _next_narrative(study)


def _agreement(file: Path) -> Iterator[Comparison]:
    def script() -> object:
        ratings = pd.read_csv(file)
        pairs = [cohen_kappa_score(ratings[one], ratings[other]) for one, other in combinations(ratings, 2)]
        return np.mean(pairs), fleiss_kappa(aggregate_raters(ratings.to_numpy())[0])

    rng = np.random.default_rng(0)
    for records in (100_000, 1_200):
        said = (rng.random((records, 1)) < 0.1) ^ (rng.random((records, 6)) < 0.04)
        pd.DataFrame(said.astype(int), columns=list("ABCDEF")).to_csv(file, index=False)
        case = f"Five measures with intervals from a file, {records:,} records by 6 coders"
        ours = best(lambda: undertold.agreement(file))
        yield Comparison(case, "scikit-learn and statsmodels, two kappas only", ours, best(script, 3), 2)
    pandas = min(whole_process(["-c", "import pandas"])[0] for _ in range(3))
    ours = min(whole_process(["-m", "undertold", "agreement", file])[0] for _ in range(3))
    yield Comparison("`undertold agreement`, whole process", "`import pandas`", ours, pandas, 3, baseline=True)


def _ranking(study: Study) -> Comparison:
    log = open_log(study)
    hits = log.narratives.index.mentions(["texted", "posted"])
    read = np.flatnonzero(log.narratives.has_narrative)[:1500]
    texts = log.narratives.stages["records"].table("narratives").to_pandas().fillna("")
    text = texts.iloc[:, 0] + " " + texts.iloc[:, 1]

    def script() -> object:
        words = TfidfVectorizer().fit(text.iloc[read])
        model = LogisticRegression(class_weight="balanced").fit(words.transform(text.iloc[read]), hits[read])
        return model.predict_proba(words.transform(text))

    ours = best(lambda: score_records(study.part(read_features), Examples(read, hits[read]), np.zeros_like(hits)), 3)
    return Comparison(
        "Learn from 1,500 answers and rank 400,000 records", "scikit-learn TF-IDF", ours, best(script, 1), 2
    )


def _next_narrative(study: Study) -> Comparison:
    log = open_log(study)
    add_coder(log, "Timer")
    batches.random_batch(log, (next(iter(log.sheets)),), size=400, team=batches.Team())
    with dashboard.serving(study.folder) as server, dashboard.chromium() as browser:
        tab = dashboard.Visitor(browser, server).open("coding?step=Read&coder=Timer").click("Show the text")
        waits = [click_to_painted(tab, tab.page.locator("[data-do=absent]"), ".st-key-narratives") for _ in range(9)]
        empty = empty_rerun(browser)
    case = "Save an answer and paint the next narrative, 400,000 records"
    return Comparison(case, "an empty rerun", median(waits), empty, 2, baseline=True)
