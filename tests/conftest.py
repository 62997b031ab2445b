import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import undertold
from tests import dashboard, made_up

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public reference data, which is not part of the project."""
    folder = os.environ.get("UNDERTOLD_TEST_DATA")
    if not folder:
        pytest.skip("set UNDERTOLD_TEST_DATA to the folder of public reference data")
    return Path(folder).resolve()


def pytest_runtest_setup(item):
    if item.get_closest_marker("gensim"):
        pytest.importorskip("gensim")
    if item.get_closest_marker("models") and os.environ.get("UNDERTOLD_TEST_MODELS") != "1":
        pytest.skip("set UNDERTOLD_TEST_MODELS=1 to download pretrained models")
    if item.get_closest_marker("installs") and os.environ.get("UNDERTOLD_TEST_INSTALLS") != "1":
        pytest.skip("set UNDERTOLD_TEST_INSTALLS=1 to download the dependencies into new environments")


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """Keep the tests out of the user's own studies."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UNDERTOLD_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """Build a study that every test, in every worker, shares and must not change."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def build(name, make):
        with FileLock(shared / f"{name}.lock"):
            return undertold.open_study(shared / name) if (shared / name / "CURRENT").exists() else make(shared / name)

    return build


@pytest.fixture(scope="session")
def demo_study(built_once):
    return built_once("demo", lambda folder: undertold.demo(folder, quick=True))


@pytest.fixture(scope="session")
def records():
    """A small table of made-up records; copy it before changing it."""
    return made_up.records()


@pytest.fixture
def build(tmp_path):
    """Build `tmp_path / name` quickly from a table."""

    def from_table(table, name="study", **options):
        table.to_csv(file := tmp_path / f"{name}.csv", index=False)
        return undertold.build(tmp_path / name, records=file, quick=True, **{"topics": 8} | options)

    return from_table


@pytest.fixture
def study(build, records):
    """A small study of the test's own."""
    return build(records)


@pytest.fixture(scope="session")
def cook_study(built_once, public_data):
    records = public_data / "narratives" / "me_cook.parquet"
    return built_once("cook", lambda folder: undertold.build(folder, records=records, quick=True))


@pytest.fixture
def cli(capsys):
    """Run a command in this process; the result has `returncode`, `stdout` and `stderr`."""
    from analysis.cli.main import run

    def command(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return subprocess.CompletedProcess([sys.executable, *arguments], status, *capsys.readouterr())

    return command


@pytest.fixture(scope="session")
def browser():
    with dashboard.chromium(thrifty=True) as chromium:
        yield chromium


@pytest.fixture(scope="session")
def demo_server(demo_study):
    with dashboard.serving(demo_study.folder) as server:
        yield server


@pytest.fixture
def visit(browser):
    """Open `visit(server, "heatmap?by=Sex")` in a new tab. The test fails if a tab is left with an error.

    `wait=False` is for an address that doesn't lead to the dashboard.
    """
    visitors = []

    def open_tab(server, path="", *, wait=True, **options):
        visitors.append(dashboard.Visitor(browser, server, **options))
        if wait:
            return visitors[-1].open(path)
        visitors[-1].page.goto(f"{server.url}/{path}")
        return visitors[-1]

    yield open_tab
    for visitor in visitors:
        try:
            assert (visitor.errors, visitor.outside) == ([], [])
        finally:
            visitor.context.close()
