"""A result's receipt, for "How this was computed"."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from analysis.errors import InputError
from analysis.released import Released
from analysis.reports import receipts
from analysis.reports.commands import command
from analysis.views.asking import asked

from . import session, show


def draw(released: Released, *, key: str, options: Mapping[str, Any] | None = None) -> None:
    """Show the receipt and the command, if the result comes from the study alone, with a file for `verify`."""
    if not (known := session.question_of(released)):
        return
    try:
        study, question = session.study(), asked(known[0], **known[1])
    except InputError:
        return
    lines = receipts.in_words(study, question, released, options).items()
    show.notes(*(f"{name}: {text}" for name, text in lines if name != "Policy"))
    st.caption("This command prints the same table, where STUDY is the study's folder:")
    st.code(command(question), None, wrap_lines=True)
    # The click may come after someone has saved a label, and the receipt is of the study that gave this result.
    revision = study.workspace.revision()

    def file() -> bytes:
        from analysis.reports.files import receipts_file  # It brings in every view of a talk.

        made = receipts.receipt(study, question, released, options).model_copy(update={"revision": revision})
        return receipts_file(receipts.gathered(study, [made]))

    why = "Keep it with the figure. The Report page, or `undertold verify`, can check its numbers at any later time."
    name = f"{key}-receipt.json"
    st.download_button("Download the receipt", file, name, key=f"receipt_{key}", on_click="ignore", help=why)
