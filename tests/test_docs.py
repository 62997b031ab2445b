"""The manual says what the product does."""

import re
import shlex

import pytest

import undertold
from analysis.assets import ROOT

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / f"{page}.md").read_text(), re.DOTALL)


def run(cli, *pages):
    for line in "".join(block for page in pages for block in examples(page, "sh")).splitlines():
        arguments = shlex.split(line, comments=True)[1:]
        if arguments[0] != "serve":
            result = cli(*arguments)
            assert result.returncode == 0, (line, result.stderr)


def test_the_examples_of_commands_and_python_run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(cli, "commands")
    exec("".join(examples("commands", "python") + examples("word-probes", "python")), {})
    assert {path.name for path in tmp_path.iterdir()} >= {"weights.parquet", "atoms.npy", "heatmap.html"}


def test_the_tutorial_runs_and_leads_on_to_the_examples_of_sharing(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(cli, "tutorial", "publishing", "reports", "deployment")
    assert (tmp_path / "published" / "clearance-log.html").exists()
    assert (tmp_path / "report" / "slides.pptx").exists()


def test_the_examples_of_your_data_run(cli, records, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    named = records.rename(columns={"manner": "DeathManner"})
    named[:1200].to_csv("deaths.csv", index=False)
    named[1200:].to_csv("deaths-2024.csv", index=False)
    run(cli, "your-data")
    assert len(undertold.weights("my-study").table) == len(records)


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
