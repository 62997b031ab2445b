import shutil

import pytest

import undertold
from tests import made_up


@pytest.fixture(scope="session")
def copy_restricted(built_once):
    """Put a study of records that count as real in a folder."""

    def make(folder):
        made_up.records().to_csv(file := folder.with_suffix(".csv"), index=False)
        return undertold.build(folder, records=file, topics=8, quick=True)

    def copy(to):
        shutil.copytree(built_once("quillfeather", make).folder, to)
        return undertold.open_study(to)

    return copy


@pytest.fixture
def restricted(copy_restricted, tmp_path):
    return copy_restricted(tmp_path / "quillfeather")


@pytest.fixture
def own_demo(demo_study, tmp_path):
    """A copy of the demo for the test to change, with an empty access log."""
    shutil.copytree(demo_study.folder, tmp_path / "demo", ignore=shutil.ignore_patterns("access.jsonl", "jobs"))
    return undertold.open_study(tmp_path / "demo")
