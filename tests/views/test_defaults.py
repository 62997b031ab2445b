"""What pages open on, and say, when the records are unlike the demo's."""

import numpy as np

import undertold
from analysis.publishing.plan import usual_tables
from analysis.views.overview import groupings
from analysis.views.regression import usual_covariates


def test_a_column_that_hardly_varies_is_offered_last_and_not_by_default(build, records):
    study = build(records.assign(manner=np.where(records.index < 20, "Pending", "Accident")))
    assert list(groupings(study)) == ["sex", "year", "site", "manner"]
    assert usual_covariates(study) == ("sex",)
    assert all("manner" not in table for table in usual_tables(study))


def test_a_trend_that_adjusting_reverses_says_both(build, records):
    rng, late = np.random.default_rng(0), (records["year"] > 2017).to_numpy()
    long = rng.random(len(records)) < np.where(late, 0.85, 0.15)
    mentions = rng.random(len(records)) < np.where(long, 0.7, 0.2) - 0.15 * late
    text = (
        records["text"].fillna("") + np.where(long, " The river tide." * 60, "") + np.where(mentions, " kayak", " oar")
    )
    finding = undertold.trend(build(records.assign(text=text)), words="kayak").finding
    assert " rose as counted, from " in finding
    assert ", but fell from " in finding
