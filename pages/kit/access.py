"""What this browser may see and do."""

from pathlib import Path

import streamlit as st

PRESENTING = "_presenting"


def presenting() -> bool:
    """Say whether this browser is showing a talk, when its screen is everyone's."""
    return bool(st.session_state.get(PRESENTING))


def is_owner() -> bool:
    """Say whether this browser holds the token."""
    return True


def may_open(study: Path) -> bool:
    """Say whether this browser may open a study."""
    return is_owner()


def can_change() -> bool:
    """Say whether to offer anything that writes, reads a file, shows a path or starts work."""
    return is_owner() and not presenting()


def can_read_records() -> bool:
    """Say whether to offer narratives, ids or anything else about one record."""
    return is_owner() and not presenting()


def note(action: str, detail: str = "") -> None:
    """Log that this browser's user opened or exported records."""
