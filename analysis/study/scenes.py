"""A study's saved scenes: views to come back to, each with a title and the speaker's notes.

A revision holds only what it changes, so one person's new title and another's reordering both stand, and a scene that
was deleted can be put back.
"""

import json
import secrets
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from ..errors import InputError
from .study import PUBLISHED, Study

KIND = "scene"
LONGEST_TITLE = 120
LONGEST_NOTES = 10_000
LARGEST_SCENE = 500_000
MOST_SCENES = 200


@dataclass(frozen=True)
class Scene:
    """A page as someone left it, and the one result on it that they meant."""

    key: str
    title: str
    notes: str = ""
    """For the speaker alone."""
    page: str = "overview"
    """The page's script, such as `county_map`."""
    address: dict[str, list[str]] = field(default_factory=dict)
    """The page's choices and filters, as its address holds them."""
    typed: dict[str, Any] = field(default_factory=dict)
    """What was in the page's boxes, which an address never holds."""
    asked: dict[str, Any] | None = None
    """The view and its question, as `views.asking.Asked` has them. None if only the page can show the result."""
    options: dict[str, Any] = field(default_factory=dict)
    """The keywords of the result's figure."""
    result: str = ""
    """Which of the page's results it is, by the page's own key."""
    model: str = ""
    """The topic model, if the scene names a topic by its number."""
    problem: str = ""
    """Why it can't be shown in this build. Never stored."""


def new_key() -> str:
    """Name a scene in a way that says nothing about it, since the name goes in the address."""
    return secrets.token_hex(4)


def model_of(study: Study) -> str:
    """Identify the model that numbers the study's topics; empty if it has none."""
    stage = study.build.stages.get(PUBLISHED if study.published else "atoms")
    return stage.facts.get("model", study.build.id) if stage else ""


def saved_scenes(study: Study, *, deleted: bool = False) -> list[Scene]:
    """List the talk's scenes in order, or those that were deleted from it."""
    names, model = {one.name for one in fields(Scene)}, model_of(study)
    scenes = (
        Scene(key, **{name: value for name, value in entry.items() if name in names})
        for key, entry in _entries(study).items()
        if entry["deleted"] == deleted
    )
    return [scene if scene.model in ("", model) else _outdated(scene) for scene in scenes]


def add_scenes(study: Study, scenes: Iterable[Scene]) -> None:
    """Put scenes at the end of the talk, all or none. One whose key is already in the talk is left as it is."""
    entries = _entries(study)
    standing = {key for key, entry in entries.items() if not entry["deleted"]}
    new = [scene for scene in scenes if scene.key not in standing]
    if len(standing) + len(new) > MOST_SCENES:
        raise InputError(f"A talk can have at most {MOST_SCENES} scenes. Delete some on the Present page.")
    last = max((entry["place"] for entry in entries.values()), default=0)
    revisions = [
        (scene.key, _view(study, scene) | _words(scene.title, scene.notes) | {"place": place, "deleted": False}, "")
        for place, scene in enumerate(new, int(last) + 1)
    ]
    study.workspace.save_all(KIND, revisions)


def edit_scene(study: Study, key: str, *, title: str | None = None, notes: str | None = None) -> None:
    """Change a scene's title, its notes or both."""
    _change(study, key, _words(title, notes))


def replace_scene(study: Study, scene: Scene) -> None:
    """Put a scene in the place of the one with its key."""
    _change(study, scene.key, _view(study, scene) | _words(scene.title, scene.notes))


def move_scene(study: Study, key: str, *, to: int) -> None:
    """Make a scene the talk's `to`th, counting from 1."""
    others = [entry["place"] for name, entry in _entries(study).items() if name != key and not entry["deleted"]]
    if others:
        places, at = [others[0] - 2, *others, others[-1] + 2], min(max(to, 1), len(others) + 1)
        # Only the moved scene gets a new place, so this can't undo a move that someone else has just made.
        if places[at - 1] < (between := (places[at - 1] + places[at]) / 2) < places[at]:
            _change(study, key, {"place": between})
        else:
            _renumber(study)
            move_scene(study, key, to=to)


def delete_scene(study: Study, key: str, *, undo: bool = False) -> None:
    """Take a scene out of the talk, or put it back where it was."""
    _change(study, key, {"deleted": not undo})


def names_a_topic(question: Any) -> bool:
    """Say whether a stored question holds a topic's number, which means something only in one model."""
    if isinstance(question, dict):
        return isinstance(question.get("topic"), int) or names_a_topic(list(question.values()))
    return isinstance(question, list | tuple) and any(map(names_a_topic, question))


def _entries(study: Study) -> dict[str, dict[str, Any]]:
    entries: dict[str, dict[str, Any]] = {}
    for revision in study.workspace.history(KIND):
        entries.setdefault(revision.key, {}).update(revision.value)
    return dict(sorted(entries.items(), key=lambda pair: pair[1]["place"]))


def _change(study: Study, key: str, change: dict[str, Any]) -> None:
    if key not in _entries(study):
        raise InputError("The talk has no such scene.")
    study.workspace.save(KIND, key, change)


def _renumber(study: Study) -> None:
    """Make room between scenes that were added at the same moment, or squeezed together by many moves."""
    study.workspace.save_all(KIND, [(key, {"place": place}, "") for place, key in enumerate(_entries(study), 1)])


def _words(title: str | None, notes: str | None) -> dict[str, Any]:
    words = {}
    if title is not None:
        words["title"] = " ".join(title.split())
        if not 0 < len(words["title"]) <= LONGEST_TITLE:
            raise InputError(f"A scene needs a title, of at most {LONGEST_TITLE} characters.")
    if notes is not None:
        words["notes"] = notes.strip()
        if len(words["notes"]) > LONGEST_NOTES:
            raise InputError(f"A scene's notes can have at most {LONGEST_NOTES:,} characters.")
    return words


def _view(study: Study, scene: Scene) -> dict[str, Any]:
    view = {name: value for name, value in asdict(scene).items() if name not in ("key", "title", "notes", "problem")}
    if len(json.dumps(view)) > LARGEST_SCENE:
        raise InputError("This view holds too many words to save as a scene. Shorten its lists.")
    numbered = scene.page == "atlas" or "topic" in scene.address or names_a_topic(scene.asked)
    return view | {"model": model_of(study) if numbered else ""}


def _outdated(scene: Scene) -> Scene:
    """Empty a scene whose topic number would now mean another topic, so that nothing can show it by mistake."""
    problem = "This scene is about a topic of an earlier model. Find that topic in this model, and save it again."
    return replace(scene, address={}, asked=None, options={}, problem=problem)
