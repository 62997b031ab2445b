"""Bringing in a file of records, and correcting what is proposed for it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from analysis.errors import InputError
from analysis.intake.choices import ROLES, RecordChoices
from analysis.intake.columns import describe_left_out
from analysis.intake.preview import Preview, preview, propose
from analysis.study.factors import ROLE_TITLES

from . import show, uploads

_NONE = "None"
_LEVELS_SHOWN = 6


def files(key: str) -> tuple[Path | None, Path | None]:
    """Ask for a file of records, and for a second one if the narratives are kept apart."""
    records = uploads.file("Records", key=key)
    apart = st.checkbox("The narratives are in a second file", key=f"_apart_{key}")
    narratives = (
        uploads.file("Narratives", key=f"{key}_second", about="Joined to the records by id.") if apart else None
    )
    return (None if apart and not narratives else records), narratives


def corrected_choices(file: Path, narratives_file: Path | None) -> RecordChoices:
    """Show what the columns are taken for and how their values are grouped, and let the user change all of it."""
    stamp = [(path, path.is_file() and path.stat().st_mtime_ns) for path in (file, narratives_file) if path]
    proposal = uploads.remembered("proposal", tuple(stamp), lambda: propose(file, narratives_file))
    # Corrections belong to one file, so its widgets and edits are named after it.
    own, first = f"_{hash((file, narratives_file))}", proposal.choices
    edits = st.session_state.setdefault(f"{own} edits", {"levels": {}, "keep": (), "leave_out": ()})

    summary = st.container()
    left, right = st.columns(2)
    text = left.multiselect("Narratives", proposal.text_columns, first.text, key=f"{own} text")
    ids = right.multiselect(
        "Record id",
        proposal.columns,
        first.id,
        key=f"{own} id",
        placeholder="None: number the rows",
        help="The column, or columns together, that no two records share.",
    )
    cells = dict(zip(ROLES, [cell.container(gap="xxsmall") for _ in range(3) for cell in st.columns(3)], strict=True))
    options = ["", *proposal.columns]
    roles = {
        role: cell.selectbox(
            ROLE_TITLES[role],
            options,
            options.index(first.roles.get(role, "")),
            lambda column: column or _NONE,
            key=f"{own} {role}",
        )
        for role, cell in cells.items()
    }
    if not text:
        raise InputError("Choose the column or columns that hold the narratives.")

    grouped = {name: values for (name, column), values in edits["levels"].items() if roles.get(name, column) == column}
    used = {*text, *ids, *roles.values()}
    grouped = {name: values for name, values in grouped.items() if name in ROLES or name not in used}
    unwanted = tuple(column for column in edits["leave_out"] if column not in used)
    changes = {"text": tuple(text), "id": tuple(ids), "number_rows": not ids, "roles": roles}
    choices = first.model_copy(update=edits | changes | {"levels": grouped, "leave_out": unwanted})
    seen = uploads.remembered("preview", (*stamp, choices.model_dump_json()), lambda: preview(choices))
    with summary:
        st.html(f'<p class="ut-finding">{show.escape(seen.summary)}</p>')
        show.notes(*seen.notes)
    for role, cell in cells.items():
        if roles[role]:
            cell.caption(show.inert(_in_brief(seen, role, roles[role])))
    show.notes(*describe_left_out(seen.left_out))
    with st.expander("Rename or merge levels"):
        _regroup(seen, edits, own)
    with st.expander("Other columns to filter and group by"):
        _other_columns(seen, edits, own, [name for name in proposal.columns if name not in used])
    return choices


def _in_brief(seen: Preview, role: str, column: str) -> str:
    if role not in seen.levels:
        return f"Not used: it {seen.left_out.get(column, 'is left out')}."
    levels = list(seen.levels[role])
    if len(levels) <= _LEVELS_SHOWN:
        return " · ".join(levels)
    return f"{len(levels):,} levels: {' · '.join([*levels[:3], '…', *levels[-2:]])}"


def _regroup(seen: Preview, edits: dict[str, Any], own: str) -> None:
    if not seen.levels:
        st.caption("This file has no column to group by.")
        return
    left, right = st.columns([2, 3], gap="medium")
    name = left.selectbox(
        "Column", seen.levels, format_func=lambda name: ROLE_TITLES.get(name, name), key=f"{own} factor"
    )
    levels, slot = seen.levels[name], (name, seen.sources[name])
    values_key, level_key = f"{own} values {slot}", f"{own} level {slot}"
    values = sorted(value for gathered in levels.values() for value in gathered)
    chosen = left.multiselect("These values", values, format_func=lambda value: value or "(blank)", key=values_key)
    level = left.selectbox(
        "Belong to the level",
        levels,
        None,
        key=level_key,
        placeholder="Choose one, or type a new name",
        accept_new_options=True,
    )

    def regroup() -> None:
        edits["levels"].setdefault(slot, {}).update(dict.fromkeys(chosen, level))
        st.session_state[values_key], st.session_state[level_key] = [], None

    with left.container(horizontal=True):
        st.button("Regroup", disabled=not (chosen and level), on_click=regroup)
        st.button(
            "Undo", type="tertiary", disabled=slot not in edits["levels"], on_click=edits["levels"].pop, args=[slot]
        )
    if name == "age":
        starts = edits.get("age_bands", RecordChoices.model_fields["age_bands"].default)
        _edit(left.multiselect, "Age bands start at", range(1, 101), starts, edits, "age_bands", own)
    gathers = [", ".join(value or "(blank)" for value in gathered) for gathered in levels.values()]
    table = pd.DataFrame({"Level": list(levels), "Values in the file": gathers})
    right.dataframe(table, hide_index=True, height=min(35 * len(table) + 38, 318), alt="Each level and its values")


def _other_columns(seen: Preview, edits: dict[str, Any], own: str, others: list[str]) -> None:
    kept = [column for column in seen.sources.values() if column in others]
    show.notes(f"Kept: {', '.join(kept)}." if kept else "No other column has few enough values to group by.")
    left, right = st.columns(2)
    wanted = [name for name in others if name in seen.left_out or name in edits["keep"]]
    _edit(
        left.multiselect,
        "Leave out as well",
        [name for name in others if name in kept or name in edits["leave_out"]],
        edits["leave_out"],
        edits,
        "leave_out",
        own,
    )
    _edit(
        right.multiselect,
        "Keep after all",
        [name for name in wanted if name not in edits["leave_out"]],
        edits["keep"],
        edits,
        "keep",
        own,
    )


def _edit(
    widget: Callable[..., Any], label: str, options: Any, now: Any, edits: dict[str, Any], name: str, own: str
) -> None:
    """Offer a choice that the preview above it depends on, so it is noted before the page runs again."""
    key = f"{own} {name}"
    chosen = [option for option in now if option in options]
    widget(label, options, chosen, key=key, on_change=lambda: edits.update({name: tuple(st.session_state[key])}))
