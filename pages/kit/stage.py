"""The audience's window: the scene's slide, and its page running behind it.

A step is a move in the browser's history to the scene's address, after which Streamlit sets every control from that
address. The page then runs as ever, but in the sidebar, and hands its results over for one to fill the slide.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from analysis.errors import UndertoldError
from analysis.study.narratives import SYNTHETIC
from analysis.study.scenes import Scene, new_key
from analysis.views.asking import Asked
from analysis.views.talk import talk

from . import access, components, filters, navigation, presenting, scenes, session, show, slide
from .presenting import CUE, SCENE, VISIT

OPENING, CLOSING = Scene("opening", "Content notice", page="present"), Scene("closing", "Thank you", page="present")
_MOST_ASIDES = 100
_EDITORS = ("concepts", "coding")
"""Pages whose results rest on a draft. Their scenes are drawn from the stored question alone."""

_STYLE = components.style("stage")
_bar = components.declare("stage", "address", "talk")
_asides: dict[tuple[object, str], Scene] = {}


@dataclass
class _Visit:
    """One arrival at a scene."""

    scene: Scene
    key: str
    as_saved: bool
    """Whether the address was the scene's own."""
    where: object = None
    first: object = None
    """What the page gave on arrival, before anyone touched a control."""


def steps() -> list[Scene]:
    """List the slides, without any scene that can't be shown."""
    return [OPENING, *(scene for scene in session.ask(talk) if not scene.problem), CLOSING]


def link(scene: Scene, **more: str) -> str:
    """Write the address at which a scene is presented."""
    return scenes.link(_page_of(scene), scene.address | {SCENE: scene.key} | more)


def set_aside(scene: Scene) -> str:
    """Hold a scene that is not in the talk, for another of the presenter's windows; give its address."""
    _asides[session.folder(), key := new_key() + new_key()] = scene
    for old in list(_asides)[:-_MOST_ASIDES]:
        _asides.pop(old, None)
    return link(scene, aside=key)


def draw(run_page: Callable[[], None], *, filtered: bool) -> None:
    """Draw the slide, with the page's controls and the filters in the sidebar."""
    st.html(_STYLE)
    slides, query = steps(), st.query_params
    step = next((one for one in slides if one.key == presenting.scene()), OPENING)
    scene = _asides.get((session.folder(), query.get("aside", "")), step)
    visit = _arrive(scene)
    # A short link names only the scene, and the browser goes on from it to the scene's own page.
    # A link to a scene that has gone, or is about an earlier model's topic, leads to the start.
    on_the_way = session.page() == "present" != _page_of(scene) or step.key != presenting.scene()
    if step.key != presenting.scene() and session.is_arriving():
        show.stale_link("The link's scene is no longer in the talk, so this is its start.")
    data = {
        "slides": [{"key": one.key, "title": one.title, "link": link(one)} for one in slides],
        "at": slides.index(step),
        "aside": scene is not step,
        "visit": visit.key,
        "onward": on_the_way,
        "end": scenes.link("present", {CUE: "end"}),
        "console": scenes.link("present", {"console": "open"}) if access.is_owner() else "",
        "cookie": presenting.cookie() if access.is_owner() else "",
        "help": session.study().settings.crisis_line,
        "mark": SYNTHETIC if session.study().synthetic else "",
        "study": query.get(session.STUDY, ""),
    }
    _bar(key="stage", data=data)

    area, controls = st.container(key="slide"), st.sidebar.container(key="controls")
    filters.draw(visible=filtered or "where" in (scene.asked or {}).get("question", ()))
    if scene in (OPENING, CLOSING) and session.page() == "present":
        with area:
            slide.opening() if step is OPENING else slide.closing()
    elif not on_the_way:
        picker = controls.container()
        with controls, show.collected() as page, show.faults():
            if session.page() != "present":
                run_page()
        with picker:
            shown = _pick(page, visit)
        with area:
            _fill(visit, shown, page.problem)


def _arrive(scene: Scene) -> _Visit:
    """Start a visit on each step, which the browser marks with a cue."""
    visit, cued = st.session_state.get(VISIT), st.query_params.pop(CUE, None)
    if cued or not visit or (visit.scene.key != scene.key and visit.scene.key):
        scenes.fill_boxes(scene)
        as_saved = session.page() == _page_of(scene) and scenes.address() == scene.address
        visit = st.session_state[VISIT] = _Visit(scene, new_key(), as_saved)
    return visit


def _pick(page: show.Collected, visit: _Visit) -> show.Shown | None:
    """Give the scene's own result, and offer the page's others."""
    results, wanted = page.results, visit.scene.result
    if wanted not in results and page.problem and session.page() == visit.scene.page:
        return None
    if len(results) < 2:
        return next(iter(results.values()), None)
    titles = {key: f"{one.released.title} ({one.released.source.name})" for key, one in results.items()}
    if len({one.released.title for one in results.values()}) == len(results):
        titles = {key: one.released.title for key, one in results.items()}
    keys = sorted(results, key=lambda key: key != wanted)
    return results[st.selectbox("On the slide", keys, format_func=titles.__getitem__, key=f"_slide_{visit.key}")]


def _fill(visit: _Visit, shown: show.Shown | None, problem: str) -> None:
    """Show the scene as it was saved until a control changes it, and from then on what the page gives."""
    scene, where = visit.scene, filters.where()
    asked = scenes.stored_question(shown.released) if shown else None
    now = [session.page(), asked or (shown.released.finding if shown else problem), shown and shown.options]
    if visit.first is None:
        visit.first, visit.where = now, where
    same = shown and asked and (asked, shown.options) == (scene.asked, scene.options)
    untouched = bool(same) or (visit.as_saved and now == visit.first)
    # A page's defaults move as the study grows, so the address alone may no longer give what was saved.
    if untouched and scene.asked and asked != scene.asked:
        question: dict[str, Any] = scene.asked["question"]
        if where != visit.where and "where" in question:
            untouched, question = False, question | {"where": where}
        try:
            released = scenes.answered(replace(Asked(**scene.asked), question=question))
            shown = slide.stored(released, key=scene.result, options=scene.options)
        except UndertoldError as error:
            shown, problem = None, show.in_words(error)
    if shown:
        # The saved title was written for the saved numbers.
        slide.result(shown, title=(untouched and scene.title) or shown.released.title)
        if shown.released.notes:
            with st.sidebar.container(key="slide_notes"):
                show.notes(*shown.released.notes)
    else:
        slide.message(scene.title * untouched or "Nothing to show", problem or "This page has no figure for a slide.")


def _page_of(scene: Scene) -> str:
    runs = scene.page in navigation.ENTRIES and scene.page not in _EDITORS and navigation.offers(scene.page)
    return scene.page if runs else "present"
