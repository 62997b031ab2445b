import json
import re
import stat

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

import undertold
from analysis.api.validation import runs
from analysis.errors import InputError
from analysis.study.runs import held_out, read_run
from analysis.views.validation.results import RESULTS


def rows_of(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_command_gives_a_row_for_each_set(cli, saved, interviews):
    files = saved(interviews[:200]), saved(interviews[200:].replace({"label": {"Yes": 1, "No": 0}}), "second.csv")
    done = cli("validate", files[0], "--text", "text", "--label", "label", "--external", files[1], "--format", "json")
    internal, external = rows_of(done)
    assert [internal["validation"], external["validation"], external["model"]] == ["internal", "external", "tfidf"]
    assert [internal["n"], external["n"]] == [200, len(interviews) - 200]
    assert 0.5 < internal["auc"] < internal["high"]
    assert "Texts with the same subject stay in one fold" in done.stderr


@pytest.mark.parametrize(("model", "scheme"), [("ngram-svm", "site"), ("multitask", "kfold"), ("tfidf", "subject")])
def test_each_model_and_scheme_runs_with_no_further_option(cli, saved, interviews, model, scheme):
    options = ["--model", model, "--scheme", scheme, "--no-tune", "--format", "json"]
    (row,) = rows_of(cli("validate", saved(interviews[:120]), "--text", "text", "--label", "label", *options))
    assert (row["model"], row["n"]) == (model, 120)
    assert 0 < row["brier"] < 0.3


def test_a_file_as_people_save_it_gives_the_same_result(saved, interviews, tmp_path):
    clean = undertold.validate(saved(interviews), text="text", label="label")
    untidy = interviews.assign(label=interviews["label"].map({"Yes": " TRUE", "No": "false"})).rename(columns=str.upper)
    empty = pd.DataFrame({"TEXT": [" ", "No report available", "Words"], "LABEL": ["TRUE", "false", "unknown"]})
    pd.concat([untidy, empty]).to_csv(tmp_path / "excel.csv", sep=";", decimal=",", index=False, encoding="utf-16")
    result = undertold.validate(tmp_path / "excel.csv", text="text", label="label")
    pd.testing.assert_frame_equal(result.table, clean.table)
    assert "fewer than 10 rows with no text; fewer than 10 rows with no label" in result.notes[1]


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda table: table.assign(label=1), [], "only one class"),
        (lambda table: table.assign(label=table.index < 4), [], "too few cases"),
        (lambda table: table.assign(site="A"), ["--scheme", "site"], "single site"),
        (lambda table: table.drop(columns="site"), ["--scheme", "site"], "--site COL"),
        (lambda table: table.assign(site=table["label"]), ["--scheme", "site"], "too few cases or non-cases remain"),
        (lambda table: table.assign(label=table["text"]), [], "not binary"),
        (lambda table: table.assign(label=table.index % 3 - 1), [], "not binary"),
        (lambda table: table.assign(text=" . "), [], "Every text is empty"),
        (lambda table: table.assign(text=table["text"][0]), [], "copies of one text count once"),
        (lambda table: table.assign(label=table.index % 2), ["--pool"], "different labels"),
        (lambda table: table, ["--external", "{}"], "same texts are in the training and external sets"),
        (lambda table: table, ["--later", "year=2030"], "No row is from 2030"),
        (lambda table: table, ["--holdout", "label=Yes"], "only one class"),
        (lambda table: table, ["--model", "multitask", "--tier", "label"], "is the label"),
        (lambda table: table, ["--model", "multitask", "--tier", "site"], "can't be in a tier"),
        (lambda table: table, ["--prevalence", "5"], "between 0 and 1"),
        (lambda table: table, ["--model", "encoder", "--encoder", "nobody/nothing"], "--download|models. extra"),
    ],
)
def test_bad_input_names_its_cause_and_quotes_no_text(cli, saved, interviews, change, options, cause):
    file = saved(change(interviews))
    done = cli("validate", file, "--text", "text", "--label", "label", *(one.format(file) for one in options))
    assert (done.returncode, done.stdout) == (2, "")
    assert re.search(cause, done.stderr)
    assert "thinking about" not in done.stderr


@pytest.fixture
def stored(study, saved, interviews):
    """A run in which one person repeats a name, a masked word marks the cases, and one site is tiny."""
    table = interviews.copy()
    table.loc[table["label"] == "Yes", "text"] += " Hollowmere lantern 1987."
    chatty = pd.concat([table[table["label"] == "Yes"][:1]] * 15, ignore_index=True).assign(year=2022, site="Tinytown")
    chatty["text"] = [f"Zebulon Quarles, visit {number}" for number in range(15)]
    settings = study.folder / "study.toml"
    settings.write_text(settings.read_text().replace("mask = []", 'mask = ["Hollowmere"]'))
    file = saved(pd.concat([table, chatty]))
    result = undertold.validate(file, text="text", label="label", later=("year", 2024), save=study.folder)
    return undertold.open_study(study.folder), result


def test_a_stored_run_gives_the_same_results_and_holds_no_text(stored):
    study, result = stored
    (path,) = (study.folder / "runs").iterdir()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    pd.testing.assert_frame_equal(runs(study, path.stem).table, result.table)
    assert runs(study).table["run"].tolist() == [path.stem] * 2
    run = read_run(study, path.stem)
    everything = (json.dumps(run.facts) + run.items.to_csv()).lower()
    assert not [word for word in ("zebulon", "hollowmere", "tinytown", "s0000", '"1987') if word in everything]
    assert result.details["show"]("features").table["term"][0] == "lantern"
    for scores, row in zip(held_out(study), result.table.itertuples(), strict=True):
        assert row.auc == pytest.approx(roc_auc_score(scores.labels, scores.scores))
        assert row.brier == pytest.approx(brier_score_loss(scores.labels, scores.scores))


def test_a_damaged_run_is_named_and_hides_no_other(stored):
    study, _ = stored
    (study.folder / "runs" / "broken.parquet").write_bytes(b"PAR1")
    assert len(runs(study).table) == 2
    with pytest.raises(undertold.UndertoldError, match=r"broken\.parquet can't be read"):
        runs(study, "broken")
    with pytest.raises(InputError, match="no run named"):
        runs(study, "../CURRENT")


@pytest.mark.parametrize("least", [10, 25])
def test_no_result_shows_a_small_count_or_an_item(study, saved, interviews, least):
    run = undertold.validate(saved(interviews), label="label", later=("year", 2024), save=study).details["run"]
    settings = study.folder / "study.toml"
    settings.write_text(settings.read_text().replace("min_count = 10", f"min_count = {least}"))
    for name in RESULTS:
        result = runs(study.folder, run, show=name)
        counts = result.table.select_dtypes("integer").drop(columns="rank", errors="ignore").astype(float)
        assert not ((counts > 0) & (counts < least)).any().any()
        assert result.finding
        if "figure" in result.details:
            assert go.Figure(undertold.figure(result).to_dict()).data
    cases = runs(study.folder, run).table["cases"][1]
    curve = runs(study.folder, run, show="roc").table.query("validation == 'external'")
    found = set((curve["sensitivity"] * cases).round(6))
    assert {count for count in found if 0 < count < least or 0 < cases - count < least} <= {
        least / 2,
        cases - least / 2,
    }
    groups = runs(study.folder, run, show="subgroups", validation="internal").table
    gaps = groups[["cases", "missed", "false_alarms"]].isna().groupby(groups["column"]).sum()
    assert (gaps != 1).all().all()


def test_a_small_external_set_keeps_its_auc_but_not_its_counts(saved, interviews):
    few = interviews[200:].drop_duplicates("subject").groupby("label").head(6)
    result = undertold.validate(saved(interviews[:200]), label="label", external=saved(few, "few.csv"))
    assert result.table["auc"].notna().all()
    assert result.table.loc[1, ["cases", "no_model_brier"]].isna().all()
    assert set(result.details["show"]("roc").table["validation"]) == {"internal"}
    assert (
        result.details["show"]("thresholds")
        .table.drop(columns=["validation", "threshold", "status"])
        .isna()
        .all()
        .all()
    )
    assert "number of cases is withheld" in " ".join(result.details["show"]("tripod").table["text"])


def test_prevalence_moves_predictive_values_by_bayes_rule(saved, interviews):
    show = undertold.validate(saved(interviews), label="label").details["show"]
    result = show("thresholds", prevalence=0.01, threshold=0.47)
    row = result.table.set_index("threshold").loc[0.47]
    found, alarms = 0.01 * row["sensitivity"], 0.99 * (1 - row["specificity"])
    assert row["ppv"] == pytest.approx(found / (found + alarms))
    drawn = undertold.figure(result).data[2]
    assert drawn["y"][list(drawn["x"]).index(0.47)] == row["ppv"]
    curve, table = (
        show(name).table.round({"threshold": 9}).set_index("threshold") for name in ("benefit", "thresholds")
    )
    assert curve.loc[0.45, "model"] == pytest.approx(table.loc[0.45, "net_benefit"])


def test_length_alone_is_caught(saved, interviews):
    padded = interviews["text"] + np.where(interviews["label"] == "Yes", " " + interviews["text"], "")
    assert undertold.validate(saved(interviews.assign(text=padded)), label="label").table["length_auc"][0] > 0.95


def test_drift_finds_the_planted_words_and_the_report_keeps_text_as_text(saved, interviews, tmp_path):
    file = saved(interviews.rename(columns={"label": "<b>label"}))
    drift = undertold.validate(file, label="<b>label", later=("year", 2024), show="drift", report=tmp_path / "r.html")
    assert set(drift.table["term"][:4]) == {"flood", "sandbags", "evacuation", "shelter"}
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;label = Yes" in page
    assert "External performance" in page


def test_a_studys_column_can_be_the_label(demo_study):
    result = undertold.validate(demo_study, label="manner", positive="homicide", sample=600)
    assert result.table["auc"][0] > 0.8
    assert result.source.synthetic
    assert "manner = Homicide" in result.notes[0]
