"""Keeping scenes, and the talk that a study suggests."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import pytest

import undertold
from analysis.errors import InputError, NoAnswerError
from analysis.figures.slides import MOST_ROWS, MOST_TOPICS, abridged
from analysis.study import scenes
from analysis.study.scenes import Scene
from analysis.views import talk_words
from analysis.views.asking import Asked, asked
from analysis.views.heatmap import heatmap
from analysis.views.regression import regression
from analysis.views.subjects import Subject
from analysis.views.talk import result_of, scene_list, short_form, suggested, talk
from analysis.views.trends import trend


@pytest.fixture
def blank(demo_study, tmp_path):
    """The demo, with a workspace of the test's own."""
    return replace(demo_study, folder=tmp_path)


def keys(study, **which):
    return [scene.key for scene in scenes.saved_scenes(study, **which)]


def test_the_order_follows_any_moves_and_deletions_as_a_list_would(blank):
    expected, rng = list("abcdef"), random.Random(0)
    scenes.add_scenes(blank, [Scene(key, key) for key in expected])
    # Moving to the second place again and again halves one gap until no number is left inside it.
    for at, to in [(2, 2)] * 60 + [(rng.randrange(6), rng.randint(1, 6)) for _ in range(30)]:
        expected.insert(to - 1, key := expected.pop(at))
        scenes.move_scene(blank, key, to=to)
        assert keys(blank) == expected
    scenes.delete_scene(blank, expected[2])
    assert (keys(blank), keys(blank, deleted=True)) == (expected[:2] + expected[3:], [expected[2]])
    scenes.delete_scene(blank, expected[2], undo=True)
    assert keys(blank) == expected


def test_edits_made_at_once_all_stand(blank):
    scenes.add_scenes(blank, [Scene("a", "A"), Scene("b", "B")])
    edits = [
        lambda: scenes.edit_scene(blank, "a", title="New title"),
        lambda: scenes.edit_scene(blank, "a", notes="New notes"),
        lambda: scenes.move_scene(blank, "b", to=1),
        *(lambda n=n: scenes.add_scenes(blank, [Scene(f"new-{n}", "New")]) for n in range(12)),
    ]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda edit: edit(), edits))
    first, second, *added = scenes.saved_scenes(blank)
    assert (first.key, second.title, second.notes, len(added)) == ("b", "New title", "New notes", 12)


@pytest.mark.parametrize(
    "scene",
    [Scene("a", " "), Scene("a", "x" * 121), Scene("a", "A", "x" * 10_001), Scene("a", "A", typed={"": "x" * 500_001})],
    ids=["untitled", "title", "notes", "words"],
)
def test_a_scene_past_a_limit_is_refused_with_those_beside_it(blank, scene):
    with pytest.raises(InputError):
        scenes.add_scenes(blank, [Scene("fine", "Fine"), scene])
    assert keys(blank) == []


def test_a_topic_number_is_not_carried_to_another_model(build, records):
    study = build(records)
    of = {"topic": Subject(2), "words": Subject(words=("river",))}
    scenes.add_scenes(study, [Scene(key, key, asked=asdict(asked(trend, subject=of[key]))) for key in of])
    assert [scene.problem for scene in talk(study)] == ["", ""]

    refitted = build(records, topics=6)
    numbered, worded = talk(refitted)
    with pytest.raises(NoAnswerError, match="earlier model"):
        result_of(refitted, numbered)
    assert "river" in result_of(refitted, worded).finding
    assert scene_list(refitted).table["problem"].astype(bool).tolist() == [True, False]

    scenes.replace_scene(refitted, Scene("topic", "Anew", asked=asdict(asked(trend, subject=Subject(3)))))
    assert (talk(refitted)[0].title, talk(refitted)[0].problem) == ("Anew", "")


def test_the_demo_suggests_its_main_findings_until_a_scene_is_saved(blank):
    offered = talk(blank)
    assert [scene.page for scene in offered] == [
        *("overview", "regression", "heatmap", "heatmap", "trends"),
        *("county_map", "double_lasso", "sensitivity", "word_probes"),
    ]
    direct = undertold.regress(blank, concept="sedatives", on=["sex", "manner", "age", "race"])
    assert result_of(blank, offered[1]).finding == direct.finding
    assert "30,000 deaths" in short_form(blank)

    scenes.add_scenes(blank, offered)
    scenes.edit_scene(blank, "map", title="Mine")
    scenes.add_scenes(blank, offered)
    assert [scene.title for scene in talk(blank)] == ["Mine" if one.key == "map" else one.title for one in offered]


def test_a_suggested_talk_holds_only_what_the_study_can_answer(build, records):
    study = build(records.drop(columns="year"))
    offered = suggested(study)
    assert {"overview", "word_probes"} <= {scene.page for scene in offered}
    assert {"trends", "double_lasso"}.isdisjoint(scene.page for scene in offered)
    assert all(len(result_of(study, scene).table) for scene in offered)


def test_a_published_study_has_a_talk_of_its_own_without_the_sources_scenes(study, tmp_path):
    scenes.add_scenes(study, [Scene("private", "Private", "Notes for the team")])
    undertold.publish(study, tmp_path / "open")
    published = undertold.open_study(tmp_path / "open")
    offered = talk(published)
    assert {"overview", "heatmap", "trends"} <= {scene.page for scene in offered}
    assert talk_words.IN_NARRATIVES.keys().isdisjoint(talk_words.questions(published))

    scenes.add_scenes(published, offered)
    assert scenes.model_of(published) == scenes.model_of(study)
    assert [(scene.key, scene.problem) for scene in talk(published)] == [(scene.key, "") for scene in offered]
    assert all(len(result_of(published, scene).table) for scene in talk(published))


@pytest.mark.parametrize("question", [*talk_words.IN_NARRATIVES, *talk_words.IN_VECTORS])
def test_an_audiences_word_is_answered_unless_it_is_a_slur(demo_study, question):
    assert "nurse" in result_of(demo_study, talk_words.word_scene(demo_study, question, "nurse")).finding
    with pytest.raises(InputError, match="slur") as refusal:
        talk_words.word_scene(demo_study, question, "nurse, F4GGOT")
    assert "F4GGOT" not in str(refusal.value)


@pytest.mark.parametrize("by", ["manner", "age", "site", "race"])
def test_a_heatmap_cut_for_a_slide_keeps_the_findings_topic_and_says_so(demo_study, by):
    whole = heatmap(demo_study, by=by, rows_shown="all")
    cut = abridged(whole)
    assert cut.table["topic"].nunique() == MOST_TOPICS
    assert any(whole.finding.startswith(f"“{label}”") for label in cut.table["label"])
    assert cut.table.equals(whole.table[whole.table["topic"].isin(cut.table["topic"])].reset_index(drop=True))
    assert f"{MOST_TOPICS} most distinctive" in undertold.figure(cut).layout.title.text


def test_a_regression_cut_for_a_slide_names_the_columns_left_out(demo_study):
    on = tuple((name, None) for name in ("sex", "manner", "age", "race"))
    cut = abridged(regression(demo_study, subject=Subject(concept="sedatives"), on=on, where=(("year", "2020"),)))
    assert cut.table["term"].unique().tolist() == ["sex", "manner"]
    assert len(cut.table) <= MOST_ROWS
    assert cut.source.selection == "In the model, but not drawn: Age, Race/ethnicity. Year: 2020"


def test_a_scene_about_coding_follows_the_coders(demo_study, tmp_path, monkeypatch):
    from pages.kit import scenes as kit

    study = undertold.open_study(shutil.copytree(demo_study.folder, tmp_path / "study"))
    monkeypatch.setattr(kit.session, "study", lambda: study)
    before = kit.answered(question := Asked("agreement", {}))
    assert kit.answered(question) is before
    answers = [one for one in study.workspace.history("coding") if one.key.startswith("answer/")]
    study.workspace.save_all("coding", [(one.key, one.value | {"value": "absent"}, one.author) for one in answers[::3]])
    assert kit.answered(question).finding == undertold.agreement(study).finding != before.finding
