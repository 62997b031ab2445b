"""From finding cases to the sentence."""

import json
import shutil

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import undertold
from analysis.build.coding import add_demo_coding
from analysis.demo.deaths import generate_deaths
from analysis.errors import InputError, NoAnswerError, StudyError
from analysis.study.coding import batches
from analysis.study.coding.batches import Team
from analysis.study.coding.columns import add_scores
from analysis.study.coding.entries import PRESENT, UNCLEAR
from analysis.study.coding.log import open_log
from analysis.study.coding.samples import read_sample
from analysis.views.coding import search
from analysis.views.coding.team import code_prevalence

ONE = Team(readers=1)


def draw(team, sheet, ranking=search.SEARCH, size=400, **options):
    scores = search.score_records(team.log, sheet, ranking)
    return batches.draw_sample(team.log, sheet.key, scores, ranking=ranking, size=size, team=ONE, **options)


def agrees(row, truth, name="count"):
    """Allow twice the 95% interval, which one sample in twenty must miss. Coverage has a test of its own."""
    return 2 * row[f"{name}_low"] - row[name] <= truth <= 2 * row[f"{name}_high"] - row[name]


def pick(team, sheet, ranking, size):
    scores = search.score_records(team.log, sheet, ranking)
    return batches.picked_batch(team.log, (sheet.key,), scores, ranking=ranking, size=size, team=ONE)


def test_the_count_corrects_the_keywords_and_uses_random_reviews_alone(team, deaths):
    sheet = team.write_sheet()
    with pytest.raises(NoAnswerError, match="No sample has been drawn"):
        undertold.count(team.folder)
    sample = draw(team, sheet)
    team.code_at_once(sample)
    result = undertold.count(team.folder)
    row, truth = result.table.iloc[0], team.truth.sum()
    assert row["keyword_count"] < row["count_low"]
    assert agrees(row, truth)
    assert row["records"] == deaths.has_narrative.sum()

    # By hand, from the long table: each stratum's confirmed share times its size.
    strata = pd.Series(read_sample(team.log, sample).strata, team.truth.index)
    answers = undertold.answers(team.folder).table
    rates = (answers["verdict"] == PRESENT).groupby(answers["record"].map(strata)).mean()
    assert row["count"] == round((rates * strata.value_counts()).sum())

    team.code_at_once(pick(team, sheet, search.SEARCH, 300), say=PRESENT)
    team.code_at_once(batches.random_batch(team.log, (sheet.key,), size=300, team=ONE), say=PRESENT)
    pd.testing.assert_frame_equal(undertold.count(team.folder).table, result.table)


def test_a_thin_or_unsettled_sample_is_explained(team):
    sample = draw(team, team.write_sheet())
    with pytest.raises(NoAnswerError, match="Fewer than 10"):
        undertold.count(team.folder)
    strata = read_sample(team.log, sample).strata
    upper = [record for record in sample.records if strata[team.log.rows[record]] < 2]
    team.code_at_once(sample, records=upper)
    with pytest.raises(NoAnswerError, match="no review of a narrative with a low score"):
        undertold.count(team.folder)

    lower = [record for record in sample.records if record not in upper]
    team.code_at_once(sample, records=lower[:100])
    partial = undertold.count(team.folder)
    assert partial.finding.startswith("Provisionally")
    team.code_at_once(sample, records=lower[100:110], say=UNCLEAR)
    assert undertold.count(team.folder).table.at[0, "high"] > partial.table.at[0, "high"] + 0.05
    team.code_at_once(sample, say=UNCLEAR)
    with pytest.raises(NoAnswerError, match="Most of this sample's reviews are disputed"):
        undertold.count(team.folder)


@pytest.mark.parametrize("by", ["year", "manner", "race", "transgender"])
def test_no_small_count_is_shown_or_left_to_subtraction(team, cli, by):
    team.code_at_once(draw(team, team.write_sheet()))
    run = cli("count", team.folder, "--by", by, "--format", "json")
    table = pd.DataFrame(json.loads(run.stdout))
    for name in ("records", "reviewed", "confirmed", "count", "keyword_count"):
        assert not table[name].between(1, 9).any()
    assert 1 not in table[["records", "reviewed", "confirmed", "keyword_count"]].isna().sum().tolist()
    withheld = table[table["status"] == "withheld"]
    assert len(withheld)
    assert withheld[["share", "low", "high", "count"]].isna().all(axis=None)
    assert all(withheld["reason"])
    assert "No estimate for" in run.stderr


def test_a_withheld_number_of_records_cannot_be_had_from_a_count_and_its_share(team):
    rows = np.arange(len(team.table))
    team.rebuild(team.table.assign(Region=np.select([rows < 5, rows % 3 == 0], ["Isle", "North"], "South")))
    team.code_at_once(draw(team, team.write_sheet()))
    result = undertold.count(team.folder, by="Region")
    north = result.table.set_index("group").loc["North"]
    assert north["low"] < north["share"] < north["high"]
    assert north[["records", "reviewed", "count", "count_low", "count_high", "keyword_count"]].isna().all()
    assert undertold.figure(result).to_json().count("  about ") == 2


def test_drawing_the_planned_reviews_narrows_the_interval(team):
    sample = draw(team, team.write_sheet(), size=150)
    team.code_at_once(sample)
    before = undertold.count(team.folder).table.iloc[0]
    wanted = 100 * (before["high"] - before["low"]) / 2
    more = undertold.count(team.folder, width=wanted).details["reviews_to_draw"]
    extra = batches.extend_sample(team.log, sample, size=more, team=ONE)
    assert set(extra.records).isdisjoint(sample.records)
    assert undertold.count(team.folder, width=wanted).details["reviews_to_draw"] == 0
    team.code_at_once(extra)
    row = undertold.count(team.folder).table.iloc[0]
    assert row["reviewed"] == 150 + more
    assert 100 * (row["high"] - row["low"]) < 1.4 * wanted


def test_a_subgroup_can_have_a_sample_of_its_own(team):
    team.code_at_once(draw(team, team.write_sheet(), size=200, where=(("sex", "Female"),)))
    result = undertold.count(team.folder)
    row, truth = result.table.iloc[0], team.truth[(team.table["Sex"] == "Female").to_numpy()].sum()
    assert agrees(row, truth)
    assert "(Sex: Female)" in result.finding
    with pytest.raises(NoAnswerError, match="draw a sample within them"):
        undertold.count(team.folder, where={"sex": "Male"})


def test_the_classifier_finds_cases_that_the_search_misses(team):
    sheet = team.write_sheet(words=("texted",))
    with pytest.raises(NoAnswerError, match="needs 5 narratives coded present"):
        pick(team, sheet, search.CLASSIFIER, 10)
    first = pick(team, sheet, search.SEARCH, 30)
    team.code_at_once(first)
    second = pick(team, sheet, search.CLASSIFIER, 200)
    assert set(first.records).isdisjoint(second.records)
    hits = search.find_hits(team.study, sheet).mentioned
    beyond = [record for record in second.records if not hits[team.log.rows[record]]]
    assert len(beyond) > 50
    assert team.truth[beyond].mean() > 0.8
    with pytest.raises(NoAnswerError, match="far more cases than the records do"):
        search.accuracy(team.study, code=sheet.key)


def test_precision_and_recall_hold_at_the_real_base_rate(team, tmp_path):
    sheet, rng = team.write_sheet(), np.random.default_rng(0)
    outside = pd.Series(
        np.where(rng.random(len(team.truth)) < np.where(team.truth, 0.7, 0.1), 0.9, 0.0), team.truth.index
    )
    outside.rename("model").iloc[::-1].to_csv(tmp_path / "scores.csv")
    assert add_scores(team.log, tmp_path / "scores.csv", column="model", author="") == len(outside)
    team.code_at_once(draw(team, sheet, size=800))
    table = search.accuracy(team.study, code=sheet.key).table.drop_duplicates("ranking").set_index("ranking")
    flags = {
        "the search": search.find_hits(team.study, sheet).mentioned,
        "the outside score “model”": (outside > 0.5).to_numpy() & team.log.narratives.has_narrative,
    }
    for ranking, flagged in flags.items():
        row = table.loc[ranking]
        assert agrees(row, team.truth[flagged].mean(), "precision")
        assert agrees(row, flagged[team.truth].mean(), "recall")
    assert table.at["the classifier", "recall"] > table.at["the search", "recall"]


def test_the_classifier_is_never_judged_on_what_it_saw(team):
    sheet = team.write_sheet()
    team.truth[:] = np.random.default_rng(0).random(len(team.truth)) < 0.4
    team.code_at_once(batches.random_batch(team.log, (sheet.key,), size=400, team=ONE))
    assert search.accuracy(team.study, code=sheet.key).table.at[0, "precision"] < 0.52


def test_records_without_an_outside_score_are_sampled_too(team, tmp_path):
    sheet, file = team.write_sheet(), tmp_path / "scores.csv"
    (team.truth.head(2_000) * 40.0 - 3).rename("logit").to_csv(file)
    add_scores(team.log, file, column="logit", author="")
    team.code_at_once(draw(team, sheet, "scores/logit"))
    row = undertold.count(team.folder).table.iloc[0]
    assert agrees(row, team.truth.sum())

    file.write_text("PersonID,logit\n1,0.5\n2,0.7\n")
    with pytest.raises(InputError, match="No id in"):
        add_scores(team.log, file, column="logit", author="")
    shutil.rmtree(team.folder / "coding")
    with pytest.raises(StudyError, match="missing or damaged"):
        undertold.count(team.folder)


def test_groups_are_compared_on_random_batches_alone(team):
    from scipy.stats import chi2_contingency

    from analysis.views.wording import p_value

    sheet = team.write_sheet()
    batch = batches.random_batch(team.log, (sheet.key,), size=900, team=ONE)
    team.code_at_once(batch)
    team.code_at_once(pick(team, sheet, search.SEARCH, 50))
    read = team.table.assign(case=team.truth.to_numpy())[team.truth.index.isin(batch.records)]
    result = code_prevalence(team.study, code=sheet.key, by="sex")
    assert result.table.set_index("group")["share"].to_dict() == read.groupby("Sex")["case"].mean().to_dict()
    assert p_value(chi2_contingency(pd.crosstab(read["Sex"], read["case"]), correction=False).pvalue) in result.finding
    assert list(go.Figure(undertold.figure(result).to_dict()).data[0].x) == result.table["share"].tolist()


def test_the_demo_has_a_finished_example_marked_as_simulated(demo_study):
    log, deaths = open_log(demo_study), generate_deaths()
    revision = log.revision
    add_demo_coding(demo_study, seed=0)
    assert log.refresh().revision == revision > 0

    result = undertold.count(demo_study, code="Texts or social media", by="year", periods=4)
    row, figure = result.table.iloc[0], go.Figure(undertold.figure(result).to_dict())
    assert agrees(row, deaths.mentions["messages"].sum())
    assert result.finding.startswith("In this simulated example")
    assert "; it rose from" in result.finding
    assert list(figure.data[0].x) == result.table["share"].tolist()
    assert list(figure.data[1].x) == result.table["keyword_share"].tolist()
    assert "Simulated coders" in figure.layout.title.text
    assert "Simulated coders" in undertold.to_csv(undertold.agreement(demo_study))
    assert undertold.agreement(demo_study, each_coder=True).table.at[0, "coder"] == "Simulated coder 6"
