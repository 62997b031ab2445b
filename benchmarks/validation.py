"""Validation beside plain scikit-learn. `python -m benchmarks.validation` gives the slower figures on quality."""

import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, cross_val_predict

import undertold
from analysis.prediction import linear, svm
from analysis.prediction.encoder import DEFAULT_ENCODER
from analysis.prediction.models import Models
from analysis.prediction.nested import cross_validate
from tests.prediction.plain import prepared, stemmed, svm_pipeline, tfidf_pipeline

from .timing import Comparison, best, public_data

_TEXTS, _PEER_FOLDS = 440, 8
_WELLNESS = [f"wd_{name}" for name in ("spiritual", "physical", "intellectual", "social", "vocational", "emotional")]
_TIERS = {"model": "multitask", "tiers": [_WELLNESS, ["thwarted_belonging", "perceived_burden"]]}


def cases() -> Iterator[Comparison]:
    """Time leave-one-out on long and short texts, and a nested cross-validation."""
    warnings.simplefilter("ignore")
    yield _leave_one_out("cssrs500", "long")
    yield _leave_one_out("dreaddit", "short")
    table = pd.read_parquet(_file("dreaddit"))
    search = GridSearchCV(tfidf_pipeline(), {"logisticregression__C": linear.STRENGTHS}, cv=4)
    ours = best(lambda: undertold.validate(_file("dreaddit"), text="text", label="label"), 1)
    theirs = best(lambda: cross_val_predict(search, table["text"], table["label"], method="predict_proba"), 1)
    yield Comparison(f"Nested 5-fold TF-IDF, {len(table):,} texts", "scikit-learn GridSearchCV", ours, theirs, 2)


def _leave_one_out(name: str, length: str) -> Comparison:
    table = pd.read_parquet(_file(name), columns=["text", "label"]).drop_duplicates("text")
    start = time.perf_counter()
    examples, choices, plan = prepared(table.sample(_TEXTS, random_state=0), scheme="subject", tune=False)
    margins = cross_validate(Models(examples, choices).make("ngram-svm"), examples.labels, plan).margins
    ours = time.perf_counter() - start

    # The peer is spared stemming and calibration, and its folds all take the same time.
    texts, start = stemmed(examples.texts), time.perf_counter()
    for test in plan.blocks[0].tests[:_PEER_FOLDS]:
        train = plan.training_for(test)
        theirs = svm_pipeline(svm.UNTUNED).fit(texts[train], examples.labels[train]).decision_function(texts[test])
        np.testing.assert_allclose(margins[test], theirs, atol=1e-6)
    seconds = (time.perf_counter() - start) * plan.folds / _PEER_FOLDS
    case, note = (
        f"Leave-one-out SVM, {_TEXTS} {length} texts",
        f"equal predictions; peer scaled from {_PEER_FOLDS} folds",
    )
    return Comparison(case, "scikit-learn pipeline", ours, seconds, 20, note=note)


def _file(name: str) -> Path:
    return public_data() / "labelled" / f"{name}.parquet"


def main() -> None:
    """Print the figures in docs/validation.md. This downloads the sentence encoder, and takes about ten minutes."""
    official = {"label": "label", "holdout": ("split", "test")}
    runs: list[tuple[str, dict[str, Any]]] = [
        *(("dreaddit", official | {"model": model}) for model in ("ngram-svm", "tfidf", "encoder", "combined")),
        ("rwwd_worry", {"label": "label", "later": ("year", 2021)}),
        ("irf_multiwd_sdcnl", {"label": "suicidewatch", **_TIERS}),
        ("irf_multiwd_sdcnl", {"label": "suicidewatch", "encoder": DEFAULT_ENCODER, **_TIERS}),
    ]
    for name, asked in runs:
        table = undertold.validate(_file(name), text="text", download=True, **asked).table
        print(name, table.round(3).to_string(index=False), sep="\n")


if __name__ == "__main__":
    main()
