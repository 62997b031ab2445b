"""Pronouns and coreference."""

import streamlit as st

from analysis.bias.pronouns import audit, masked
from analysis.bias.pronouns.resolver import ENCODER
from analysis.figures import pronouns as figures
from analysis.views.pronouns import audit as audits
from analysis.views.pronouns import texts as views
from pages.kit import access, choose, show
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
        model = kit.choose_model(MODELS)
    text = st.text_input(
        "Sentence",
        start,
        kit.longest_text(),
        key=f"_pronoun_sentence_{st.session_state['blank']}",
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
        text = st.text_area("Text", start, 68, kit.longest_text(), help="It stays on this computer and is not saved.")
        with st.spinner("Asking the model"):
            result = views.links(text, augmented=augmented)
        with sentence:
            show.finding(result)
        kit.marked_up(result, figures.linked_text, key="pronoun_links")
    else:
        reason = f"The resolver learns from our mock sentences. {ONCE}"
        kit.offer(reason, "Train the resolver", lambda progress: audit.train_both(setup, progress=progress))

if part == "audit" and kit.has_extra() and kit.has_model(ENCODER):
    tested, training = kit.own_sentences() if access.can_use_files() else ([], [])
    if audits.is_ready(tested, training):
        result = audits.audit(tested, training)
        with sentence:
            show.finding(result)
        show.chart(result, figures.audit, key="pronoun_audit")
        show.details(result, key="pronoun_audit", columns=kit.AUDIT_COLUMNS)
    else:
        kit.offer(
            "The audit trains the resolver with and without counterfactual copies, then tests both on sentences that "
            f"neither has seen. {ONCE}",
            "Run the audit",
            lambda progress: audits.audit(tested, training, progress=progress),
        )

if part == "copies":
    result = views.counterfactuals(st.text_area("Text", views.SWAP_EXAMPLE, 68, kit.longest_text()))
    with sentence:
        show.finding(result)
    kit.marked_up(result, figures.changed_text, key="counterfactuals")
    st.caption("For a whole file, run `undertold augment FILE --out copies.csv`.")

show.content_notice()
