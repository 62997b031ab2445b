"""Settling a build's choices from what was asked now and what study.toml remembers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..intake.choices import RecordChoices
from ..intake.tables import column_names
from ..study.settings import SETTINGS, Settings, validated
from ..text.cells import plain_name
from ..topics.settings import ModelSettings

_PATHS = ("file", "narratives_file", "vectors", "atoms")
# Forgetting these could show what the owner hid, so they outlast a change of file.
_LASTING_FOR_RECORDS = ("levels", "leave_out", "age_bands")
_LASTING_FOR_MODEL = ("mask", "abbreviations")


def anchored(table: Mapping[str, Any] | None, folder: Path) -> dict[str, Any]:
    """Drop what is unset from a table of choices, and resolve its paths from `folder`."""
    given = {name: value for name, value in (table or {}).items() if value is not None}
    return given | {name: (folder / Path(given[name]).expanduser()).resolve() for name in _PATHS if name in given}


def portable(table: Mapping[str, Any], study: Path) -> dict[str, Any]:
    """Name the files inside a study by relative paths, so that its folder can be moved."""
    inside = (name for name in _PATHS if name in table and Path(table[name]).is_relative_to(study))
    return {**table, **{name: Path(table[name]).relative_to(study).as_posix() for name in inside}}


def settle(
    study: Path, settings: Settings, records: Mapping[str, Any], model: Mapping[str, Any]
) -> tuple[RecordChoices, ModelSettings]:
    """Lay the asked choices over the saved ones. Naming a records file starts afresh, but for what must last."""
    saved_records, saved_model = (anchored(settings.section(name), study) for name in ("records", "model"))
    if "file" not in records and "file" not in saved_records:
        raise InputError(f"Name the file of records (--records FILE): {SETTINGS} doesn't have one yet.")
    if "file" in records:
        saved_model = {name: saved_model[name] for name in _LASTING_FOR_MODEL if name in saved_model}
        if "file" in saved_records:
            kept = choices_for_file(validated(RecordChoices, saved_records), records["file"], None)
            saved_records = {name: getattr(kept, name) for name in _LASTING_FOR_RECORDS}
    roles = {**saved_records.get("roles", {}), **records.get("roles", {})}
    # Masking one more word must not bring back the others. Only an edit of study.toml takes one off the list.
    added_to = {
        "mask": list(dict.fromkeys([*saved_model.get("mask", ()), *model.get("mask", ())])),
        "abbreviations": {**saved_model.get("abbreviations", {}), **model.get("abbreviations", {})},
    }
    record_choices = validated(RecordChoices, {**saved_records, **records, "roles": roles})
    return record_choices, validated(ModelSettings, {**saved_model, **model, **added_to})


def choices_for_file(choices: RecordChoices, file: Path, narratives_file: Path | None) -> RecordChoices:
    """Carry choices over to another file, leaving behind those about optional columns that it lacks."""
    present = {plain_name(name) for name in column_names(file)}
    roles = {role: column for role, column in choices.roles.items() if not column or plain_name(column) in present}
    known = present | {role for role, column in roles.items() if column}
    return choices.model_copy(
        update={
            "file": file,
            "narratives_file": narratives_file,
            "roles": roles,
            "levels": {name: levels for name, levels in choices.levels.items() if plain_name(name) in known},
            "keep": tuple(name for name in choices.keep if plain_name(name) in present),
            "leave_out": tuple(name for name in choices.leave_out if plain_name(name) in present),
        }
    )
