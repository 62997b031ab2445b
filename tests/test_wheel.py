"""The product as it is installed: in a new environment, with only what it declares, away from the checkout."""

import os
import subprocess
import sys
import tomllib
import zipfile

import pytest
from playwright.sync_api import expect

from tests import dashboard

pytestmark = pytest.mark.installs
UV = [sys.executable, "-m", "uv", "--quiet"]
PROJECT = dashboard.ROOT / "pyproject.toml"
AWAY = {name: value for name, value in dashboard.environment().items() if name != "PYTHONPATH"}
OWN_SCRIPT = """
import undertold
from undertold import *
validate("study", label="manner", positive="Suicide", sample=200)
print(undertold.build.__module__, undertold.regress("study", concept="sedatives", on="sex").finding)
"""


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, env=AWAY, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(folder, *what):
    """Give the folder of a new environment's programs."""
    run(*UV, "venv", "--python", sys.executable, folder)
    run(*UV, "pip", "install", "--python", folder, *what)
    return folder / ("Scripts" if os.name == "nt" else "bin")


@pytest.fixture
def wheel(tmp_path):
    run(*UV, "build", "--out-dir", tmp_path / "dist", dashboard.ROOT)
    return next((tmp_path / "dist").glob("*.whl"))


@pytest.mark.browser
def test_a_wheel_does_the_main_job_on_the_oldest_dependencies_it_allows(wheel, records, visit, tmp_path):
    # The other tests have the newest.
    programs = install(tmp_path / "venv", wheel, "--requirements", PROJECT, "--resolution=lowest-direct")
    (work := tmp_path / "work").mkdir()
    records.to_csv(work / "deaths.csv", index=False)
    (work / "analysis.py").write_text(OWN_SCRIPT)  # The name of our library's folder, too.

    run(programs / "undertold", "build", "study", "--records=deaths.csv", "--topics=8", "--quick", cwd=work)
    assert run(programs / "python", "analysis.py", cwd=work).startswith("undertold._app.analysis.api.building The odds")

    def serve(port):
        return [programs / "undertold", "serve", "study", f"--port={port}"]

    with dashboard.serving(command=serve, cwd=work, env=AWAY) as server:
        tab = visit(server, "heatmap")
        expect(tab.page.locator(".heatmaplayer image").first).to_be_visible()
        # The theme shows that the wheel's own settings, and so the private ones too, were read.
        expect(tab.page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(252, 251, 248)")
        tab.assert_clean()


def test_a_git_address_installs_what_the_wheel_holds(wheel, tmp_path):
    # A repository of the files as they stand, committed or not.
    run("git", "init", "--bare", repository := tmp_path / "undertold.git")
    git = ["git", f"--git-dir={repository}", "--work-tree=.", "-c", "user.name=Tests", "-c", "user.email=tests@invalid"]
    run(*git, "add", "--all", cwd=dashboard.ROOT)
    run(*git, "commit", "--no-gpg-sign", "--message=All", cwd=dashboard.ROOT)
    programs = install(tmp_path / "venv", f"git+{repository.as_uri()}")

    (tmp_path / "tracts.csv").write_text("geoid,white,black\n1001020100,30,10\n1001020200,10,30\n")
    assert "01001" in run(programs / "undertold", "segregation", "tracts.csv", "--format=csv", cwd=tmp_path)
    site = next((tmp_path / "venv").rglob("site-packages"))
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if ".dist-info/" not in name]
        assert {name.partition("/")[0] for name in names} == {"undertold"}
        assert [name for name in names if archive.read(name) != (site / name).read_bytes()] == []


def test_the_dependencies_have_wheels_for_the_newest_python_that_is_declared():
    declared = tomllib.loads(PROJECT.read_text())["project"]["classifiers"]
    newest = max(int(line.rpartition(".")[2]) for line in declared if ":: Python :: 3." in line)
    assert "streamlit==" in run(*UV, "pip", "compile", PROJECT, f"--python-version=3.{newest}", "--only-binary=:all:")
