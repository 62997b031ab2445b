"""Stored questions, and the commands that receipts show."""

import io
import json
import shlex
import subprocess
from dataclasses import asdict

import pandas as pd
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import undertold
from analysis.bias import hub
from analysis.bias.word_lists import WordTest, built_in_axes
from analysis.errors import InputError, MissingPartError, NoAnswerError
from analysis.places.question import Question
from analysis.reports import charts
from analysis.reports.commands import command
from analysis.reports.receipts import gathered, in_words, read_receipts, receipt
from analysis.reports.tables import readable
from analysis.topics.concepts import Concept
from analysis.views import asking, contrasts
from analysis.views.asking import VIEWS, Asked, answer, asked, keywords
from analysis.views.subjects import Subject
from analysis.views.words.spaces import study_space

SEDATIVES, ON, GENDER = Subject(concept="sedatives"), (("sex", "Female"), ("age", None)), built_in_axes()["gender"]
WHERE = (("manner", "Suicide"), ("race", "White, non-Hispanic"), ("manner", "Homicide"))
COUNTIES = Question(states=("TX", "GA", "KY"), clustered=False, weighted=False, penalty="none")
MODELS = ("places.models", "places.sensitivity")
CODE, WORDS = "Texts or social media", ("nurse", "mechanic")
QUESTIONS = {name: {} for name in VIEWS} | {
    "lengths": {"by": "sex", "where": WHERE},
    "sites": {"where": WHERE},
    "heatmap": {"by": "manner", "measure": "share", "where": WHERE},
    "prevalence": {"by": "race", "subject": Subject(3), "adjust_length": True},
    "regression": {"subject": SEDATIVES, "on": ON, "where": WHERE, "adjust_length": False, "exclude_unknown": True},
    "differences": {"on": ON, "level": "Male"},
    "paperwork": {"subject": Subject(words=("gun", "shot himself")), "on": ON},
    "trend": {"subject": SEDATIVES, "split": "sex", "constant_sites": True},
    "topic_profile": {"topic": 3},
    "concept_count": {"concept": Concept("It's pills", ("pills",), negation=False)},
    "concept_shares": {"concept": Concept("Pills", ("pills",)), "by": "manner"},
    "county_map": {"state": "IL", "shows": "both"},
    "county_profile": {"fips": "17031"},
    **{name: {"question": COUNTIES} for name, place in VIEWS.items() if place.startswith(MODELS)},
    "topic_gender": {"axis": GENDER},
    "analogy": {"space": "study", "a": "he", "b": "brother", "c": "she"},
    "neighbours": {"space": "study", "words": WORDS},
    "analogy_pairs": {"space": "study", "axis": GENDER},
    "word_axis": {"space": "study", "axis": GENDER, "words": WORDS},
    "direct_bias": {"space": "study", "axis": GENDER, "words": WORDS},
    "removal": {"space": "study", "axis": GENDER},
    "association": {"space": "study", "test": WordTest(WORDS, ("doctor", "teacher"), ("he", "him"), ("she", "her"))},
    "search_accuracy": {"code": CODE},
    "code_prevalence": {"code": "Job loss", "by": "sex"},
    "corrected_count": {"code": CODE, "by": "year", "periods": 4},
    "agreement": {"by": ("batch",)},
    "validation": {"run": "example-tfidf", "show": "thresholds", "prevalence": 0.05},
    "comparison": {"example": "summaries"},
    "speech": {"run": "latest"},
}
NOT_IN_A_QUICK_DEMO = {"atlas", "sweep", "speech"}


def shell_words(line):
    """Split a command as a real shell does."""
    printed = subprocess.run(["sh", "-c", f"undertold() {{ printf '%s\\0' \"$@\"; }}; {line}"], capture_output=True)
    return printed.stdout.decode().split("\0")[:-1]


@pytest.mark.parametrize("name", VIEWS)
def test_each_views_command_prints_its_table(name, demo_study, cli):
    view, question = asking._view(name), dict(QUESTIONS[name])
    stored = Asked(**json.loads(json.dumps(asdict(asked(view, **question)))))
    assert keywords(stored).items() >= question.items()
    if name in NOT_IN_A_QUICK_DEMO:
        with pytest.raises((MissingPartError, InputError)):
            answer(demo_study, stored)
        return
    direct = view(demo_study.part(study_space) if question.pop("space", None) else demo_study, **question)
    made = receipt(demo_study, stored, direct)
    verb, _, *options = shell_words(made.command)
    printed = cli(verb, demo_study.folder, *options, "--format", "json")
    assert printed.returncode == 0, printed.stderr
    assert [[row[column] for column in made.columns] for row in json.loads(printed.stdout)] == made.rows

    assert read_receipts(gathered(demo_study, [made]).model_dump_json()).figures == [made]
    assert any("hash" in line for line in in_words(demo_study, stored, direct))
    assert {len(column.cells) for column in readable(made.columns, made.rows, titles={})} == {len(direct.table)}
    assert charts.chart(direct) or "figure" not in direct.details


def test_the_ordinary_command_is_shown_where_there_is_one():
    regress = asked(asking._view("regression"), subject=SEDATIVES, on=ON, where=(("manner", "Legal intervention"),))
    assert command(regress) == (
        "undertold regress STUDY --concept sedatives --on sex=Female --on age --where 'manner=Legal intervention'"
    )
    assert command(asked(asking._view("heatmap"), by="sex")) == "undertold ask STUDY heatmap by=sex"
    assert command(asked(asking._view("prevalence"), by=None)) == "undertold ask STUDY prevalence by=null"


AWKWARD = [
    "-x",
    "--help",
    "a=b",
    "a,b",
    "[1]",
    '"a"',
    "none",
    "Null",
    " a",
    "a\nb",
    "$(exit)",
    "`a`",
    "'",
    "7",
    "",
    "é",
]
texts = st.sampled_from(AWKWARD) | st.text("ab -=,;'\"\\$[{\x1b", max_size=4)


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(texts, min_size=6, max_size=6), st.booleans())
@example(["a", "it's $(exit) `a`", "b", "c=d", "e f", "g"], True)
def test_peoples_text_reaches_the_view_as_it_was_typed(talked, cli, monkeypatch, typed, awkward_word):
    stored = asked(
        contrasts.paperwork,
        subject=Subject(words=(f"a{typed[5]}",)) if awkward_word else Subject(concept=typed[5]),
        on=((typed[0], typed[1]),),
        where=((typed[2], typed[3]),),
        level=typed[4],
    )
    line, heard = command(stored), []

    def listen(study, **question):
        heard.append(question)
        raise NoAnswerError("Heard.")

    assert line.isprintable()
    verb, _, *options = shell_words(line)
    with monkeypatch.context() as patch:
        patch.setattr(contrasts, "paperwork", listen)
        cli(verb, talked.folder, *options)
    assert heard == [keywords(stored)]


@pytest.mark.parametrize(
    ("view", "question"),
    [
        ("topics.topic_weights", {}),
        ("passages", {}),
        ("heatmap", {}),
        ("heatmap", {"by": "sex", "study": "/"}),
        ("heatmap", {"by": ["sex"]}),
        ("heatmap", {"by": "sex", "measure": "other"}),
        ("validation", {"run": "a", "policy": {"min_count": 1}}),
        ("validation", {"run": "../../elsewhere"}),
        ("regression", {"subject": {}, "on": []}),
    ],
)
def test_a_question_that_no_view_takes_is_refused(talked, view, question):
    with pytest.raises(InputError):
        answer(talked, Asked(view, question))


def test_a_stored_probe_reads_no_path_and_downloads_nothing(talked, monkeypatch, tmp_path):
    monkeypatch.setattr(hub, "_download", lambda *_: pytest.fail("downloaded"))
    (tmp_path / "vectors.txt").write_text("a 1 0\nb 0 1\n")
    for space in ("nobody/no-such-model", str(tmp_path / "vectors.txt"), str(talked.folder)):
        with pytest.raises(NoAnswerError, match="not on this computer"):
            answer(talked, Asked("neighbours", {"space": space, "words": ["a"]}))


def test_only_listed_views_can_be_stored():
    with pytest.raises(InputError, match="can't be saved"):
        asked(undertold.weights)


def test_ask_can_go_back_to_a_receipts_revision(later, written, cli):
    debt = read_receipts((written / "receipts.json").read_bytes()).figures[1]
    undertold.define(later, "Debt", words="river")
    question = ["prevalence", "by=manner", 'subject={"concept":"debt"}', "--format", "csv"]
    now, then = (
        pd.read_csv(io.StringIO(cli("ask", later, *question, *back).stdout))["mentions"].dropna().tolist()
        for back in ([], shlex.split(f"--build {debt.build} --revision {debt.revision}"))
    )
    assert now != then == [count for row in debt.rows if (count := row[debt.columns.index("mentions")]) is not None]
