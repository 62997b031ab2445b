import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import undertold
from analysis.errors import NoAnswerError
from analysis.reports.tables import readable
from analysis.study import labels
from analysis.study.draft import new_build
from analysis.study.files import save_arrays
from analysis.study.narratives import Narratives
from analysis.topics.concepts import Concept
from analysis.views import passages
from analysis.views.atlas import topic_profile
from analysis.views.concepts import suggestions
from analysis.views.export import plain_rows
from tests import made_up


@pytest.fixture
def rows(records):
    """The records that have a narrative, with what the tests count."""
    kept = records.drop(index=range(10, 25)).replace({"sex": {"": "Unknown"}})
    words = kept["text"].str.split().str.len()
    edges = np.unique(np.quantile(words, np.arange(1, 10) / 10, method="lower"))
    return kept.assign(
        y=kept["text"].str.contains(r"\b(?:river|tramadol)\b").astype(int), band=np.searchsorted(edges, words)
    )


def topic_about(study, word):
    return (
        1
        + min(
            (words.index(word), place) for place, words in enumerate(study.part(Narratives).top_words) if word in words
        )[1]
    )


def test_prevalence_matches_pandas_and_repeated_filters_mean_or(cli, study, rows):
    filters = ["--where", "site=north", "--where", "Site=South", "--where", "year=2019"]
    result = cli("prevalence", study.folder, "--by", "sex", "--words", "RIVER, tramadol", *filters, "--format", "json")
    expected = rows.query("site != 'East' and year == 2019").groupby("sex")["y"].agg(["size", "sum"])
    male, female, unknown = json.loads(result.stdout)
    for row in (male, female):
        assert [row["records"], row["mentions"]] == expected.loc[row["group"]].tolist()
        assert row["low"] < row["share"] == row["mentions"] / row["records"] < row["high"]
    assert (unknown["group"], unknown["status"], unknown["mentions"], unknown["share"]) == (
        "Unknown",
        "withheld",
        None,
        None,
    )


def test_regression_matches_statsmodels_with_deciles_of_length(cli, study, rows):
    result = cli(
        "regress", study.folder, "--words", "river,tramadol", "--on", "sex=female", "--on", "site", "--format", "csv"
    )
    table = {row["level"]: row for row in csv.DictReader(io.StringIO(result.stdout))}
    model = smf.logit("y ~ sex + site + C(band)", rows).fit(disp=0)
    assert float(table["Male"]["odds_ratio"]) == pytest.approx(np.exp(model.params["sex[T.Male]"]), rel=1e-5)
    assert float(table["Male"]["p"]) == pytest.approx(model.pvalues["sex[T.Male]"], rel=1e-4)
    assert [int(table["Male"][name]) for name in ("records", "events")] == rows.query("sex == 'Male'")["y"].agg(
        ["size", "sum"]
    ).tolist()
    assert "15 deaths with no narrative" in result.stderr


def test_unknown_is_a_level_or_a_counted_exclusion(study, rows):
    assert "Unknown" in undertold.regress(study, words="river", on="sex").table["level"].tolist()
    known = undertold.regress(study, words="river", on="sex", exclude_unknown=True)
    assert known.table["level"].tolist() == ["Male", "Female"]
    assert f"Left out: {(rows['sex'] == 'Unknown').sum()} deaths with an unknown value." in known.notes


def test_too_few_collinearity_and_separation_are_explained(build, records):
    table = records.assign(copy=records["site"] + " office", a=np.arange(1500) % 2, b=np.arange(1500) // 2 % 2)
    # With a and b both on, every record has the word; with both off, none has.
    table["text"] += np.where(table["a"] + table["b"] + np.arange(1500) // 4 % 2 >= 2, " marker", "")
    study = build(table)
    questions = {
        "a level needs 10": {"words": "river", "on": "manner"},
        "another reference": {"words": "river", "on": {"manner": "Undetermined"}},
        "(collinearity)": {"words": "river", "on": ["site", "copy", "sex"]},
        "(separation)": {"words": "marker", "on": ["a", "b", "sex"]},
    }
    for explanation, question in questions.items():
        result = undertold.regress(study, **question)
        assert any(explanation in note for note in result.notes)
        assert not (result.table["high"] > 10).any()
    assert result.table.set_index("level").loc["Female", "status"] == "shown"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["prevalence", "--by", "colour"], "These can: manner, sex"),
        (["prevalence", "--by", "sex", "--where", "sex=Other"], "Male, Female, Unknown"),
        (
            ["prevalence", "--by", "sex", "--where", "site=East", "--where", "year=2015"],
            "No deaths with a narrative match",
        ),
        (["prevalence", "--by", "sex", "--where", "sex"], "COL=VALUE"),
        (["prevalence", "--by", "sex", "--topic", "9"], "1 to 8"),
        (["prevalence", "--by", "sex", "--topic", "0"], "1 to 8"),
        (["prevalence", "--by", "sex", "--words", ","], "words"),
        (["prevalence", "--by", "sex", "--concept", "none"], "sedatives"),
        (["regress", "--on", "sex"], "exactly one subject"),
        (["regress", "--on", "sex", "--topic", "1", "--where", "sex=Male"], "varies"),
        (["regress", "--topic", "1"], "--on"),
        (["trend", "--topic", "1", "--where", "year=2016"], "two years"),
        (["weights", "--out", "no/such/w.parquet"], "no folder"),
    ],
)
def test_a_bad_question_exits_2_and_names_the_cause(cli, built_once, records, tmp_path, arguments, message):
    records.to_csv(tmp_path / "r.csv", index=False)
    study = built_once(
        "small", lambda folder: undertold.build(folder, records=tmp_path / "r.csv", topics=8, quick=True)
    )
    result = cli(arguments[0], study.folder, *arguments[1:])
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_an_unforeseen_error_never_quotes_a_record(cli, study, monkeypatch):
    monkeypatch.setattr(Narratives, "select", lambda *_: float(made_up.RARE_NAME))
    result = cli("prevalence", study.folder, "--by", "sex")
    assert result.returncode == 1
    assert "ValueError" in result.stderr
    assert made_up.RARE_NAME not in result.stderr


def test_the_heatmap_draws_its_table(study):
    result = undertold.heatmap(study, by="sex", measure="share", adjust_length=False, rows="all")
    cells = undertold.figure(result).data[1]
    assert np.array(cells.z, float).ravel() == pytest.approx(result.table["share"].to_numpy(), nan_ok=True)
    assert [cell[0] for row in cells.customdata for cell in row] == result.table["topic"].tolist()
    assert len(result.details["row_tree"].places) == result.table["topic"].nunique() - 1
    assert "female decedents" in result.finding
    assert undertold.heatmap(study, by="year").details["groups"] == [str(year) for year in range(2015, 2021)]
    assert str(topic_about(study, "river")) in undertold.heatmap(study, search="RIV").table["topic"].tolist()
    with pytest.raises(NoAnswerError):
        undertold.heatmap(study, search="iver")


def test_every_topic_at_once_equals_each_alone(study):
    table = undertold.differences(study, on=["sex", "site"]).table.set_index("topic")
    for topic in (1, 5):
        alone = undertold.regress(study, topic=topic, on=["sex", "site"]).table.set_index("level").loc["Female"]
        assert table.loc[str(topic), ["odds_ratio", "p", "points"]].tolist() == pytest.approx(
            alone[["odds_ratio", "p", "points"]].tolist()
        )
    assert table.loc[[str(topic_about(study, "tramadol")), "sedatives"], "differs"].all()


def test_a_difference_made_by_a_missing_report_is_shown_to_be_paperwork(build, records):
    rng = np.random.default_rng(5)
    has_second = rng.random(1500) < np.where(records["sex"] == "Female", 0.2, 0.8)
    second = np.where(has_second, np.where(rng.random(1500) < 0.5, "a marker here", "a plain report"), "")
    study = build(records.assign(second=second), text=["text", "second"])
    result = undertold.paperwork(study, words="marker", on="sex")
    steps = result.table.set_index("step")
    assert steps.index.tolist() == ["Raw", "+ narrative length", "+ missing narratives", "+ site"]
    assert steps.loc["Raw", "high"] < 0.3
    assert steps.loc["+ missing narratives", "low"] < 1 < steps.loc["+ missing narratives", "high"]
    assert "no longer clear" in result.finding


def test_trends_count_by_year_warn_of_new_sites_and_find_the_riser(study, rows):
    result = undertold.trend(study, words="river,tramadol", split="sex", where={"sex": ["Male", "Female"]})
    expected = rows.groupby(["sex", rows["year"].astype(str)])["y"].sum()
    assert [expected[row.group, row.year] for row in result.table.itertuples()] == result.table["mentions"].tolist()
    assert "1 of 3 sites did not report in every year (East)" in result.details["warning"]
    constant = undertold.trend(study, words="eviction", constant_sites=True)
    assert constant.table["records"].sum() == (rows["site"] != "East").sum()
    assert (constant.details["warning"], "rose from" in constant.finding) == ("", True)
    assert set(undertold.movers(study).table.loc[0, "words"].split(", ")[:3]) <= set(made_up.THEMES["money"].split())


def test_stray_and_empty_years_do_not_hide_a_trend(build, records):
    study = build(records.assign(year=[2001, 2005, 2009, *records["year"][3:]]))
    result = undertold.trend(study, words="eviction", constant_sites=True)
    assert result.table["year"].tolist() == [str(year) for year in range(2015, 2021)]
    assert "rose from" in result.finding
    assert " in 2018 " in undertold.trend(study, words="eviction", where={"site": "East"}).finding
    with pytest.raises(NoAnswerError, match="enough records"):
        undertold.differences(study, on="sex", where={"manner": "Undetermined"})


def test_a_word_from_one_site_is_flagged(build, records):
    east = records["text"].str.replace("landlord", "eastville")
    study = build(records.assign(text=east.where(records["site"] == "East", records["text"])))
    assert topic_profile(study, topic=topic_about(study, "eastville")).details["standing"][-1].endswith(": eastville.")


def test_edits_can_be_undone_one_by_one_and_labels_are_offered_after_a_refit(study, build, records):
    river = topic_about(study, "river")
    for aspect, value in [
        ("label", "Water"),
        ("note", "First"),
        ("hidden", True),
        ("label", "Wrong"),
        ("note", "Second"),
    ]:
        labels.edit_topic(study, river, aspect, value)
    assert str(river) not in undertold.heatmap(study, rows="all").table["topic"].tolist()
    assert undertold.topics(study).table.query("topic == @river")["hidden"].all()
    for edit in labels.edits_of(study, river)[2:4]:
        labels.undo(study, edit)
    assert [edit.value for edit in labels.edits_of(study, river)] == ["Water", "First", "Second"]
    assert "Water" in undertold.heatmap(study).table["label"].tolist()

    undertold.define(study, "Drowning risk", topics=[river])
    refit = build(records[::-1][:1300], topics=7, seed=1)
    assert "Water" not in labels.topic_labels(refit)
    ((offered, edit),) = labels.offered_labels(refit).items()
    assert (edit.value, "river" in refit.part(Narratives).top_words[offered - 1][:10]) == ("Water", True)
    by_concept, by_topic = (
        undertold.prevalence(refit, by="site", **one).table
        for one in ({"concept": "drowning-risk"}, {"topic": offered})
    )
    pd.testing.assert_series_equal(by_concept["mentions"], by_topic["mentions"])


def test_the_sedative_concept_says_when_it_falls_back_on_words(build, records, study):
    assert (
        f"topic {topic_about(study, 'tramadol')} " in undertold.regress(study, concept="sedatives", on="sex").notes[0]
    )
    masked = build(records, mask=made_up.THEMES["pills"].split())
    assert "falls back on the words" in undertold.regress(masked, concept="sedatives", on="sex").notes[0]


def test_suggestions_are_neighbours_and_never_rare_words(study):
    found = suggestions(study, concept=Concept("Water", ("river", "boat", "lakes", made_up.RARE_NAME + "s")))
    assert set(found.neighbours[:6]) <= set(made_up.THEMES["water"].split())
    assert found.spellings == ("lake",)
    assert topic_about(study, "river") in found.topics


@pytest.mark.parametrize("embedding", ["pmi", pytest.param("word2vec", marks=pytest.mark.gensim)])
def test_passages_mark_the_span_and_a_sequence_is_the_whole_narrative(build, records, embedding):
    study = build(records, embedding=embedding)
    river = topic_about(study, "river")
    found = passages.passages(study, topic=river, where=(("sex", "Female"),))
    assert [passage.rank for passage in found] == list(range(1, 9))
    for passage in found:
        marked = passage.text[slice(*passage.span)].replace(".", "").split()
        assert np.isin(marked, made_up.THEMES["water"].split()).mean() > 0.5
        assert records.loc[passage.record, ["id", "sex"]].tolist() == [
            passages.record_id(study, passage.record),
            "Female",
        ]
        stretches = passages.topic_sequence(study, passage.record)["text"]
        assert "".join(stretch.text for stretch in stretches) == records.loc[passage.record, "text"]
        assert river in [stretch.topic for stretch in stretches]
    assert passages.count_passages(study, topic=river) >= (undertold.weights(study).table[f"topic_{river}"] > 0).sum()


def test_a_sweep_measures_each_size_and_leaves_the_model(study):
    table = undertold.sweep(study, topics=[8, 3, 6]).table.set_index("topics")
    facts = study.build.stages["atoms"].facts
    assert table.loc[8, ["coherence", "coverage"]].tolist() == pytest.approx(
        [facts["coherence"], facts["coverage"]], abs=1e-5
    )
    assert table["coverage"].is_monotonic_increasing
    assert table.loc[6, "stability"] > 0.9
    assert undertold.open_study(study.folder).build.id == study.build.id


def test_the_overview_gives_the_years_that_the_filtered_records_have(study):
    years = (undertold.ask(study, "contents", where=[["site", site]]).details["summary"] for site in ("North", "East"))
    assert [summary["Years"] for summary in years] == ["2015–2020", "2018–2020"]


def test_the_atlas_says_what_its_figures_are_and_refuses_a_group_that_is_filtered_out(study):
    with new_build(study.folder) as draft:
        draft.stage("atlas", "", lambda out: save_arrays(out, places=np.eye(8, 2), stability=np.ones(8)))
    result = undertold.ask(study.folder, "atlas", by="sex", level="Female")
    assert result.finding.endswith("overall, adjusted for length.")
    columns = readable(list(result.table), plain_rows(result.table), titles={})
    assert all(column.cells[0].endswith("%") for column in columns if column.heading == "Interval")
    with pytest.raises(NoAnswerError, match="filter"):
        undertold.ask(study.folder, "atlas", by="sex", level="Female", where=[["sex", "Male"]])
