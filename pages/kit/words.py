"""What the word probe pages share: choosing vectors, axes and lists, and asking a space a question."""

import weakref
from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path
from typing import Any

import streamlit as st

from analysis.bias.input_tables import GENERAL_MODELS
from analysis.bias.space import Space
from analysis.bias.word_lists import Axis, Words, built_in_axes
from analysis.errors import NoAnswerError
from analysis.released import Released
from analysis.study.narratives import has_narratives
from analysis.views.subjects import split_words
from analysis.views.words import spaces

from . import access, choose, session, show, uploads

_STUDY, _FILE, _NAMED, _OWN = "study", "file", "named", "own"
_LONGEST_LIST, _LONGEST_FOR_AUDIENCE = 30_000, 500
_names: weakref.WeakKeyDictionary[Space, str] = weakref.WeakKeyDictionary()
"""What a scene calls the vectors that it can find again, which those from a file are not."""


def vectors(label: str, *, key: str, general: bool) -> Space | None:
    """Offer every source of vectors, opening on `general` English or on the study's. None until they are ready."""
    study = session.study()
    own = {_STUDY: "This study's narratives"} if has_narratives(study) and not study.published else {}
    models = {name: f"General English: {title}" for name, title in GENERAL_MODELS.items()}
    if not access.can_change():
        models = {name: title for name, title in models.items() if spaces.has_model(name)}
    access.require(bool(own or models), "No general English model is on this computer yet. Downloading one")
    others = {_NAMED: "Another model on Hugging Face…"} if access.can_change() else {}
    # A folder could be the restricted study that a published one came from.
    others |= {_FILE: "A file or folder…"} if access.can_use_files() and not study.published else {}
    first = models | own if general else own | dict(reversed(models.items()))
    chosen = choose.one_of(label, first | others, key=key, label_visibility="collapsed")
    if chosen == _STUDY:
        _names[space := study.part(spaces.study_space)] = _STUDY
        return space
    if chosen == _FILE:
        if not (path := uploads.typed_path(text("Where it is on this computer", key=f"{key}_path"))):
            raise NoAnswerError(
                "Paste the path of a word2vec, GloVe or fastText file, a .npy table, a spaCy model or another study."
            )
        return _read(path, _changed(path))
    name = text("The model's owner and name", key=f"{key}_name").strip() if chosen == _NAMED else chosen
    if not name:
        raise NoAnswerError("Type a name such as sentence-transformers/all-MiniLM-L6-v2.")
    return _model(name) if spaces.has_model(name) or _download(name, key) else None


def argument(key: str) -> str:
    """Give what was chosen in `vectors` as a command would take it: a folder, a file or a model's name."""
    chosen = st.session_state[key]
    if chosen == _FILE:
        return str(uploads.typed_path(st.session_state[f"_{key}_path"]) or "")
    return {_STUDY: str(session.folder()), _NAMED: st.session_state.get(f"_{key}_name", "").strip()}.get(chosen, chosen)


def _download(name: str, key: str) -> bool:
    access.require(access.can_change(), "Downloading a model")
    offer = st.empty()
    with offer.container(border=True):
        size = ", about 500 MB," if name in GENERAL_MODELS else ""
        st.markdown(
            f"**{show.inert(name)}** is not on this computer yet. It is downloaded once{size} from Hugging Face. "
            "Nothing from your study is sent."
        )
        if not st.button("Download", type="primary", key=f"{key}_download"):
            return False
        with show.progress_bar() as progress:
            spaces.download_model(name, progress=progress)
    offer.empty()
    return True


def _changed(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0


# Streamlit's cache locks each key apart, so a slow file is read once and holds up only those who want it.
@st.cache_resource(max_entries=3, show_spinner="Reading the vectors")
def _read(path: Path, changed: int) -> Space:
    return spaces.path_space(path)


@st.cache_resource(max_entries=4, show_spinner="Reading the vectors")
def _model(name: str) -> Space:
    _names[space := spaces.model_space(name)] = name
    return space


def ask(view: Callable[..., Released], space: Space, **question: Hashable) -> Released:
    """Give `view(space, **question)`, computed once for everyone. An answer doesn't keep its vectors in memory."""
    result = _answer(view, weakref.ref(space), **question)
    return session.remember(result, view, space=_names[space], **question) if space in _names else result


@lru_cache(maxsize=256)
def _answer(view: Callable[..., Released], space: weakref.ref[Space], /, **question: Hashable) -> Released:
    return view(space(), **question)


def text(label: str, default: str = "", *, key: str, **widget: Any) -> str:
    """Offer a box whose text lasts for the visit and never enters the address."""
    st.session_state.setdefault(f"_{key}", default)
    # Hundreds of viewers share one computer, so each gets only what is quick to answer.
    longest = _LONGEST_LIST if access.is_owner() or access.person() else _LONGEST_FOR_AUDIENCE
    return st.text_input(label, key=f"_{key}", persist_state="session", max_chars=longest, **widget)


def word_list(label: str, default: str = "", *, key: str) -> Words:
    """Offer a box for words with commas between them."""
    return split_words(text(label, default, key=key, placeholder="words, with commas between them"))


def axis(*, key: str = "axis", first: str = "gender") -> Axis:
    """Offer the built-in axes, opening on `first`, or one between the user's own two sets of words."""
    axes = built_in_axes()
    titles = {name: axes[name].title for name in (first, *axes)} | {_OWN: "My own two sets…"}
    chosen = choose.one_of(
        "Axis", titles, key=key, width=210, help="A direction in the vectors, from one set of words to another."
    )
    if chosen != _OWN:
        return axes[chosen]
    away = word_list("From", "he, him, man", key="axis_away")
    return Axis(word_list("Toward", "she, her, woman", key="axis_toward"), away)
