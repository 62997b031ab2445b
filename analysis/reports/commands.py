"""The command that prints a result's table: the ordinary one where it can say the whole question, or else `ask`."""

import json
import re
import shlex
from collections.abc import Iterable
from typing import Any

from ..errors import InputError
from ..views.asking import Asked, in_short

STUDY = "STUDY"
"""Stands for the study's folder, since a report never holds a path."""

_ORDINARY = {
    "rows": ["quality", STUDY],
    "missing": ["quality", STUDY, "--check", "missing"],
    "lengths": ["quality", STUDY],
    "sites": ["quality", STUDY, "--check", "sites"],
    "statement": ["data-statement", STUDY],
    "topics": ["topics", STUDY],
    "concepts": ["concepts", STUDY],
    "prevalence": ["prevalence", STUDY],
    "regression": ["regress", STUDY],
    "differences": ["differences", STUDY],
    "paperwork": ["paperwork", STUDY],
    "trend": ["trend", STUDY],
    "movers": ["movers", STUDY],
    "double_lasso": ["lasso", STUDY],
    "corrected_count": ["count", STUDY],
}
# An option's parser trims spaces, takes a leading hyphen for another option, and reads a leading bracket as JSON.
_PLAIN = re.compile(r"[^\s\-\[{](.*\S)?")


class _UnsayableError(Exception):
    """The ordinary command has no way to say a part of the question."""


def command(asked: Asked) -> str:
    """Write the command for a POSIX shell, quoted so that people's text stays text."""
    question = in_short(asked)
    try:
        if asked.view not in _ORDINARY:
            raise _UnsayableError
        words = _ORDINARY[asked.view] + [word for key, value in question.items() for word in _options(key, value)]
    except _UnsayableError:
        words = ["ask", STUDY, asked.view, *(f"{key}={_written(value)}" for key, value in question.items())]
    return shlex.join(["undertold", *words])


def read_choices(entries: Iterable[str]) -> dict[str, Any]:
    """Read the `NAME=VALUE` words of `ask`. A value is JSON if it can be, and otherwise text."""
    split = [entry.partition("=") for entry in entries]
    if not all(equals for _, equals, _ in split):
        raise InputError("Write each choice as NAME=VALUE, such as by=sex.")
    return {name: _read(text) for name, _, text in split}


def _options(key: str, value: Any) -> list[str]:
    option = f"--{key.replace('_', '-')}"
    match key, value:
        case "adjust_length", False:
            return ["--no-length"]
        case "weighted" | "state_effects", False:
            return ["--weights" if key == "weighted" else "--fixed-effects", "none"]
        case "clustered", bool():
            return ["--cluster", "state" if value else "none"]
        case _, True:
            return [option]
        case "subject" | "question", dict():
            return [word for part in value.items() for word in _options(*part)]
        case "words", list():
            if len(set(value)) < len(value):
                raise _UnsayableError
            return [option, ",".join(_plain(word, without=",;") for word in value)]
        case "controls" | "without" | "keep", [_, *_]:
            return [option, ",".join(f'"{name}"' if "," in _plain(name, without='"') else name for name in value)]
        case "states" | "also_select_on", [_, *_]:
            return [word for name in value for word in (option.removesuffix("s"), _plain(name, without=","))]
        case "on" | "where", [_, *_]:
            if key == "on" and len(dict(value)) < len(value):
                raise _UnsayableError
            pairs = (_plain(name, without="=") + ("" if to is None else f"={_plain(to)}") for name, to in value)
            return [word for pair in pairs for word in (option, pair)]
        case "topic" | "periods" | "sample", int():
            return [option, _plain(str(value))]
        case "by" | "concept" | "level" | "split" | "code" | "outcome" | "exposure" | "penalty", str():
            return [option, _plain(value)]
    raise _UnsayableError


def _plain(text: str, *, without: str = "") -> str:
    # The parser also reads "none" and "null" as no value at all.
    if not (_PLAIN.fullmatch(text) and text.isprintable()) or set(without) & set(text) or _is_nothing(text):
        raise _UnsayableError
    return text


def _is_nothing(text: str) -> bool:
    return text.lower() in ("none", "null")


def _written(value: Any) -> str:
    if isinstance(value, str) and value.isprintable() and _read(value) == value:
        return value
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text if text.isprintable() else json.dumps(value, separators=(",", ":"))


def _read(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
