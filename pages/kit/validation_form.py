"""Setting up a validation. The form writes the options of `undertold validate`, which runs in the background."""

from pathlib import Path

import streamlit as st

from analysis.assets import has_extra
from analysis.build.validation import EXAMPLE_FILE, find_encoder
from analysis.build.validation_rows import Labelled, LabelledStudy, Proposal, open_labelled, propose
from analysis.demo.labelled import TIERS
from analysis.prediction.choices import ENCODED, MODELS, NETWORKS, SCHEMES
from analysis.prediction.encoder import DEFAULT_ENCODER
from analysis.study.narratives import has_narratives

from . import access, progress, session, show, uploads
from .validation import JOB, follow_job

Options = list[tuple[str, object]]
"""Each option's name and value: True for a flag, and None or False to leave it out."""

_EXTERNAL = {"none": "None", "file": "A second file", "later": "A later period", "holdout": "Rows with one value"}
_NEEDED = {
    "label": "the label",
    "site": "the site",
    "external": "the second file",
    "later": "the period",
    "holdout": "the rows to test on",
}
_STUDY_SAMPLE = 5_000
_SOURCE = "_source"


def draw() -> None:
    """Ask for the data, the model and the test, and start the run."""
    access.require(access.can_use_files(), "This study has no validation yet. Running one")
    source, options = _form()
    if follow_job() or not options:
        return
    missing = [what for name, what in _NEEDED.items() if dict(options).get(name) == ""]
    if st.button("Validate", type="primary", disabled=bool(missing)):
        wanted = ((name, value) for name, value in options if value is not None and value is not False)
        arguments = [f"--{name}" if value is True else f"--{name}={value}" for name, value in wanted]
        progress.start(session.folder(), JOB, ["validate", str(source), *arguments, f"--save={session.folder()}"])
        st.rerun()
    if missing:
        st.caption(f"Choose {missing[0]} first.")


def keep() -> None:
    """Keep a form that was filled in, out of sight, so that a second model needs no second upload."""
    if _SOURCE in st.session_state and access.can_use_files():
        st.html("<style>div:has(> .st-key-kept_form) { display: none; }</style>")
        with st.container(key="kept_form"):
            _form()


def _form() -> tuple[Path | None, Options]:
    with show.problems():
        if source := _source():
            data = open_labelled(session.study() if source == session.folder() else source)
            stamp = (source, source.stat().st_mtime_ns if source.is_file() else session.study().build.id)
            proposal = uploads.remembered("validation columns", stamp, lambda: propose(data, session.study().policy))
            # Choices belong to one source, so its widgets are named after it.
            own = f"_validation {hash(source)}"
            return source, [*_columns(data, proposal, own), *_model_and_test(data, proposal, own)]
    return None, []


def _source() -> Path | None:
    sources = {"file": "My own file"}
    sources |= {"study": "This study's narratives"} if has_narratives(session.study()) else {}
    sources |= {"example": "The synthetic example"} if (session.folder() / EXAMPLE_FILE).is_file() else {}
    kind = st.segmented_control(
        "Labelled texts", list(sources), default="file", required=True, format_func=sources.__getitem__, key=_SOURCE
    )
    if kind == "file":
        return uploads.file("A table with a row for each text, and its label", key="labelled")
    return session.folder() / EXAMPLE_FILE if kind == "example" else session.folder()


def _columns(data: Labelled, proposal: Proposal, own: str) -> Options:
    first, second, third, fourth = st.columns(4)
    text = first.multiselect("Text", data.columns, proposal.text, key=f"{own} text")
    label = _one(second, "Label", list(proposal.levels), proposal.label, own, placeholder="Choose a column")
    levels = proposal.levels.get(label or "", ())
    usual = 0 if len(levels) > 2 else None
    positive = third.selectbox("A case is", levels, usual, key=f"{own} case {label}", placeholder="Yes, 1 or the rarer")
    subject = None
    if not isinstance(data, LabelledStudy):
        why = "One person's texts are never split between training and testing."
        subject = _one(fourth, "Person", data.columns, proposal.subject, own, placeholder="One for each row", help=why)
    return [
        *(("text", name) for name in text),
        ("label", label or ""),
        ("positive", positive),
        ("subject", subject or ""),
    ]


def _model_and_test(data: Labelled, proposal: Proposal, own: str) -> Options:
    first, second, third = st.columns(3)
    model = first.selectbox("Model", list(MODELS), format_func=MODELS.__getitem__, key=f"{own} model")
    scheme = second.selectbox(
        "Internal validation", list(SCHEMES), format_func=SCHEMES.__getitem__, key=f"{own} scheme"
    )
    external = third.selectbox(
        "External validation", list(_EXTERNAL), format_func=_EXTERNAL.__getitem__, key=f"{own} external"
    )
    options: Options = [("model", model), ("scheme", scheme)]
    if scheme == "site":
        options.append(("site", _one(second, "Site", data.columns, proposal.site, own) or ""))
    if external == "file":
        options.append(("external", uploads.file("The second file, with the same columns", key="external") or ""))
    elif external != "none":
        years = external == "later"
        choices = proposal.years if years else proposal.levels
        column = _one(
            third, "Year or date" if years else "Column", list(choices), proposal.year if years else None, own
        )
        value = third.selectbox(
            "Test on the years from" if years else "Test on the rows with",
            choices.get(column or "", ())[::-1],
            key=f"{own} {external} {column}",
        )
        options.append((external, f"{column}={value}" if value else ""))
    if model == "multitask":
        why = "Other labels or scales that the network learns on the way to the outcome. Some may be missing."
        example = TIERS if data.name == EXAMPLE_FILE else ((),) * len(TIERS)
        for number, (cell, usual) in enumerate(zip(st.columns(len(TIERS)), example, strict=True), 1):
            tier = cell.multiselect(f"Tier {number}", data.columns, usual, key=f"{own} tier {number}", help=why)
            options.append(("tier", ",".join('"{}"'.format(name.replace('"', '""')) for name in tier) or None))
    return [*options, *_encoder(model, own), *_more(data, proposal, own, model, scheme)]


def _encoder(model: str, own: str) -> Options:
    if model not in ENCODED and not (model in NETWORKS and st.toggle("Read the texts with a sentence encoder")):
        return []
    if not has_extra():
        st.info(
            "A sentence encoder needs two optional libraries. Run this in Undertold's folder, then reload the page."
        )
        st.code('pip install ".[models]"', language="bash", width=360)
    name = st.text_input(
        "Sentence encoder: its name on Hugging Face, or its folder", DEFAULT_ENCODER, key=f"{own} encoder"
    )
    name = name.strip() or DEFAULT_ENCODER
    consent = "Download it, since it is not on this computer. Only its name is sent to Hugging Face."
    return [("encoder", name), ("download", not find_encoder(name) and st.checkbox(consent, key=f"{own} fetch {name}"))]


def _more(data: Labelled, proposal: Proposal, own: str, model: str, scheme: str) -> Options:
    large = isinstance(data, LabelledStudy) and data.size > _STUDY_SAMPLE
    with st.expander(f"More options{f': a sample of {_STUDY_SAMPLE:,} to start with' if large else ''}"):
        subgroups = st.multiselect(
            "Compare errors by", list(proposal.levels), key=f"{own} subgroups", placeholder="Site, sex, race and age"
        )
        first, second, third, fourth = st.columns(4)
        sample = first.number_input(
            "Random sample of",
            20,
            None,
            _STUDY_SAMPLE if large else None,
            500,
            key=f"{own} sample",
            placeholder="All texts",
        )
        seed = second.number_input("Seed", 0, 2**32 - 1, 0, key=f"{own} seed")
        folds = third.number_input("Folds", 2, 100, 5, key=f"{own} folds", disabled=scheme != "kfold")
        layers = fourth.number_input("Network layers", 1, 3, 2, key=f"{own} layers", disabled=model not in NETWORKS)
        tune = st.checkbox("Tune the model inside each fold", True, key=f"{own} tune")
        pool = st.checkbox("Pool each person's texts into one item", key=f"{own} pool")
    numbers = {"sample": sample, "seed": seed, "folds": folds, "layers": layers, "no-tune": not tune, "pool": pool}
    return [*(("subgroup", name) for name in subgroups), *numbers.items()]


def _one(
    cell: st.delta_generator.DeltaGenerator, label: str, names: list[str], usual: str | None, own: str, **widget: str
) -> str | None:
    """Offer a column that can be cleared, opening on the proposed one."""
    key = f"{own} {label}"
    st.session_state.setdefault(key, usual if usual in names else None)
    return cell.selectbox(label, names, None, key=key, **widget)  # type: ignore[call-overload]
