"""What this browser may see and do.

The door (`door/middleware.py`) decides who connects. These answers are for one run of a page, and are asked afresh in
fragments and callbacks too, since a study can be rebuilt, or a person taken off the list, while a page is open.
"""

import time
from pathlib import Path

import streamlit as st

from analysis.errors import NoAnswerError
from analysis.study import access_log
from analysis.study.builds import current_build_id
from analysis.study.openness import is_public

from . import session
from .door import visitors

PRESENTING = "_presenting"
_NOTED = "_access_noted"
_SAME_READING_SECONDS = 600


def presenting() -> bool:
    """Say whether this browser is showing a talk, when its screen is everyone's."""
    return bool(st.session_state.get(PRESENTING))


def is_owner() -> bool:
    """Say whether this browser holds the token."""
    return _visitor().has_token


def person() -> str:
    """Give the email address of whoever signed in here and is on the list, or nothing."""
    return _visitor().email


def may_open(study: Path) -> bool:
    """Say whether this browser may open a study."""
    return _visitor().may_open(study)


def is_admitted() -> bool:
    """Say whether this browser may still see the study that it is on, at the build that it sees."""
    visitor, folder = _visitor(), session.folder()
    if not visitor.may_open(folder):
        return False
    return (
        visitor.is_cleared or not current_build_id(folder) or visitor.may_open(folder, build=session.study().build.id)
    )


def can_change() -> bool:
    """Say whether to offer anything that writes, reads a file, shows a path or starts work."""
    return is_owner() and not presenting() and is_admitted()


def can_use_files() -> bool:
    """Say whether to offer uploads and the server's own files, which may be restricted whatever the study is."""
    return can_change() and _visitor().is_cleared


def can_code() -> bool:
    """Say whether to take this browser's answers as a coder's."""
    return (is_owner() or bool(person())) and can_read_records()


def can_read_records() -> bool:
    """Say whether to offer narratives, ids or anything else about one record."""
    return not presenting() and is_admitted() and not session.study().published


def why_not(what: str) -> str:
    """Say why this browser is not offered something, which `what` names at the start of a sentence."""
    if presenting():
        return f"{what} is put away during a talk."
    if is_owner():
        return f"{what} needs sign-in when the dashboard is used from another computer."
    return f"{what} is for whoever runs this dashboard. If that is you, open the link that it printed when it started."


def require(allowed: bool, what: str) -> None:
    """End the page or block with `why_not`, unless `allowed`."""
    if not allowed:
        raise NoAnswerError(why_not(what))


def note(action: str, detail: str = "") -> None:
    """Log that this browser's user opened or exported records. Call it first: if it fails, nothing may be shown."""
    visitor, study, noted = _visitor(), session.study(), st.session_state.setdefault(_NOTED, {})
    if not (visitor.has_token or visitor.email) and is_public(study.folder):
        return
    # Every click draws the page again, and that is no new reading.
    reading, now = (study.folder, study.build.id, action, detail), time.monotonic()
    if reading not in noted or now - noted[reading] > _SAME_READING_SECONDS:
        who = visitor.email or f"Link holder ({access_log.account()})"
        access_log.note(study, action, detail, who=who, through="dashboard")
        noted[reading] = now


def _visitor() -> visitors.Visitor:
    return visitors.find(st.context.headers.get(visitors.KEY_HEADER))
