"""Marking answers to multiple-choice reading questions in RACE's format (Lai et al. 2017)."""

import ast
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..errors import InputError
from ..text.cells import find_column

_LETTER = re.compile(r"(?:answer|option)?[\s:]*\(?([a-d])(?:[.):].*)?", re.S)
_NESTED = {"questions": "question", "options": "options", "answers": "answer"}
_UNREAD = -1


def one_row_a_question(table: pd.DataFrame) -> pd.DataFrame:
    """Put questions in one form: `passage`, `options` and `answer` (0 to 3), beside the file's other columns.

    Rows may be questions, or passages with lists of `questions`, `options` and `answers` as RACE was published.
    """
    table = table.rename(columns=lambda name: name.lower() if name.lower() in (*_NESTED, *_NESTED.values()) else name)
    if "answers" in table and "answer" not in table:
        nested = [name for name in _NESTED if name in table]
        table = table.assign(**{name: table[name].map(_as_list) for name in nested})
        if (table[nested].map(len).nunique(axis=1) > 1).any():
            raise InputError("A passage has unequal numbers of questions, options and answers. Give one of each.")
        table = table.explode(nested, ignore_index=True).rename(columns=_NESTED)
    by_name = {name.lower(): name for name in table}
    passages = table[by_name.get("example_id") or find_column(table, "article")]
    if "options" in table:
        options = [_as_list(cell) for cell in table["options"]]
    else:
        options = table[[by_name[letter] for letter in "abcd" if letter in by_name]].to_numpy().tolist()
    key = read_answers(table[find_column(table, "answer")], options)
    if (key == _UNREAD).any():
        raise InputError(f"Question {np.argmax(key == _UNREAD) + 1:,} has no answer from A to D. Give each its letter.")
    # A spreadsheet often has the passage only beside its first question.
    return table.assign(passage=passages.ffill(), options=options, answer=key)


def read_answers(answers: pd.Series, options: Sequence[Sequence[object]]) -> np.ndarray:
    """Give the option, 0 to 3, that each answer names by letter, number or text; -1 if it names none."""
    cells = [_plain(cell) for cell in answers.astype("str").fillna("").str.removesuffix(".0")]
    if (numbers := set(cells) - {""}) and numbers <= set("01234"):
        if ("0" in numbers) == ("4" in numbers):
            raise InputError(
                f"The answers in column {answers.name!r} could count from 0 or from 1. Write them as letters, A to D."
            )
        return np.array([int(cell) - ("4" in numbers) if cell else _UNREAD for cell in cells])
    return np.array([_option(cell, offered) for cell, offered in zip(cells, options, strict=True)])


def _option(answer: str, options: Sequence[object]) -> int:
    if len(answer) > 1 and answer in (texts := [_plain(str(option)) for option in options]):
        return texts.index(answer)
    return "abcd".index(found[1]) if (found := _LETTER.fullmatch(answer)) else _UNREAD


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")


def _as_list(cell: object) -> list:
    """Read a list, or one that a text file holds written out. Anything else is an empty one."""
    if isinstance(cell, str):
        try:
            cell = ast.literal_eval(cell)
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            return []
    return list(cell) if isinstance(cell, list | tuple | np.ndarray) else []
