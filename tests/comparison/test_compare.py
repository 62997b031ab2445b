"""From files to findings, through the command line and Python."""

import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from sklearn.metrics import roc_auc_score

import undertold
from analysis.demo import systems
from analysis.errors import InputError
from analysis.views.comparison import across, entries, significance

BOTH = {"label": "label", "scores": "Encoder,Keywords", "resamples": 500}


@pytest.fixture(scope="module")
def table():
    return systems.classifier_scores(items=200).round(4)


def saved(folder, name, table, **options):
    table.to_csv(folder / name, index=False, **options)
    return folder / name


def test_every_test_that_applies_is_a_row(cli, table, tmp_path):
    done = cli(
        "compare", saved(tmp_path, "a.csv", table), "--label=label", "--scores=encoder,keywords", "--format=json"
    )
    rows = pd.DataFrame(json.loads(done.stdout))
    assert set(rows["test"]) == {"delong", "mcnemar", "paired_t", "sign", "wilcoxon", "permutation", "bootstrap"}
    assert rows["recommended"].sum() == 1
    assert "Recommended: DeLong's test. With" in done.stderr


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_result(table, tmp_path):
    typed = table.assign(label=table["label"].map({1: " Yes", 0: "NO"}))
    file = saved(tmp_path, "a.csv", typed, sep=";", decimal=",", encoding="utf-8-sig")
    pd.testing.assert_frame_equal(undertold.compare(file, **BOTH).table, undertold.compare(table, **BOTH).table)


def test_files_are_joined_by_id_and_named_after_themselves(table, tmp_path):
    rows = table.reset_index()
    files = [
        saved(tmp_path, "Encoder.csv", rows[["index", "label"]].assign(score=rows["Encoder"])),
        saved(tmp_path, "Keywords.csv", rows[["index", "label"]].assign(score=rows["Keywords"])[::-1]),
    ]
    joined = undertold.compare(files, id="index", label="label", scores="score", resamples=500)
    pd.testing.assert_frame_equal(joined.table, undertold.compare(table, **BOTH).table)
    with pytest.raises(InputError, match="name an id column if their order differs"):
        undertold.compare(files, label="label", scores="score")
    saved(tmp_path, "Keywords.csv", rows[["index"]].assign(score=0.5)[3:])
    with pytest.raises(InputError, match=r"unequal length: 200 rows in Encoder.csv, and 197"):
        undertold.compare(files, label="label", scores="score")
    with pytest.raises(InputError, match="3 ids are in only one"):
        undertold.compare(files, id="index", label="label", scores="score")


def test_named_classes_are_compared_on_accuracy_and_macro_f1():
    truth = np.resize(["fall", "fire", "crash"], 60)
    frame = pd.DataFrame({"y": truth, "a": np.char.upper(truth), "b": np.where(np.arange(60) < 15, "other", truth)})
    assert list(undertold.compare(frame, label="y", scores="a,b", each=True).table["estimate"]) == [1, 0.75]
    assert "macro F1, 1.000 against 0.857" in undertold.compare(frame, label="y", scores="a,b", metric="f1").finding
    fires = undertold.compare(frame, label="y", scores="a,b", positive="Fire", each=True)
    assert list(fires.table["estimate"]) == [1, 55 / 60]


def test_a_system_that_only_calls_is_not_judged_on_auc(table):
    result = undertold.compare(table.assign(Keywords=table["Keywords"] > 0.5), **BOTH)
    assert list(result.table["metric"][result.table["recommended"]]) == ["accuracy"]


def test_blank_outputs_are_left_out_and_counted(table):
    holed = table.astype(str).assign(Encoder=lambda rows: rows["Encoder"].mask(rows.index < 5, "NA"))
    holed.loc[5:6, "label"] = "Unknown"
    result = undertold.compare(holed, **BOTH)
    assert "Left out 7 of 200 items" in result.notes[0]
    pd.testing.assert_frame_equal(result.table, undertold.compare(table[7:], **BOTH).table)


def test_clusters_rule_out_the_tests_of_independent_items(table):
    result = undertold.compare(table.assign(person=table.index // 4), cluster="person", **BOTH)
    assert "mcnemar" not in set(result.table["test"])
    assert "200 items from 50 clusters" in result.finding


def test_stored_runs_are_named_by_their_keys(cli, demo_study):
    first, second, *_ = entries.comparable_runs(demo_study)[0]
    assert first.key in cli("compare", demo_study.folder).stderr
    rows = json.loads(cli("compare", demo_study.folder, f"--runs={first.key},{second.key}", "--format=json").stdout)
    gap = roc_auc_score(first.labels, first.scores) - roc_auc_score(second.labels, second.scores)
    assert [row["difference"] for row in rows if row["recommended"]] == pytest.approx([gap])
    assert rows[0]["synthetic"]


def test_the_finding_owns_up_when_signs_and_means_disagree():
    gaps = np.where(np.arange(21_000) % 10 == 0, 20.0, -1.0)
    result = undertold.compare(pd.DataFrame({"a": gaps, "b": 0.0}), scores="a,b")
    assert "a had the higher mean score" in result.finding
    assert "the lead goes the other way (sign test" in result.finding


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.assign(label=1), [], "only one class"),
        (lambda t: t.assign(label=t.index % 3), [], "not binary"),
        (lambda t: t.assign(label=t.index < 3), [], "too few cases"),
        (lambda t: t.sort_values("label").iloc[[0, 1, -1]], [], "too few items"),
        (lambda t: t.assign(site="one"), ["--by=site"], "needs 2 to 200"),
        (lambda t: t.assign(site="SECRET " + t.index.astype(str)), ["--by=site"], "In data set 1: There are too few"),
        (lambda t: t.assign(site="one"), ["--cluster=site"], "too few clusters"),
        (lambda t: t.assign(Encoder=t["Encoder"].astype(str).mask(t.index == 4, "SECRET")), [], "first in row 5"),
        (lambda t: t.assign(Encoder="SECRET"), [], "is a number, or a class"),
        (lambda t: t.assign(Encoder=None), [], "No row has a label and an output"),
        (lambda t: t.drop(columns="Encoder"), [], "no column 'Encoder'"),
        (lambda t: t.assign(Encoder=t["Encoder"] * 9), ["--metric=f1"], "need classes or a threshold"),
        (lambda t: t, ["--tests=cochran_q"], "doesn't apply"),
        (lambda t: t, ["--positive=7"], "No row has '7'"),
        (lambda t: t, ["--resamples=3"], "100 to 1,000,000"),
        (lambda t: t, ["--runs=a,b"], "belong to a study"),
    ],
)
def test_bad_input_names_its_cause(cli, table, tmp_path, change, options, message):
    done = cli(
        "compare", saved(tmp_path, "a.csv", change(table)), "--label=label", "--scores=Encoder,Keywords", *options
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "secret" not in done.stderr.lower()


def test_counts_across_data_sets_find_the_planted_sites():
    result = across.across(entries.example("sites"))
    assert list(result.table["data_set"][result.table["holds"]]) == ["Site A", "Site B", "Site C"]
    swapped = undertold.compare(systems.scores_by_site(), label="label", scores="Keywords,Encoder", by="site")
    assert swapped.finding == result.finding
    assert result.finding.startswith("Encoder had a higher AUC than Keywords on at least 3 of 6")


def test_leads_in_opposite_directions_are_no_replication():
    gaps = np.random.default_rng(0).normal(np.repeat([2, 2, -1], 30))
    frame = pd.DataFrame({"a": gaps, "b": 0, "set": np.repeat(list("xyz"), 30)})
    table = undertold.compare(frame, scores="a,b", by="set").table
    assert (table["p"] < 0.001).all()
    assert (list(table["holds"]), table["k_fisher"][0]) == ([True, True, False], 2)


def test_answers_may_be_letters_numbers_or_text_and_questions_may_be_nested(tmp_path):
    asked = systems.reading_answers(passages=20)
    letters = asked["Large reader"]
    answers = pd.DataFrame(
        {
            "typed": "(" + letters.str.lower() + ")",
            "from_0": letters.map("ABCD".index),
            "from_1": letters.map(" ABCD".index),
            "text": letters.map(dict(zip("ABCD", asked["options"][0], strict=True))),
            "gaps": letters.mask(asked.index < 40, "Both are wrong"),
        }
    )
    nested = asked.groupby("article", sort=False)[["question", "options", "answer"]].agg(list).reset_index()
    file = tmp_path / "race.jsonl"
    nested.rename(columns={"question": "questions", "answer": "answers"}).to_json(file, orient="records", lines=True)
    right = letters == asked["answer"]
    for questions in (asked, file, saved(tmp_path, "race.csv", asked)):
        result = undertold.compare(answers, questions=questions, scores=list(answers), each=True, resamples=200)
        assert list(result.table["estimate"]) == pytest.approx([right.mean()] * 4 + [right[40:].sum() / 80])
        assert "80 questions from 20 passages" in result.finding
        assert "gaps named no option for 40 questions" in result.notes[0]
    with pytest.raises(InputError, match="could count from 0 or from 1"):
        undertold.compare(answers.assign(from_0=2), questions=asked, scores="from_0")
    with pytest.raises(InputError, match="unequal length"):
        undertold.compare(answers[1:], questions=asked, scores="typed")


@pytest.mark.parametrize("name", entries.EXAMPLES)
def test_figures_draw_the_tables_values(name):
    example = entries.example(name)
    result = (significance.significance if example.data_sets is None else across.across)(example, resamples=200)
    figure = go.Figure(undertold.figure(result).to_dict())
    drawn = {value for trace in figure.data for value in trace.x}
    assert set(result.details.get("pairs", result.table)["difference"]) <= drawn
    assert "Synthetic" in figure.layout.title.text


@pytest.mark.parametrize(("case", "other"), [("Poor", "Good"), ("Good", "Poor"), (2, 1), (1, 2)])
@pytest.mark.parametrize("rarer", [0, 1])
def test_of_two_other_classes_the_one_scored_higher_is_positive_and_named(table, case, other, rarer):
    rows = table.drop(table.index[table["label"] == rarer][30:])
    result = undertold.compare(rows.assign(label=rows["label"].map({1: case, 0: other})), **BOTH)
    pd.testing.assert_frame_equal(result.table, undertold.compare(rows, **BOTH).table)
    assert f"“{case}” is taken as the positive class" in result.notes[0]


def test_a_refusal_is_never_a_right_answer():
    truth = np.resize(["case", "control"], 40)
    frame = pd.DataFrame({"y": truth, "a": truth, "b": np.where(np.arange(40) < 10, "cannot say", truth)})
    assert list(undertold.compare(frame, label="y", scores="a,b", each=True).table["estimate"]) == [1, 0.75]
