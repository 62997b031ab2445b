"""Sentences say what their figures show, and advise only what can be done."""

import re

import numpy as np
import pytest

import undertold
from analysis.errors import NoAnswerError
from analysis.views.wording import percent, ratio


@pytest.mark.parametrize("adjust_length", [True, False])
def test_a_trends_sentences_give_the_averages_of_its_lines(demo_study, adjust_length):
    asked = {"concept": "sedatives", "where": {"sex": ["Male", "Female"]}, "adjust_length": adjust_length}
    whole, split = undertold.trend(demo_study, **asked), undertold.trend(demo_study, split="sex", **asked)
    assert split.finding == whole.finding
    lines = [whole.table, *(line for _, line in split.table.groupby("group", sort=False))]
    for sentence, line in zip([whole.finding, *split.notes[:2]], lines, strict=True):
        periods = re.findall(r"([\d.]+%) in (\d{4})–(\d{4})", sentence)
        assert len(periods) == 2
        for said, first, last in periods:
            years = line[line["year"].between(first, last)]
            drawn = years["adjusted_share" if adjust_length else "share"]
            assert said == percent(np.average(drawn, weights=years["records"].astype(float)))


def test_a_period_with_a_withheld_year_is_adjusted_to_the_same_lengths_as_its_line(build, records):
    long = (records["year"].between(2017, 2018) & (records.index % 3 > 0)) | (records.index % 6 == 0)
    text = records["text"] + np.where(long, " The truck left the highway." * 20, "")
    marked = np.random.default_rng(0).random(1500) < np.where(long, 0.8, 0.2)
    marked &= (records["year"] > 2015) | (records.index < 30)
    result = undertold.trend(build(records.assign(text=text + np.where(marked, " marker", ""))), words="marker")
    first, second = result.table["adjusted_share"][:2]
    said = float(re.search(r"([\d.]+)% in 2015–2016", result.finding)[1]) / 100
    assert np.isnan(first)
    assert said == pytest.approx(second / 2, abs=0.04)
    assert not any("can differ" in note for note in result.notes)


def test_a_number_that_was_rounded_to_a_half_is_not_rounded_again():
    assert [percent(share) for share in (0.125, 0.1249, 0.1251, 0.0425)] == ["12.5%", "12%", "13%", "4.25%"]
    assert [ratio(value) for value in (0.865, 0.8649, 1234.0)] == ["0.865", "0.86", "1,234"]


def test_widening_a_filter_is_advised_only_when_one_is_set(build, records):
    study = build(records.assign(year=[2019, *[2020] * 1499]))
    with pytest.raises(NoAnswerError, match=r"Add records\.$"):
        undertold.trend(study, words="river")
    with pytest.raises(NoAnswerError, match="or widen a filter"):
        undertold.trend(study, words="river", where={"sex": "Male"})


def test_a_tall_chart_of_rows_has_its_axis_above_them(demo_study):
    short, tall = (
        undertold.figure(undertold.regress(demo_study, concept="sedatives", on=on)).layout
        for on in ("sex", ["sex", "manner", "age", "race"])
    )
    assert (short.xaxis.side, tall.xaxis.side) == (None, "top")
    assert short.height < 380 < tall.height
