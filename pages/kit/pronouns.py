"""The pronoun page's own pieces: getting a model ready, typed text with examples, and uploaded sentences."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import streamlit as st

from analysis import assets
from analysis.bias.pronouns import models
from analysis.bias.pronouns.sentences import SentenceSet
from analysis.progress import Progress
from analysis.released import Released
from analysis.views.pronouns.files import read_sentences

from . import access, choose, components, show, uploads

_Number = st.column_config.NumberColumn
PROBE_COLUMNS = {
    "context": "With",
    "word": "Pronoun",
    "probability": _Number("Probability", format="%.4g"),
    "pieces": "Word pieces",
}
AUDIT_COLUMNS = {
    **{name: name.capitalize() for name in ("sentences", "comparison", "group", "pronouns")},
    **{
        stage + end: _Number(title or stage.capitalize(), format="percent", step=0.001)
        for stage in ("before", "after")
        for end, title in (("", ""), ("_low", "Low"), ("_high", "High"))
    },
    "p": _Number("Paired p", format="%.2g"),
}
_LONGEST_FOR_AUDIENCE = 1_000
_STYLE = components.style("bias/pronouns/text")


def has_extra() -> bool:
    """Say whether models can run here; if not, tell the viewer how to add them."""
    if not assets.has_extra():
        access.require(access.can_change(), "This part needs a language model. Setting one up")
        st.info("This part runs a language model, which needs two optional libraries: torch and transformers.")
        st.markdown("Run this in Undertold's folder, then reload the page. Counterfactual copies work without them.")
        st.code(models.INSTALL, language="bash", width=360)
    return assets.has_extra()


def choose_model(suggested: Sequence[str]) -> str:
    """Offer masked language models: any name or folder to the owner, and to others those that are here."""
    if access.can_use_files():
        why = "Or type the name of any masked language model on Hugging Face, or the path of its folder."
        return st.selectbox("Model", suggested, accept_new_options=True, help=why).strip()
    offered = [name for name in suggested if models.find(name)] or suggested[:1]
    chosen = st.selectbox("Model", offered)
    return chosen if chosen in offered else offered[0]


def longest_text() -> int | None:
    """Give a limit for viewers' text, since they all wait for one model."""
    return None if access.is_owner() or access.person() else _LONGEST_FOR_AUDIENCE


def has_model(model: str) -> bool:
    """Say whether a model is on this machine; if not, offer to download it."""
    if models.find(model):
        return True
    access.require(access.can_change(), "This part needs a model that is not on this computer. Downloading it")
    return offer(
        f"{model} is not on this computer yet. Downloading it contacts Hugging Face and sends only the model's name. "
        "The suggested models take 270 to 500 MB each.",
        "Download the model",
        lambda progress: models.locate(model, download=True, progress=progress),
    )


def offer(reason: str, action: str, work: Callable[[Progress], object]) -> bool:
    """Offer slow work behind a button, show how far it has come, and start the page again when it is done."""
    access.require(access.can_change(), "The model has not been trained for this yet. Training it")
    with st.container(border=True):
        st.markdown(show.inert(reason))
        if st.button(action, type="primary"):
            with show.progress_bar("Starting") as progress:
                work(progress)
            st.rerun()
    return False


def example(examples: Mapping[str, str], *, key: str) -> str:
    """Offer mock sentences to start from."""
    return examples[choose.one_of("Mock example", {name: name for name in examples}, key=key, width=210)]


def own_sentences() -> tuple[list[SentenceSet], list[SentenceSet]]:
    """Ask for files to test on, and files to train on."""
    with st.expander("Use your own WinoBias or Winogender files"):
        left, right = st.columns(2)
    with left:
        tested = _uploaded(
            "Test on",
            key="_pronoun_test",
            help="WinoBias files with “pro” and “anti” in their names are paired. Add Winogender's "
            "occupations-stats.tsv to split it by stereotype too. With no file, our mock sentences are used.",
        )
    with right:
        return tested, _uploaded("Train on", key="_pronoun_train", help="With no file, our mock sentences are used.")


def _uploaded(label: str, *, key: str, help: str) -> list[SentenceSet]:
    """Read uploaded files of sentences. They are on disk only while they are read."""
    uploads.require()
    files = st.file_uploader(label, accept_multiple_files=True, key=key, help=help, max_upload_size=50)
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, str(number), Path(upload.name).name) for number, upload in enumerate(files)]
        for path, upload in zip(paths, files, strict=True):
            path.parent.mkdir()
            path.write_bytes(upload.getvalue())
        return read_sentences(paths)


def marked_up(released: Released, write: Callable[[Released], str], *, key: str) -> None:
    """Show a result that is text and not a chart."""
    mark = f'<p class="ut-mock">{released.source.synthetic}.</p>' if released.source.synthetic else ""
    show.written(released, _STYLE + write(released) + mark, key=key)
    show.details(released, key=key, image=False)
