"""A disk that fills: each write says so, changes nothing, and works when it is tried again."""

import errno
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import asdict
from itertools import count

import pytest

import undertold
from analysis.errors import StudyError
from analysis.jobs import Job, tell_page
from analysis.publishing import release
from analysis.study.scenes import Scene, add_scenes
from analysis.views.asking import asked
from analysis.views.heatmap import heatmap

resource = pytest.importorskip("resource")


@contextmanager
def no_file_beyond(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        # Under this limit, Python would leave half of a module's bytecode for every later process to fail on.
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("sys.dont_write_bytecode", True)
            patch.setenv("PYTHONDONTWRITEBYTECODE", "1")
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name not in (".lock", "access.jsonl"))
    return {path: path.read_bytes() for path in files}


def full(*_):
    raise OSError(errno.ENOSPC, "")


def test_what_cannot_be_saved_is_explained_and_can_be_tried_again(study, tmp_path):
    scene = Scene("a", "Topics", "Say hello.", asked=asdict(asked(heatmap, by="sex")))
    writes = [
        lambda: undertold.label(study, 1, "Pills"),
        lambda: undertold.define(study, "Debt", words="rent, debt"),
        lambda: add_scenes(study, [scene]),
        lambda: undertold.report(study, tmp_path / "report" / "receipts.json"),
        lambda: undertold.export_model(study, vectors=tmp_path / "vectors.npy"),
    ]
    study.workspace.save("concept", "none yet", None)
    for write in writes:
        before = contents(tmp_path)
        with pytest.raises(StudyError, match="be saved"), no_file_beyond(512):
            write()
        assert contents(tmp_path) == before
        write()
        assert contents(tmp_path) != before


def test_a_build_that_runs_out_of_space_at_its_very_end_leaves_no_trace(study, monkeypatch):
    before = contents(study.folder)
    for failing in count(1):
        flushes = count(1)
        monkeypatch.setattr(os, "fsync", lambda _, at=failing, flushes=flushes: next(flushes) == at and full())
        try:
            undertold.build(study, topics=5, quick=True)
            break
        except StudyError as error:
            message = str(error)
        assert "No space left" in message
        assert contents(study.folder) == before
    assert failing > 10


def test_a_release_whose_log_cannot_be_written_leaves_nothing_of_the_last_one(study, tmp_path, monkeypatch):
    undertold.approve(study, all=True)
    undertold.publish(study, out := tmp_path / "out", tables=["sex"])
    with monkeypatch.context() as patch:
        patch.setattr(release, "write_whole", full)
        with pytest.raises(OSError, match=str(errno.ENOSPC)):
            undertold.publish(study, out, tables=["year"], again=True)
    assert len(undertold.builds(out).table) == 1
    assert not (out / "clearance-log.html").exists()
    undertold.publish(study, out, tables=["year"])
    assert (out / "clearance-log.html").exists()


def test_a_job_is_still_heard_after_a_line_of_its_report_is_cut_short(tmp_path, monkeypatch):
    monkeypatch.setenv("UNDERTOLD_JOB", str(report := tmp_path / "job.jsonl"))
    with no_file_beyond(12):
        tell_page(step="Reading records", fraction=0.1)
    tell_page(failure="The disk is full.")
    with subprocess.Popen([sys.executable, "-c", "raise SystemExit(2)"]) as process:
        process.wait()
    assert Job(process, report).status().message == "The disk is full."
