"""The manual says what the product does."""

import re
import shlex
import shutil

import pytest

import undertold
from analysis.assets import ROOT
from analysis.demo.labelled import LABEL, LAST_YEAR, generate_interviews
from analysis.places import covid_study

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / f"{page}.md").read_text(), re.DOTALL)


def run(cli, *pages):
    """Run the pages' commands, and give all that the last one printed."""
    for line in "".join(block for page in pages for block in examples(page, "sh")).splitlines():
        arguments = shlex.split(line, comments=True)[1:]
        if "RUN" in arguments:
            arguments[arguments.index("RUN")] = undertold.runs(arguments[1]).table["run"].iloc[0]
        if arguments[0] != "serve":
            result = cli(*arguments)
            assert result.returncode == 0, (line, result.stderr)
    return result.stdout + result.stderr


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


def test_the_examples_of_places_run(cli, public_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(covid_study.MIRROR, (public_data / "as-saved" / covid_study.FILE_NAME).as_uri())
    shutil.copy(public_data / "as-saved" / "wonder_homicide_raw.txt", "wonder.txt")
    assert "homicide" in run(cli, "places").lower()


def test_the_examples_of_validation_run(cli, build, records, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = generate_interviews(people=90).rename(
        columns={LABEL: "case", "worry": "neuroticism", "reserve": "openness"}
    )
    table[:30].rename(columns={"text": "transcript"}).to_csv("interviews.csv", index=False)
    table[table["year"] < LAST_YEAR].to_csv("2020.csv", index=False)
    table[table["year"] == LAST_YEAR].to_csv("2021.csv", index=False)
    table.rename(columns={"low_mood": "depression"}).to_csv("posts.csv", index=False)
    build(records[:400].assign(year=records["year"] + 3), "my-study")
    assert "threshold" in run(cli, "validation").lower()
    assert (tmp_path / "summary.html").exists()
    exec("".join(examples("validation", "python")), {"undertold": undertold})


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
