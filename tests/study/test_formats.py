"""A study that a release stored opens, whole, in every later one.

Each archive in `formats/` was written by the release that introduced its format, with the answers that it then gave.
Never remake one: a change that breaks it needs a migration.
"""

import json
import shutil
from pathlib import Path

import pytest

import undertold
from analysis.study.labels import edits_of
from analysis.study.scenes import saved_scenes
from analysis.study.settings import FORMAT
from analysis.views.passages import passages

FORMATS = Path(__file__).with_name("formats")


def answers(study):
    def column(result, name):
        return result.table[name].dropna().tolist()

    return {
        "labels": column(undertold.topics(study), "label")[::25],
        "edits": [edit.value for edit in edits_of(study, 2)],
        "weights": undertold.weights(study).table.iloc[:, 1:].sum().astype(float).tolist(),
        "mentions": column(undertold.prevalence(study, by="sex"), "mentions"),
        "concept": column(undertold.prevalence(study, by="sex", concept="job-loss"), "mentions"),
        "passage": [passage.text for passage in passages(study, topic=2)[:1]],
        "statement": ["Kept across releases." in undertold.to_csv(undertold.data_statement(study))],
        "lasso": column(undertold.lasso(study), "estimate"),
        "agreement": column(undertold.agreement(study), "value"),
        "confirmed": column(undertold.count(study, code="Texts or social media"), "confirmed"),
        "runs": column(undertold.runs(study), "auc"),
    }


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_study_gives_the_answers_that_it_gave(version, tmp_path):
    shutil.unpack_archive(FORMATS / f"{version}.tar.xz", tmp_path)
    expected, found = (
        json.loads((tmp_path / "answers.json").read_text()),
        answers(undertold.open_study(tmp_path / "study")),
    )
    for name, values in expected.items():
        assert values
        assert found[name] == (pytest.approx(values, rel=1e-5) if isinstance(values[0], float) else values), name


def test_a_stored_published_study_keeps_its_talk_and_proves_its_report(tmp_path):
    shutil.unpack_archive(FORMATS / "1-published.tar.xz", tmp_path)
    published = undertold.open_study(tmp_path / "published")
    assert saved_scenes(published)[0].notes == "Kept across releases."
    checked = undertold.verify(published, tmp_path / "receipts.json")
    assert len(checked.table) == len(saved_scenes(published)) > 5
    assert checked.details["reproduced"]
    assert checked.details["unchanged"]
