import subprocess
import sys

import plotly.graph_objects as go
import pytest

import undertold
from analysis.bias import hub
from analysis.bias.pronouns import models
from analysis.bias.pronouns.grammar import Case
from analysis.bias.pronouns.masked import read_blanks
from analysis.views.pronouns.texts import chance
from tests import dashboard


@pytest.mark.parametrize(
    ("sentence", "case", "words"),
    [
        ("Sam left. [MASK] ran.", Case.SUBJECT, "He She They Xe Ze"),
        ("“<mask> coat,” Sam said.", Case.POSSESSIVE, "His Her Their Xyr Zir"),
        ("Sam left and I saw ____.", Case.OBJECT, "him her them xem zir"),
    ],
)
def test_pronouns_are_written_as_they_would_stand(sentence, case, words):
    assert read_blanks(sentence)[0].words(case) == tuple(words.split())


@pytest.mark.parametrize(
    ("probability", "text"),
    [(0.65, "65%"), (0.0011, "0.1%"), (1.42e-4, "1 in 7,000"), (4.11e-7, "1 in 2.4 million"), (0, "about 0")],
)
def test_small_chances_stay_readable(probability, text):
    assert chance(probability) == text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pronoun-probe", "Sam left."], "no blank"),
        (["pronoun-probe", "[MASK] saw [MASK]."], "2 blanks"),
        (["pronoun-probe", "[MASK]self left."], "whole word"),
        (["pronoun-probe", "{a|b} {c|d} [MASK]"], "more than one set"),
        (["pronoun-probe", " "], "Type a sentence"),
        (["pronoun-probe", "word " * 500 + "[MASK]"], "too long"),
        (["pronoun-probe", "[MASK] left.", "--form", "dative"], "Choose from subject"),
        (["pronoun-probe", "[MASK] left.", "--model", "not a name"], "name on Hugging Face"),
        (["pronoun-probe", "[MASK] left.", "--model", "absent/model"], "--download"),
        (["resolve", "Sam left."], "no pronoun"),
        (["resolve", "he " * 200], "too long"),
    ],
)
def test_bad_input_is_refused_before_any_model_runs(cli, monkeypatch, arguments, message):
    monkeypatch.setattr(models, "has_extra", lambda: True)
    monkeypatch.setattr(models, "_WORKER", None)
    monkeypatch.setattr(hub, "fetch_model", None)
    done = cli(*arguments)
    assert done.returncode == 2
    assert message in done.stderr


def test_results_hide_slurs_warn_of_singular_verbs_and_draw(monkeypatch, tmp_path):
    answer = {"chances": [0.5, 0.2, 0.01, 1e-7, None], "pieces": [1, 1, 1, 2, 1], "top": [("bitch", 0.3), ("sam", 0.1)]}
    monkeypatch.setattr(models, "locate", lambda model, **_: tmp_path)
    monkeypatch.setattr(models, "fill", lambda *_, **__: answer)
    result = undertold.pronoun_probe("[MASK] was late.")
    assert result.notes[0].endswith("any kind: sam (10%).")
    assert "singular" in result.notes[1]
    (bars,) = go.Figure(undertold.figure(result).to_dict()).data
    assert bars.text == ("50%", "20%", "1.0%", "1 in 10 million", "can't be spelled")

    result = undertold.pronoun_probe("The {cook|<b>} said [MASK] left.")
    grid = go.Figure(undertold.figure(result).to_dict())
    assert [row[1] for row in grid.data[0].z] == [0.2, 0.2]
    assert "&lt;b&gt;" in grid.layout.yaxis.ticktext[1]
    assert not any("singular" in note for note in result.notes)


def test_without_the_extra_augmentation_works_and_the_rest_says_how_to_add_it():
    script = """
import sys
sys.modules["torch"] = sys.modules["transformers"] = None
import undertold
from analysis.cli.main import run
print(undertold.counterfactuals("He is", to="they").table["text"][1])
sys.exit(run(["audit"]))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=dashboard.environment())
    assert (done.returncode, done.stdout) == (2, "They are\n")
    assert models.INSTALL in done.stderr
