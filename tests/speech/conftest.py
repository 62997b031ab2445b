import shutil
from types import SimpleNamespace

import pytest

from analysis.demo.speech import generate_speech
from analysis.text.vector_files import write_vectors


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """Sixty synthetic speakers and their vectors, in memory and as files."""
    folder, demo = tmp_path_factory.mktemp("speech"), generate_speech(speakers=60, sentences=7)
    demo.table.to_csv(folder / "talk.csv", index=False)
    write_vectors(demo.vectors, folder / "vectors.txt")
    return SimpleNamespace(table=demo.table, file=folder / "talk.csv", vectors=folder / "vectors.txt")


@pytest.fixture
def own_study(demo_study, tmp_path):
    """A copy of the demo that a test may store analyses in."""
    return shutil.copytree(demo_study.folder, tmp_path / "study")
