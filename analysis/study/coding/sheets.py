"""Saving code sheets and naming coders."""

import secrets
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...text.spelling import written_words
from .entries import Sheet
from .log import Log, stored

LONGEST_NAME = 60
LONGEST_RULE = 4_000
SIMULATED_CODER = "Simulated coder"
_QUOTED_WORDS = 8


def add_coder(log: Log, name: str) -> str:
    """Add someone to the team, and give their name as the team has it."""
    name = _tidy(name, "A coder")
    if name.casefold().startswith(SIMULATED_CODER.casefold()):
        raise InputError("That name is kept for the demo's simulated coders. Choose another.")
    log.save([(f"coder/{name.casefold()}", {"name": name}, name)])
    return next(coder for coder in log.coders if coder.casefold() == name.casefold())


def save_sheet(log: Log, sheet: Sheet, *, author: str) -> Sheet:
    """Save a new code or, if `sheet.key` is set, its next version. `sheet.version` is the one that was edited."""
    sheet = replace(sheet, name=_tidy(sheet.name, "A code"), key=sheet.key or secrets.token_hex(4))
    rules = {
        "definition": sheet.definition,
        "rules": sheet.present_when + sheet.absent_when,
        "examples": sheet.examples,
    }
    if not sheet.definition.strip():
        raise InputError("Write a definition, so that every coder looks for the same thing.")
    if max(map(len, (sheet.definition, sheet.present_when, sheet.absent_when, sheet.examples))) > LONGEST_RULE:
        raise InputError(f"Each part of a code sheet can have at most {LONGEST_RULE:,} characters.")
    for part, text in rules.items():
        if _quotes_a_record(log, text):
            raise InputError(
                f"A passage in the {part} is word for word from a narrative. Codebooks get shared, so reword it."
            )
    with log.lock:
        latest = log.refresh().versions.get(sheet.key, (None,))[-1]
        if any(key != sheet.key and one.name.casefold() == sheet.name.casefold() for key, one in log.sheets.items()):
            raise InputError("Another code has that name. Choose a different one, or edit that code.")
        if latest and stored(latest) == stored(sheet):
            return latest
        if latest and latest.version != sheet.version:
            raise InputError(
                f"{latest.author or 'Someone'} saved version {latest.version} while you were editing. Read it among "
                "the versions, then save again to replace it."
            )
        log.save([(f"sheet/{sheet.key}", stored(sheet), author)])
        return log.versions[sheet.key][-1]


def _tidy(name: str, owner: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"{owner} needs a name of 1 to {LONGEST_NAME} characters.")
    return name


def _quotes_a_record(log: Log, text: str) -> bool:
    """Say whether a run of words is one that only a few records hold."""
    words, index = written_words(text), log.narratives.index
    runs = [" ".join(words[at : at + _QUOTED_WORDS]) for at in range(len(words) - _QUOTED_WORDS + 1)]
    floor = log.study.policy.min_word_records
    return any(0 < np.count_nonzero(index.mentions([run])) < floor for run in runs)
