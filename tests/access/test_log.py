"""The access log, and which studies are open to anyone."""

import getpass
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest

import undertold
from analysis.errors import StudyError
from analysis.study import runs, speech
from analysis.study.access_log import LOG, note, read_log
from analysis.study.openness import is_public


def test_each_export_is_logged_by_who_ran_it(own_demo, cli, tmp_path):
    assert "Nobody has read" in cli("access-log", own_demo.folder).stderr
    undertold.weights(own_demo)
    assert cli("answers", own_demo.folder, "--out", tmp_path / "answers.parquet").returncode == 0
    assert cli("export-model", own_demo.folder, "--atoms", tmp_path / "atoms.npy").returncode == 0
    log = undertold.access_log(own_demo).table
    assert list(log["action"]) == ["Exported the model", "Exported coders' answers", "Exported topic weights"]
    assert set(log["who"]) == {getpass.getuser()}
    assert (
        f"{len(pd.read_parquet(tmp_path / 'answers.parquet')):,} answers" in cli("access-log", own_demo.folder).stdout
    )
    assert (own_demo.folder / LOG).stat().st_mode & 0o077 == 0


def test_writers_at_once_and_a_torn_line_lose_nothing(restricted):
    (restricted.folder / LOG).write_text(torn := '{"time": "20')
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: note(restricted, "Read", str(n), who="a\nb"), range(200)))
    found, damaged = read_log(restricted)
    assert (sorted(int(one.detail) for one in found), damaged) == (list(range(200)), 1)
    assert (restricted.folder / LOG).read_text().startswith(torn)


def test_nothing_is_exported_unless_it_can_be_logged_somewhere(restricted, tmp_path, monkeypatch):
    (restricted.folder / LOG).symlink_to(tmp_path / "gone" / LOG)
    monkeypatch.setenv("UNDERTOLD_HOME", str(tmp_path / "home"))
    undertold.export_model(restricted, atoms=tmp_path / "first.npy")
    assert len(read_log(restricted)[0]) == 1
    monkeypatch.setenv("UNDERTOLD_HOME", str(tmp_path / "first.npy"))
    with pytest.raises(StudyError, match="can't be written"):
        undertold.export_model(restricted, atoms=tmp_path / "second.npy")
    assert not (tmp_path / "second.npy").exists()


def real_counties(demo, _):
    manifest = json.loads((path := demo.folder / "builds" / demo.build.id / "manifest.json").read_text())
    manifest["stages"]["places"]["facts"]["synthetic"] = False
    shutil.copytree(path.parent, path.parent.with_name("next"))
    (path.parent.with_name("next") / path.name).write_text(json.dumps(manifest))
    (demo.folder / "CURRENT").write_text("next")


def earlier_records(demo, restricted):
    shutil.copytree(restricted.folder / "builds", demo.folder / "builds", dirs_exist_ok=True)
    (demo.folder / "study.toml").touch()


def real_validation(demo, _):
    run = runs.readable_runs(demo)[0]
    runs.write_run(replace(run, id="own", facts={**run.facts, "synthetic": ""}), demo.folder / runs.RUNS)


def real_speech(demo, _):
    speech.write_run(demo, speech.SpeechRun({}, {"synthetic": "Synthetic word vectors"}))


def damage(demo, _):
    (demo.folder / "CURRENT").write_text("missing")


@pytest.mark.parametrize("change", [real_counties, earlier_records, real_validation, real_speech, damage])
def test_the_demo_is_public_only_while_nothing_in_it_is_real(own_demo, restricted, change):
    assert is_public(own_demo.folder)
    assert not is_public(restricted.folder)
    change(own_demo, restricted)
    assert not is_public(own_demo.folder)
