"""New study: build one from a file, add records to this one, or open another."""

from pathlib import Path

import streamlit as st

from analysis.errors import InputError, NoAnswerError
from analysis.intake.preview import read_abbreviations
from analysis.study import shelf
from analysis.study.builds import current_build_id
from analysis.study.narratives import Narratives, has_narratives
from analysis.study.settings import validated
from analysis.study.study import Study, open_study
from analysis.topics.settings import MAX_TOPICS, ModelSettings
from analysis.views.subjects import split_words
from pages.kit import bring, choose, navigation, progress, session, show, uploads

TASKS = {"build": "Start from a file", "add": "Add records to this study", "open": "Open another study"}
EMBEDDINGS = {"pmi": "Pointwise mutual information", "word2vec": "word2vec, as in the paper (slower)"}
BUILDING, KEPT, NOTICE = "_building", "_kept", "_new_study_notice"


def go_to(folder: Path, page: str) -> None:
    """Move this browser to another study."""
    session.switch(folder)
    navigation.go(page)


def follow_build() -> bool:
    """Show the build under way, even one begun before a reload, and act on how it ends. True while it runs."""
    mine = st.session_state.get(BUILDING)
    for folder in [mine] if mine else shelf.unfinished_studies():
        status = progress.watch(folder, "build")
        if status and status.state == "running":
            st.session_state[BUILDING] = folder
            return True
        if status or mine:
            progress.forget(folder, "build")
            shelf.end_study(folder)
        else:
            st.info(show.inert(shelf.left_unfinished(folder)))
    st.session_state.pop(BUILDING, None)
    if mine and current_build_id(mine):
        go_to(mine, "heatmap")
    return False


def model_choices() -> dict[str, object]:
    """Ask what the topic model should not see, and what the file's own shorthand means."""
    left, right = st.columns(2)
    mask = left.text_area(
        "Words to mask",
        placeholder="male, female, suicide, homicide",
        help="The topic model won't see these. Narratives often state sex or manner outright, which makes for topics "
        "that only repeat a column. Put commas between words.",
    )
    abbreviations = right.text_area(
        "Your own abbreviations",
        placeholder="pcp = primary care provider\nlkw = last known well",
        help="One a line. Common ones, such as GSW and hx, are known already.",
    )
    with st.expander("Topic model"):
        left, middle, right = st.columns([1, 2, 1])
        topics = left.number_input("Topics", 2, MAX_TOPICS, None, placeholder="To suit the text")
        embedding = middle.selectbox("Word vectors", EMBEDDINGS, format_func=EMBEDDINGS.__getitem__)
        seed = right.number_input("Seed", 0, 2**32 - 1, 0)
        left, right = st.columns(2)
        vectors = uploads.typed_path(left.text_input("Path of word vectors made elsewhere"))
        atoms = uploads.typed_path(right.text_input("Path of atoms made from them"))
    asked: dict[str, object] = {
        "mask": split_words(mask.replace("\n", ",")),
        "abbreviations": read_abbreviations(abbreviations),
    }
    asked |= {"topics": topics, "embedding": embedding, "seed": seed, "vectors": vectors, "atoms": atoms}
    return validated(ModelSettings, asked).model_dump(mode="json", exclude_none=True)


def build() -> None:
    """Go from a file to its heatmap."""
    st.header("1. Choose your file")
    st.caption("One row for each death, as your system saved it. It stays on this computer.")
    start = None
    with show.problems():
        file, narratives = bring.files("new")
        if file:
            st.header("2. Check how it is read")
            records = bring.corrected_choices(file, narratives).model_dump(mode="json", exclude_none=True)
            st.header("3. Build the study")
            title = st.text_input("Name", file.name.partition(".")[0].replace("_", " ")[:80], max_chars=80, width=420)
            start = title, records, model_choices()
    if not follow_build() and start and st.button("Build the study", type="primary"):
        folder = shelf.begin_study(*start)
        options = ["--choices", str(folder / shelf.CHOICES), "--quick"]
        progress.start(folder, "build", ["build", str(folder), *options])
        st.session_state[BUILDING] = folder
        st.rerun()


def add() -> None:
    """Add a file under the study's frozen model."""
    study = session.study()
    if study.part(Narratives).source().synthetic:
        raise NoAnswerError("This study is synthetic, so real records can't join it. Start a study from your file.")
    st.markdown(
        "Add a new year, laid out like the first file. Topics and their labels stay as they are, so the years can be "
        "compared. A record whose id is already here is skipped."
    )
    file, narratives = bring.files("added")
    status = progress.watch(study.folder, "apply")
    if status and status.state != "running":
        progress.forget(study.folder, "apply")
        for kept in st.session_state.pop(KEPT, ()):
            shelf.drop_if_unused(study.folder, kept)
        if status.state == "done":
            st.session_state[NOTICE] = status.message
            session.switch(study.folder)
            st.rerun()
    if notice := st.session_state.pop(NOTICE, None):
        st.success(show.inert(notice))
        navigation.link("heatmap", "See the heatmap →")
    elif file and not (status and status.state == "running") and st.button("Add these records", type="primary"):
        st.session_state[KEPT] = copies = [shelf.keep(study.folder, path) for path in (file, narratives) if path]
        options = [f"--{name}={path}" for name, path in zip(("records", "narratives"), copies, strict=False)]
        progress.start(study.folder, "apply", ["apply", str(study.folder), *options])
        st.rerun()


def contents(study: Study) -> str:
    """Say in a few words what a study holds."""
    if study.published:
        return "Published tables"
    return f"{study.build.stages['records'].facts['records']:,} records" if has_narratives(study) else "Counties"


def open_another() -> None:
    """List the studies on this computer."""
    for study in shelf.list_studies(session.folder()):
        with st.container(horizontal=True, vertical_alignment="center", border=True, width=840):
            about = [
                contents(study),
                *["synthetic"] * study.synthetic,
                f"built {study.build.manifest['made'][:10]}",
                study.folder.name,
            ]
            st.html(f"<b>{show.escape(study.title)}</b><br><small>{show.escape(' · '.join(about))}</small>")
            is_open = study.folder == session.folder()
            if st.button("Open now" if is_open else "Open", key=f"open {study.folder}", disabled=is_open):
                go_to(study.folder, "overview")
    if folder := uploads.typed_path(st.text_input("Or the path of a study's folder", width=840)):
        if not folder.is_dir():
            raise InputError("There is no folder at that path.")
        go_to(open_study(folder).folder, "overview")


uploads.require()
shelf.sweep()
st.title("What would you like to study?")
tasks = {name: title for name, title in TASKS.items() if name != "add" or not session.study().published}
task = choose.buttons("Task", tasks, key="task", label_visibility="collapsed")
{"build": build, "add": add, "open": open_another}[task]()
