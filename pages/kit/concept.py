"""The concepts page's editor. A draft lives in its widgets until it is saved."""

from typing import Any

import streamlit as st

from analysis.errors import InputError
from analysis.study import concepts as saved
from analysis.study.files import digest_of
from analysis.study.labels import topic_labels
from analysis.study.narratives import Narratives
from analysis.topics.concepts import LONGEST_TITLE, Concept
from analysis.views.concepts import Suggestions
from analysis.views.subjects import Subject, split_words

from . import access, choose, navigation, session, show

_NEW = ""
_PICKED, _NEXT = "_concept", "_concept_next"


def pick() -> str:
    """Offer a new concept, or one of the study's to change."""
    titles = {_NEW: "A new concept"} | {
        name: concept.title for name, concept in session.ask(saved.all_concepts).items()
    }
    if _NEXT in st.session_state:
        left, st.session_state[_PICKED] = st.session_state.pop(_NEXT)
        for name in (left, st.session_state[_PICKED]):
            _load(name, session.ask(saved.all_concepts).get(name))
    return st.selectbox("Concept", list(titles), format_func=titles.__getitem__, key=_PICKED, persist_state="session")


def edit(name: str) -> Concept | None:
    """Show a concept's parts for editing, and give the draft once it has a word or a topic."""
    narratives, labels = session.study().part(Narratives), session.ask(topic_labels)
    before = session.ask(saved.all_concepts).get(name)
    # Defaults, not state: after a restart, what the browser still holds must win.
    start = _parts(before)
    title = st.text_input(
        "Name",
        start["title"],
        max_chars=LONGEST_TITLE,
        placeholder="such as Job loss",
        key=_key(name, "title"),
        persist_state="session",
    )
    words = st.text_area(
        "Words and phrases, with commas between them",
        start["words"],
        placeholder="such as: laid off, unemployed, lost his job",
        key=_key(name, "words"),
        persist_state="session",
    )
    topics = st.multiselect(
        "Topics that count too",
        range(1, len(labels) + 1),
        start["topics"],
        format_func=lambda topic: f"{labels[topic - 1]} (topic {topic})",
        placeholder="None",
        key=_key(name, "topics"),
        persist_state="session",
    )
    exclusions = st.text_input(
        "Except in a sentence with",
        start["exclusions"],
        placeholder="such as: years ago",
        key=_key(name, "exclusions"),
        persist_state="session",
    )
    switches = {
        "negation": (
            "Leave out denials",
            "“No pills were found” doesn't count as pills. This applies to the words, not to topics.",
        ),
        "misspellings": (
            "Count rare misspellings",
            "Words one letter away from a long word on the list. They are too rare to be listed.",
        ),
        "find_topics": (
            "Count topics about these words instead",
            "The words count only if the model has no such topic.",
        ),
    }
    with st.container(horizontal=True, gap="small"):
        on = {
            part: st.toggle(label, start[part], help=why, key=_key(name, part), persist_state="session")
            for part, (label, why) in switches.items()
        }
    if not split_words(words) and not topics:
        return None
    # A topic of an earlier model that has no match now stays in the concept, in case a later model finds it again.
    places = before.chosen_topics(narratives.top_words) if before else []
    lost = [leading for leading, place in zip(before.topics if before else (), places, strict=True) if place is None]
    chosen = (*map(narratives.leading_words, topics), *lost)
    return Concept(title.strip() or "this concept", split_words(words), chosen, split_words(exclusions), **on)


def save(name: str, draft: Concept) -> None:
    """Offer to save the draft, and to use or remove a saved concept."""
    study, concepts = session.study(), session.ask(saved.all_concepts)
    with st.container(horizontal=True, vertical_alignment="center"), show.problems():
        if access.can_change() and st.button("Save", type="primary", disabled=draft == concepts.get(name)):
            named = saved.name_for(study, st.session_state[_key(name, "title")])
            if not named:
                raise InputError("Give the concept a name.")
            if named != name and named in concepts:
                taken = f"There is already a concept called “{concepts[named].title}”."
                raise InputError(f"{taken} Give yours another name, or choose that one under Concept to change it.")
            saved.save_concept(study, name or named, draft)
            _reopen(name, name or named)
        if draft == concepts.get(name):
            for page, label in (("regression", "Its regression →"), ("trends", "Its trend →")):
                navigation.link(page, label, choose.address(Subject(concept=name)))
            if access.can_change():
                coding = {"sheet": "A new code…", "concept": name}
                navigation.link("coding", "Check it by reading →", coding)
        if not access.can_change():
            st.caption(access.why_not("Saving"))
        elif name in session.ask(saved.own_concepts) and st.button(
            "Remove", type="tertiary", help="Saved versions can be brought back."
        ):
            saved.save_concept(study, name, None)
            _reopen(name, _NEW)


def suggest(name: str, suggestions: Suggestions) -> None:
    """Offer words and topics that a click adds to the draft."""
    labels = session.ask(topic_labels)
    offers = {"Used in similar ways": suggestions.neighbours, "Other spellings": suggestions.spellings}
    for label, words in offers.items():
        if words:
            st.pills(
                label,
                words,
                format_func=show.inert,
                wrap=True,
                key=f"_offer {label}",
                on_change=_add_word,
                args=[name, f"_offer {label}"],
            )
    if suggestions.topics:
        st.pills(
            "Topics about these words",
            suggestions.topics,
            format_func=lambda topic: show.inert(labels[topic - 1]),
            key="_offer topic",
            wrap=True,
            on_change=_add_topic,
            args=[name],
        )


def earlier_versions(name: str) -> None:
    """List a concept's saved versions, or under a new one those that were removed, so that none is ever lost."""
    existing = session.ask(saved.own_concepts)
    versions = [
        one for one in session.ask(saved.concept_versions) if one[0] == name or (not name and one[0] not in existing)
    ]
    if len(versions) > (name in existing) and access.can_change():
        with st.expander("Saved versions" if name else "Removed concepts"):
            for place, (_, made, version) in enumerate(versions[:20]):
                with st.container(horizontal=True, vertical_alignment="center"):
                    st.text(
                        f"{made[:16].replace('T', ' ')} UTC  {version.title}: {len(version.words)} words",
                        width="stretch",
                    )
                    st.button("Load", key=f"_version_{place}", type="tertiary", on_click=_load, args=[name, version])


def _key(name: str, part: str) -> str:
    # A topic's number means something only in its own model. Keys reach the browser, so a path can't be one.
    study = session.study()
    return f"_concept {digest_of(str(study.folder))[:8]} {study.part(Narratives).model_id} {name} {part}"


def _parts(concept: Concept | None) -> dict[str, Any]:
    shown = concept or Concept("new", ("new",))
    places = shown.chosen_topics(session.study().part(Narratives).top_words)
    return {
        "title": shown.title if concept else "",
        "words": ", ".join(shown.words) if concept else "",
        "topics": list(dict.fromkeys(place + 1 for place in places if place is not None)),
        "exclusions": ", ".join(shown.exclusions),
        "negation": shown.negation,
        "misspellings": shown.misspellings,
        "find_topics": shown.find_topics,
    }


def _load(name: str, concept: Concept | None) -> None:
    st.session_state.update({_key(name, part): value for part, value in _parts(concept).items()})


def _reopen(name: str, next_name: str) -> None:
    st.session_state[_NEXT] = name, next_name
    st.rerun()


def _add_word(name: str, offer: str) -> None:
    if word := st.session_state[offer]:
        st.session_state[_key(name, "words")] = ", ".join([*split_words(st.session_state[_key(name, "words")]), word])
    st.session_state[offer] = None


def _add_topic(name: str) -> None:
    if topic := st.session_state["_offer topic"]:
        st.session_state[_key(name, "topics")] = [*st.session_state[_key(name, "topics")], topic]
    st.session_state["_offer topic"] = None
