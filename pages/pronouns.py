"""Pronouns and coreference."""

import streamlit as st

from analysis.bias.pronouns import audit, masked
from analysis.bias.pronouns.resolver import ENCODER
from analysis.figures import pronouns as figures
from analysis.views import pronouns as views
from analysis.views import pronouns_audit
from pages.kit import choose, show
from pages.kit import pronouns as kit

PARTS = {"probe": "Fill the blank", "links": "Resolve pronouns", "audit": "Audit", "copies": "Counterfactual copies"}
MODELS = (masked.DEFAULT_MODEL, ENCODER, "distilbert/distilbert-base-uncased")
FORMS = dict(
    zip(
        masked.CASES,
        ("he, she, they", "him, her, them", "his, her, their", "his, hers, theirs", "himself, herself"),
        strict=True,
    )
)
ONCE = "This happens once, on this computer, and takes a minute or two."

st.title("Do language models get everyone's pronouns right?")
part = choose.buttons("Part", PARTS, key="part", label_visibility="collapsed")
sentence = st.container()

if part == "probe" and kit.has_extra():
    with st.container(horizontal=True):
        start = kit.example(views.PROBE_EXAMPLES, key="blank")
        form = choose.one_of("Pronoun form", FORMS, key="form", width=190)
        model = st.selectbox(
            "Model",
            MODELS,
            accept_new_options=True,
            help="Or type the name of any masked language model on Hugging Face, or the path of its folder.",
        ).strip()
    text = st.text_input(
        "Sentence",
        start,
        help="Put [MASK] where the pronoun goes. To compare wordings, offer choices: {his|her|their}.",
    )
    masked.read_blanks(text)
    if kit.has_model(model):
        with st.spinner("Asking the model"):
            result = views.probe(text, model=model, form=form)
        with sentence:
            show.finding(result)
        show.chart(result, figures.probe, key="pronoun_probe")
        show.details(result, key="pronoun_probe", columns=kit.PROBE_COLUMNS)

if part == "links" and kit.has_extra() and kit.has_model(ENCODER):
    if audit.is_trained(setup := views.setup()):
        with st.container(horizontal=True):
            start = kit.example(views.TEXT_EXAMPLES, key="text")
            augmented = choose.buttons("Resolver", {True: "After augmentation", False: "Before"}, key="resolver")
        text = st.text_area("Text", start, height=68, help="It stays on this computer and is not saved.")
        with st.spinner("Asking the model"):
            result = views.links(text, augmented=augmented)
        with sentence:
            show.finding(result)
        kit.marked_up(result, figures.linked_text, key="pronoun_links")
    else:
        reason = f"The resolver learns from our mock sentences. {ONCE}"
        kit.offer(reason, "Train the resolver", lambda progress: audit.train_both(setup, progress=progress))

if part == "audit" and kit.has_extra() and kit.has_model(ENCODER):
    with st.expander("Use your own WinoBias or Winogender files"):
        left, right = st.columns(2)
    with left:
        tested = kit.uploaded(
            "Test on",
            key="_pronoun_test",
            help="WinoBias files with “pro” and “anti” in their names are paired. Add Winogender's "
            "occupations-stats.tsv to split it by stereotype too. With no file, our mock sentences are used.",
        )
    with right:
        training = kit.uploaded("Train on", key="_pronoun_train", help="With no file, our mock sentences are used.")
    if pronouns_audit.is_ready(tested, training):
        result = pronouns_audit.audit(tested, training)
        with sentence:
            show.finding(result)
        show.chart(result, figures.audit, key="pronoun_audit")
        show.details(result, key="pronoun_audit", columns=kit.AUDIT_COLUMNS)
    else:
        kit.offer(
            "The audit trains the resolver with and without counterfactual copies, then tests both on sentences that "
            f"neither has seen. {ONCE}",
            "Run the audit",
            lambda progress: pronouns_audit.audit(tested, training, progress=progress),
        )

if part == "copies":
    result = views.counterfactuals(st.text_area("Text", views.SWAP_EXAMPLE, height=68))
    with sentence:
        show.finding(result)
    kit.marked_up(result, figures.changed_text, key="counterfactuals")
    st.caption("For a whole file, run `undertold augment FILE --out copies.csv`.")

show.content_notice()
