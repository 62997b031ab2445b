"""The manual says what the product does."""

import re
import shlex

import pytest

import undertold
from analysis.assets import ROOT

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def example(language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / "commands.md").read_text(), re.DOTALL)[1]


def test_the_examples_run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in example("sh").splitlines():
        result = cli(*shlex.split(line)[1:])
        assert result.returncode == 0, result.stderr
    exec(example("python"), {})
    assert {path.name for path in tmp_path.iterdir()} >= {"weights.parquet", "atoms.npy", "heatmap.html"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", re.sub(r"(?s)```.*?```", "", page.read_text()))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_command_is_documented_and_is_a_function(cli):
    commands = re.findall(r"^│ ([a-z-]+) ", cli("--help").stdout, re.MULTILINE)
    manual = "".join(page.read_text() for page in PAGES)
    assert len(commands) > 30
    for command in set(commands) - {"--help", "--version"}:
        assert re.search(rf"(`|undertold ){command}\b", manual), command
        assert command == "serve" or callable(getattr(undertold, command.replace("-", "_")))
