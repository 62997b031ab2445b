"""From a file or a study to findings, through the command line and Python."""

import json
import re
from itertools import combinations

import pandas as pd
import plotly.graph_objects as go
import pytest

import undertold
from analysis.demo.speech import generate_speech
from analysis.disclosure.policy import Policy
from analysis.errors import NoAnswerError
from analysis.views.speech import runs
from analysis.views.speech.results import results

COLUMNS = {"text": "text", "speaker": "speaker", "label": "group", "positive": "case"}
OPTIONS = [f"--{name}={value}" for name, value in COLUMNS.items()]


@pytest.fixture(scope="module")
def example():
    return results(runs.example(), Policy())


def test_the_planted_density_is_found_and_the_shuffle_takes_it_away(example):
    d = example.markers.table.set_index("measure")
    assert d["high"]["density"] < -0.5
    assert d["high"]["density_less_shuffled"] < 0
    assert d["p"]["sentence_length"] > 0.05
    assert "experimental" in example.markers.notes[0]


def test_the_planted_words_are_found_and_carry_over_to_the_holdout(example):
    words, auc = example.content.table, example.holdout.table.set_index("model")
    assert words["word"][words["chosen"]].isin(generate_speech(speakers=1).planted).mean() > 0.8
    assert (example.model.table["p"] < 0.05).all()
    assert auc["low"]["both"] > 0.7
    assert auc["low"]["length"] < 0.5


def test_groups_that_are_alike_give_no_finding(small):
    alike = generate_speech(sentences=5, effect=0).table
    found = undertold.speech(alike, vectors=small.vectors, **COLUMNS)
    assert (found.model.table["p"] > 0.05).all()
    assert (found.holdout.table["low"] < 0.5).all()


def test_figures_plot_measures_and_words_that_can_be_read(example):
    figures = {
        name: go.Figure(undertold.figure(getattr(example, name)).to_dict())
        for name in ("markers", "content", "model", "holdout")
    }
    assert all("Synthetic" in figure.layout.title.text for figure in figures.values())
    for name, column in {"markers": "d", "model": "odds_ratio", "holdout": "auc"}.items():
        assert sorted(x for trace in figures[name].data for x in trace.x) == sorted(
            getattr(example, name).table[column]
        )
    labels = [label for trace in figures["content"].data if trace.text for label in zip(trace.x, trace.y, strict=True)]
    assert len(labels) == 50
    assert all(abs(a[0] - b[0]) > 25 or abs(a[1] - b[1]) > 16 for a, b in combinations(labels, 2))


def test_a_tighter_policy_applies_to_what_is_already_stored():
    run = runs.example()
    stored, shown = run.tables["content"], results(run, Policy(min_word_records=30)).content.table
    assert 0 < len(shown) < len(stored)
    assert set(shown["word"]) == set(stored["word"][stored["speakers"] >= 30])
    with pytest.raises(NoAnswerError, match="fewer than 70 speakers"):
        results(run, Policy(min_count=70))


def test_a_run_is_stored_without_speakers_or_rare_words_and_read_back(cli, small, own_study, tmp_path):
    table = small.table.copy()
    # Only nine people say this word, all of them cases, and they say it constantly.
    few = table["speaker"].isin(table["speaker"][table["group"] == "case"].unique()[:9])
    table["text"] = table["text"].str.replace("(?i)whisper", "hum", regex=True).mask(few, "Whisper, whisper.")
    table.to_csv(file := tmp_path / "talk.csv", index=False)
    made = cli("speech", file, *OPTIONS, "--vectors", small.vectors, "--study", own_study, "--format=json")
    assert made.returncode == 0, made.stderr
    [stored] = (own_study / "speech").iterdir()
    assert not re.search(r"whisper|S\d", stored.read_text())
    assert stored.stat().st_mode & 0o077 == 0
    assert cli("speech", own_study, "--run=latest", "--format=json").stdout == made.stdout
    holdout = json.loads(cli("speech", own_study, "--run", stored.stem, "--show=holdout", "--format=json").stdout)
    assert [row["sensitivity"] for row in holdout] == [None] * 4
    stored.write_text("{")
    assert "can't be read" in cli("speech", own_study, "--run=latest").stderr


def test_a_studys_column(own_study):
    found = undertold.speech(own_study, label="manner", positive="homicide", speakers=300, sentences=300)
    assert re.search(r"in 1[2-5]\d speakers with manner of death “Homicide”", found.markers.finding)
    assert found.markers.source.synthetic
    assert found.holdout.table.set_index("model")["auc"]["content"] > 0.6
    assert undertold.speech(own_study, run=found.run).content.table.equals(found.content.table)


def test_a_speaker_left_unnamed_is_still_never_on_both_sides(small):
    named, found = (
        undertold.speech(small.file, vectors=small.vectors, **COLUMNS | {"speaker": speaker})
        for speaker in ("speaker", None)
    )
    pd.testing.assert_frame_equal(found.holdout.table, named.holdout.table)
    assert "Rows with the same speaker are one speaker's" in found.markers.notes[1]


def test_ratings_filters_and_copies(small):
    table = small.table[:150].assign(role="client")
    said = table["text"].str.lower().str.findall(r"\w{3,}")
    table["variety"] = [len(set(words)) / len(words) for words in said]
    long = pd.DataFrame({"text": ["dog cat " * 8] * 2, "role": "client", "variety": 0.1})
    rows = pd.concat([table, table.assign(role="interviewer"), long, long.assign(text=None)])
    found = undertold.speech(rows, text="text", rating="variety", where={"role": "Client"}, vectors=small.vectors)
    assert found.markers.table["rho"][0] > 0.5
    assert "Across 151 speakers" in found.markers.finding
    assert "fewer than 10 rows with no text" in found.markers.notes[-1]
    assert "a copy of another's" in found.markers.notes[-1]
    assert found.content is None


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.assign(group="case"), OPTIONS, "only one class"),
        (lambda t: t.assign(group=t["speaker"]), OPTIONS[:3], "not binary"),
        (lambda t: t[:120], OPTIONS, "too few speakers"),
        (lambda t: t.assign(text=None), OPTIONS, "Every text is empty"),
        (lambda t: t.assign(text="Um, yeah " + t["speaker"]), OPTIONS, "no content words"),
        (lambda t: t.assign(text="Perro negro " + t["speaker"]), OPTIONS, "know only 0%"),
        (lambda t: t.assign(text="Dog."), OPTIONS, "latent content needs 20"),
        (lambda t: t.assign(text="My dog and my cat."), OPTIONS, "the same text as another"),
        (lambda t: t.assign(speaker=t.index % 30), OPTIONS, "rows in both groups"),
        (lambda t: t, OPTIONS[:2], "either a column of groups"),
        (lambda t: t, [*OPTIONS, "--where=group=nobody"], "No row has group = nobody"),
        (lambda t: t, [*OPTIONS, "--holdout=30"], "from 0.1 to 0.5"),
        (lambda t: t, ["--text=text", "--rating=group"], "not numbers"),
    ],
)
def test_bad_input_names_its_cause(cli, small, tmp_path, change, options, message):
    change(small.table).to_csv(tmp_path / "talk.csv", index=False)
    done = cli("speech", tmp_path / "talk.csv", "--vectors", small.vectors, *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_reference_corpus_is_named_or_refused(cli, small, tmp_path):
    arguments = ["speech", small.file, *OPTIONS, "--vectors", small.vectors, "--reference", tmp_path / "web.csv"]
    small.table[["text"]][:20].to_csv(tmp_path / "web.csv", index=False)
    assert "reference corpus has 20 usable sentences" in cli(*arguments).stderr
    found = undertold.speech(small.file, vectors=small.vectors, reference=small.file, sentences=200, **COLUMNS)
    assert "the reference corpus, talk.csv" in found.content.method
