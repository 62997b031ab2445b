"""Coding: write a code sheet, make a batch, read it, and settle disagreements."""

import streamlit as st

from analysis.errors import NoAnswerError
from pages.kit import access, choose
from pages.kit.coding import batches, desk, disagreements, shared, sheets

STEPS = {"sheets": "Code sheets", "batches": "Batches", "read": "Read", "settle": "Disagreements"}

access.require(access.can_code(), "Coding")
steps = {name: title for name, title in STEPS.items() if name in ("read", "settle") or access.can_change()}
st.html(shared.STYLE)
st.title("What does each narrative document?")
with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    step = choose.buttons("Step", steps, key="step", label_visibility="collapsed")
    st.space("stretch")
    coder = shared.who()
shared.show_problem()

if step == "sheets":
    sheets.draw(coder)
elif step == "batches":
    batches.draw(coder)
elif not coder:
    raise NoAnswerError("Choose your name above, or add it, so that your answers are kept as yours.")
elif step == "read":
    desk.draw(coder)
else:
    disagreements.draw(coder)
