"""Which study and build a browser is on, and every cache.

Caches are keyed on small values and on the identity of immutable objects, and hand out the same object to everyone:
Streamlit's own would copy results and hash large arguments from a sample.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import plotly.graph_objects as go
import streamlit as st

from analysis.figures.style import as_json
from analysis.released import Released
from analysis.study.builds import current_build_id
from analysis.study.files import digest_of
from analysis.study.home import served_folder, studies_folder
from analysis.study.settings import SETTINGS
from analysis.study.study import Study, open_study

from . import access

T = TypeVar("T")
PAGE, STUDY = "_page", "study"
_FOLDER, _BUILD, _ARRIVING = "_study_folder", "_study_build", "_arriving"
_switched_to: set[Path] = set()
Question = tuple[Callable[..., Any], dict[str, Any]]
_questions: WeakKeyDictionary[Released, Question] = WeakKeyDictionary()


def folder() -> Path:
    """Give the folder of this browser's study."""
    # A run asks dozens of times, and resolving a path visits the disk for each of its parts.
    return st.session_state.get(_FOLDER) or st.session_state.setdefault(_FOLDER, served_folder())


def page() -> str:
    """Name the script of the page that is open."""
    return st.session_state[PAGE]


def address() -> dict[str, str]:
    """Name this browser's study, unless it is the one served, by a short digest and never by its path."""
    return {} if folder() == served_folder() else {STUDY: _digest(folder())}


def follow_address() -> bool:
    """Keep this browser's study in its address, so that a reload or a link opens the same one.

    Returns whether the address named a study that can't be found.
    """
    lost = False
    st.session_state[_ARRIVING] = _ARRIVING not in st.session_state
    if is_arriving() and (linked := st.query_params.get(STUDY)):
        known = {_digest(one): one for one in (served_folder(), *studies_folder().glob("*"), *_switched_to)}
        if not (lost := linked not in known or not access.may_open(known[linked])):
            switch(known[linked])
    if st.query_params.get(STUDY, "") != (wanted := address().get(STUDY, "")):
        st.query_params[STUDY] = wanted or []
    return lost


def is_arriving() -> bool:
    """Say whether this is a tab's first run, and so whether its address came from a link, a bookmark or a reload."""
    return st.session_state.get(_ARRIVING, False)


def study() -> Study:
    """Give the study at the build that this browser first saw, so that numbers never change mid-talk."""
    home = folder()
    if not (build := st.session_state.get(_BUILD)):
        build = st.session_state[_BUILD] = current_build_id(home)
    # The policy is not part of a build: when the owner tightens it, open browsers must follow at once.
    try:
        changed = (home / SETTINGS).stat().st_mtime_ns
    except (FileNotFoundError, NotADirectoryError):
        changed = 0
    return _open(home, build, changed)


def has_newer_build() -> bool:
    """Say whether the study has been rebuilt since this browser opened it."""
    return current_build_id(folder()) != study().build.id


def newer_build_has_same_numbers() -> bool:
    """Say whether the newest build only adds stages to this browser's."""
    newest, seen = open_study(folder()).build.stages, study().build.stages
    return all(name in newest and newest[name].key == stage.key for name, stage in seen.items())


def switch(to: Path) -> None:
    """Move this browser to a study's newest build. Rerun or change page afterwards."""
    st.session_state[_FOLDER], st.session_state[_BUILD] = to.resolve(), None
    _switched_to.add(to.resolve())


def ask(view: Callable[..., T], **question: Hashable) -> T:
    """Give `view(study, **question)`, computed once for everyone who asks the same."""
    opened = study()
    # Coders save an answer every few seconds, which must not empty everyone else's caches.
    return _answer(view, opened, opened.workspace.revision(excluding="coding"), **question)


def remember(result: T, view: Callable[..., Any], /, **question: Any) -> T:
    """Note that `view(study, **question)` gives this result, so that a scene can ask again. `ask` does it itself."""
    if isinstance(result, Released):
        _questions[result] = view, question
    return result


def question_of(released: Released) -> Question | None:
    """Give the view and the keywords that a result came from, if they were remembered."""
    return _questions.get(released)


def figure_json(released: Released, draw: Callable[..., go.Figure], **options: Hashable) -> str:
    """Give `draw(released, **options)` as Plotly's JSON, drawn once for each result."""
    return _figure_json(released, draw, **options)


def _digest(study_folder: Path) -> str:
    return digest_of(str(study_folder))[:8]


@lru_cache(maxsize=8)
def _open(study_folder: Path, build: str | None, settings_changed: int) -> Study:
    return open_study(study_folder, build=build)


@lru_cache(maxsize=256, typed=True)
def _answer(view: Callable[..., Any], opened: Study, revision: int, /, **question: Hashable) -> Any:
    return remember(view(opened, **question), view, **question)


@lru_cache(maxsize=64)
def _figure_json(released: Released, draw: Callable[..., go.Figure], /, **options: Hashable) -> str:
    return as_json(draw, released, **options)
