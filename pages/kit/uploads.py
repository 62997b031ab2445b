"""Asking for a file: by upload, or by its path when it is too large for one."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from analysis.errors import InputError
from analysis.study.shelf import Upload

from . import access

T = TypeVar("T")
TABLES = "CSV or TSV (plain or gzipped), Excel, Parquet, Stata, SAS, SPSS or JSON Lines."


def require() -> None:
    """End the page or block, saying why, unless this browser may bring files."""
    access.require(access.can_use_files(), "Reading a file")


def file(label: str, *, key: str, about: str = TABLES) -> Path | None:
    """Ask for one file. An upload is private, and lasts until it is replaced or the browser's session ends."""
    require()
    left, right = st.columns([3, 2])
    uploaded = left.file_uploader(label, key=f"_upload_{key}")
    with right.container(gap="xxsmall"):
        typed = st.text_input(
            "Or, for a large file, its path on this computer", key=f"_path_{key}", disabled=uploaded is not None
        )
        st.caption(about)
    saved = _saved(key, [uploaded] if uploaded else [])
    return saved[0] if saved else typed_path(typed)


def files(label: str, *, key: str, about: str = TABLES) -> list[Path]:
    """Ask for any number of uploads, which last as `file`'s do."""
    require()
    return _saved(key, st.file_uploader(label, accept_multiple_files=True, key=f"_upload_{key}", help=about))


def typed_path(text: str) -> Path | None:
    """Read a path as people paste it: Windows' "Copy as path" adds quotation marks."""
    require()
    try:
        return Path(text).expanduser().resolve() if (text := text.strip(" \"'")) else None
    except (RuntimeError, ValueError, OSError):
        raise InputError("That is not a path on this computer. Paste the whole path, from its drive or /.") from None


def remembered(name: str, question: Hashable, answer: Callable[[], T]) -> T:
    """Keep the latest answer of this name for this browser alone, since it comes from a file that no study holds."""
    key = f"_remembered {name}"
    if key not in st.session_state or st.session_state[key][0] != question:
        with st.spinner("Reading the file"):
            st.session_state[key] = question, answer()
    return st.session_state[key][1]


def _saved(key: str, uploaded: list[UploadedFile]) -> list[Path]:
    ids = tuple(one.file_id for one in uploaded)
    saved = remembered(f"upload {key}", ids, lambda: [Upload(one.name, one.getbuffer()) for one in uploaded])
    return [one.path for one in saved]
