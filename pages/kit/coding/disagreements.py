"""Discussing, recoding and adjudicating."""

import streamlit as st

from analysis.study.coding import desk
from analysis.study.coding.entries import DISPUTED, VALUES, Item, Task
from analysis.views.coding.records import read_card

from .. import show
from . import shared


def draw(coder: str) -> None:
    """Go through a batch's disagreements one at a time."""
    log = shared.log()
    batch = shared.batch(
        first=lambda one: any(not item.decision for _, _, item in desk.to_settle(log, one, coder)),
        label_visibility="collapsed",
    )
    if not (found := desk.to_settle(log, batch, coder)):
        st.info(
            "There is nothing to settle in this batch. A narrative that you could still be asked to code stays "
            "hidden here until you have."
        )
        shared.onward(batch)
        return

    def recode() -> None:
        with shared.saving():
            round = desk.open_recoding(shared.log_to_write(), batch, author=coder)
            st.toast(f"Round {round} is open. Each coder finds it under Read.")

    def decide(task: Task, value: str) -> None:
        with shared.saving():
            desk.decide(shared.log_to_write(), task, value, author=coder)

    undecided = sum(not item.decision for _, _, item in found)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.markdown(f"**{undecided:,} to settle**, {len(found) - undecided:,} decided", width="content")
        place = st.number_input(
            "Number", 1, len(found), key=f"place_{batch.key}", width=130, label_visibility="collapsed"
        )
        st.markdown(f"of {len(found):,}", width="content")
        reading = st.toggle("Show the text", key="_settling")
        st.button(
            "Send disagreements back for recoding",
            on_click=recode,
            disabled=not any(item.verdict == DISPUTED for _, _, item in found),
            help="Discuss them first. Each coder then answers again, alone; their first answers are kept.",
        )
    record, key, item = found[place - 1]
    code, card = log.sheets[key], read_card(log, batch, 1, record, key)
    left, right = st.columns([5, 2], gap="medium")
    with left:
        show.notes(*_said(item))
        with st.container(horizontal=True, gap="xsmall"):
            for value, label in VALUES.items():
                # The key names the record, so a click can't land on the one that has just taken its place.
                button = f"{value}.{batch.key}.{key}.{record}"
                st.button(f"Decide: {label}", button, on_click=decide, args=(card.task, value), disabled=not reading)
        if reading:
            shared.narratives(card, code)
        else:
            show.content_notice()
        if not undecided:
            shared.onward(batch)
    with right:
        shared.rules(code)


def _said(item: Item) -> list[str]:
    said: dict[str, list[str]] = {}
    for (_, coder), value in sorted(item.answers.items()):
        said.setdefault(coder, []).append(VALUES.get(value, "Skipped"))
    decided = [f"Decided by {item.decided_by}: {VALUES[item.decision]}"] if item.decision else []
    return [f"{coder}: {', then '.join(values)}" for coder, values in said.items()] + decided
