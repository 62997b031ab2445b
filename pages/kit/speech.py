"""The Speech markers page's own pieces: starting an analysis, and choosing one to look at."""

from functools import lru_cache
from pathlib import Path

import streamlit as st

from analysis.disclosure.policy import Policy
from analysis.errors import NoAnswerError
from analysis.intake.tables import column_names
from analysis.study.narratives import has_narratives
from analysis.study.speech import run_ids
from analysis.views import composed
from analysis.views.speech import results, runs

from . import choose, progress, session, show, uploads, words

_JOB, _EXAMPLE, _RUN = "speech", "example", "_speech_run"


def running() -> None:
    """Show an analysis that is under way, and turn to it when it is done."""
    status = progress.watch(session.folder(), _JOB)
    if status and status.state != "running":
        progress.forget(session.folder(), _JOB)
    if status and status.state == "done":
        st.session_state[_RUN], st.session_state["show"] = run_ids(session.study())[0], "markers"


def chosen() -> results.SpeechResults:
    """Offer the study's analyses, newest first, and the synthetic example."""
    titles = results.run_titles(session.study()) | {_EXAMPLE: "Synthetic example"}
    run_id = st.selectbox(
        "Analysis", titles, format_func=titles.__getitem__, key=_RUN, width=420, persist_state="session"
    )
    if run_id != _EXAMPLE:
        found = session.ask(results.stored, run_id=run_id)
        for part in ("markers", "content", "holdout", "model"):
            session.remember(getattr(found, part), composed.speech, run=run_id, part=part)
        return found
    with st.spinner("Unpacking the example's sentences"):
        return _example()


@lru_cache(maxsize=1)
def _example() -> results.SpeechResults:
    return results.results(runs.example(), Policy())


def new_analysis() -> None:
    """Ask what to analyse, and start it in the background."""
    sources = {"file": "A file"} | ({"study": "This study's narratives"} if has_narratives(session.study()) else {})
    in_study = choose.buttons("Speech from", sources, key="from") == "study"
    source, options = _in_study() if in_study else _in_file()
    with st.container(gap="xxsmall"):
        st.caption("Word vectors")
        if not words.vectors("Word vectors", key="vectors", general=not in_study):
            return
    with st.expander("Sample, holdout and reference corpus"):
        with st.container(horizontal=True):
            options["speakers"] = st.number_input("Most speakers", 20, value=runs.SPEAKERS, step=100)
            options["sentences"] = st.number_input("Most sentences", 20, value=runs.SENTENCES, step=1_000)
            options["holdout"] = st.number_input("Share held out", 0.1, 0.5, runs.HOLDOUT, 0.05)
        about = "Optional: ordinary text, in one column or a column named as the speakers' is."
        options["reference"] = uploads.file("Reference corpus", key="reference", about=about)
    options["vectors"] = words.argument("vectors")
    if st.button("Analyse", type="primary"):
        named = [f"--{name}={value}" for name, value in options.items() if value is not None]
        progress.start(session.folder(), _JOB, ["speech", str(source), *named])
        st.rerun()
    st.caption(
        "With general English vectors, allow about a minute for each thousand sentences. You can leave the page."
    )


def _in_study() -> tuple[Path, dict[str, object]]:
    with st.container(horizontal=True):
        label = choose.one_of("Groups", choose.groupings(), key="by")
        positive = st.selectbox("The cases are", session.ask(runs.known_levels, label=label), key=f"_cases_{label}")
    show.notes("Each record is taken as one speaker. A narrative is its writer's words, and not the decedent's.")
    return session.folder(), {"label": label, "positive": positive}


def _in_file() -> tuple[Path, dict[str, object]]:
    file = uploads.file("Transcripts", key="speech", about="A row for each utterance, or for each speaker.")
    if file is None:
        raise NoAnswerError("Add a table with a column of text, and a column of groups or of ratings.")
    names = uploads.remembered("speech columns", file, lambda: column_names(file))

    def column(label: str, placeholder: str = "Choose a column") -> str | None:
        return st.selectbox(label, ["", *names], 0, lambda name: name or placeholder, f"_speech {label}") or None

    with st.container(horizontal=True):
        options: dict[str, object] = {
            "text": column("Text"),
            "speaker": column("Speaker", "Found by name, or a row each"),
        }
        only = column("Keep only rows where", "All rows")
        value = st.text_input("is", placeholder="such as client", disabled=not only, key="_speech is")
    with st.container(horizontal=True):
        kind = st.selectbox("Relate speech to", ["Groups", "Ratings"], key="_speech kind")
        outcome = column("Column of groups or ratings")
        positive = st.text_input(
            "The cases are", placeholder="1 or yes", disabled=kind != "Groups", key="_speech cases"
        )
    if not options["text"] or not outcome:
        raise NoAnswerError("Choose the text, and the column of groups or ratings.")
    options |= {"label": outcome, "positive": positive.strip() or None} if kind == "Groups" else {"rating": outcome}
    return file, options | {"where": f"{only}={value}" if only else None, "study": session.folder()}
