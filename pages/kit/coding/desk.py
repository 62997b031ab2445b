"""Reading: one narrative at a time. An answer reruns this fragment alone."""

import secrets
from dataclasses import asdict, dataclass, field

import streamlit as st

from analysis.study.coding import desk
from analysis.study.coding.entries import UNTOUCHED, VALUES, Batch, Task
from analysis.views.coding.records import awaiting_readers, read_card

from .. import access, components, show
from . import shared

_buttons = components.declare("coding")
_SEAT, _KEY = "_seat", "desk_buttons"


@dataclass
class _Seat:
    """One browser's place. Losing it loses no answer."""

    coder: str
    hidden: bool = True
    """A narrative never appears until it is asked for."""
    last: Task | None = None
    going_back: bool = False
    status: str = ""
    turn: str = field(default_factory=secrets.token_hex)


def draw(coder: str) -> None:
    """Choose a batch and read it."""
    batch = shared.batch(first=lambda one: desk.open_questions(shared.log(), one, coder), label_visibility="collapsed")
    # Any trip away from the desk hides the text, and ends going back: the coder may have seen others' answers.
    st.session_state[_SEAT] = _Seat(coder)
    _read(batch)


@st.fragment
@show.faults()
def _read(batch: Batch) -> None:
    access.require(access.can_code(), "Coding")
    log, seat = shared.log(), st.session_state[_SEAT]
    turn = desk.next_turn(log, batch, seat.coder)
    question = (seat.last.round, seat.last.record, seat.last.code) if seat.going_back else turn.question
    round, record, key = question or (1, "", batch.codes[0])
    code, card = log.versions[key][-1], read_card(log, batch, *question) if question and not seat.hidden else None
    mine = log.items(batch).get((record, key), UNTOUCHED).standing.get(seat.coder)
    data = {
        "turn": seat.turn,
        "task": card and asdict(card.task),
        "hidden": seat.hidden and bool(question),
        "question": f"Does it document “{code.name}”?" if question else "Nothing left for you in this batch",
        "progress": f"{'Recoding: ' * (round > 1)}{turn.done:,} done, {turn.left:,} to go",
        "fraction": turn.fraction,
        "mine": card and mine,
        "canGoBack": bool(seat.last) and not seat.going_back,
        "status": f"Your earlier answer: {VALUES[mine]}." if card and mine else seat.status,
    }
    left, right = st.columns([5, 2], gap="medium")
    with left, st.container(key="desk", gap="xsmall"):
        top = st.container()
        shared.show_problem()
        if card:
            shared.narratives(card, code)
        elif question:
            st.markdown("The text is hidden. Every answer so far is saved, so take as long as you need.")
            show.content_notice()
        else:
            st.markdown(_finished(batch, seat.coder))
            shared.onward(batch)
        # Last, so that the buttons never answer for a text that has yet to arrive.
        with top:
            _buttons(key=_KEY, data=data, on_act_change=lambda: _act(seat))
    with right:
        shared.rules(code)


def _finished(batch: Batch, coder: str) -> str:
    if batch.coders and coder not in batch.coders:
        return f"This batch is only for {show.inert(', '.join(batch.coders))}."
    if waiting := awaiting_readers(shared.log(), batch):
        return (
            f"Still to be read by another coder: {waiting:,}. They choose their own name above, or add it, and won't "
            "see your answers."
        )
    return "Every narrative here has its readers. Next, look at Disagreements, or choose another batch."


def _act(seat: _Seat) -> None:
    act = st.session_state[_KEY].get("act") or {}
    seat.turn, seat.status = secrets.token_hex(), ""
    if act.get("do") == "answer":
        with shared.saving():
            seat.going_back, task = False, Task(**act["task"])
            desk.answer(shared.log_to_write(), task, act["value"], coder=seat.coder)
            seat.last, seat.status = task, f"Saved: {VALUES.get(act['value'], 'Skipped')}."
    elif act.get("do") == "back":
        seat.going_back = bool(seat.last)
    elif act:
        seat.hidden = act["do"] == "hide"
