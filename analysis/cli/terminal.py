"""What every command shares: tables go to stdout; sentences, notes and progress go to stderr."""

import io
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

import pandas as pd
from cyclopts import Parameter

from .. import jobs
from ..errors import InputError
from ..progress import Progress
from ..released import Released
from ..views.export import to_csv, to_json

Format = Annotated[Literal["table", "csv", "json"], Parameter(help="How to print the rows.")]
Download = Annotated[bool, Parameter(help="Fetch the model from Hugging Face if it is not on this machine.")]
Repeated = list[str] | None

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
# A name may be "BMI >= 30" or "Sex (1=male)". And since names match whatever their punctuation, a split at the first
# sign would take `sex!=Male` for `sex=Male`.
_PAIR = re.compile(r"((?:\([^()]*\)|[<>!~^]\s*=|[^=])++)=(.*)", re.DOTALL)


def print_result(result: Released, format: Format, *, brief: Iterable[str] | None = None) -> None:
    """Print a result. `brief` names the columns for the table form, where all of them wouldn't fit."""
    source = result.source
    for sentence in (source.synthetic and f"{source.synthetic}.", result.finding, *result.notes):
        tell(sentence)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    if format == "table":
        sys.stdout.write(_aligned(result.table if brief is None else result.table[list(brief)]))
    else:
        sys.stdout.write(to_csv(result) if format == "csv" else to_json(result) + "\n")
    sys.stdout.flush()
    jobs.tell_page(outcome=" ".join([result.finding, *result.notes]))


def tell(sentence: str) -> None:
    """Write a note to stderr. Control characters in people's text could drive the terminal, so they are dropped."""
    if sentence:
        sys.stderr.write(_CONTROL.sub(" ", sentence) + "\n")


def pairs(option: str, entries: Repeated, *, form: str) -> list[tuple[str, str]]:
    """Split a repeated `NAME=VALUE` option."""
    split = [_PAIR.fullmatch(entry) for entry in entries or ()]
    if not all(found and found[1].strip() for found in split):
        raise InputError(f"Write {option} as {form}.")
    return [(found[1].strip(), found[2].strip()) for found in split if found]


def filters(where: Repeated) -> dict[str, list[str]]:
    """Gather `--where COL=VALUE` options by column."""
    levels: dict[str, list[str]] = {}
    for column, level in pairs("--where", where, form="COL=VALUE, such as sex=Female, once for each level to keep"):
        levels.setdefault(column, []).append(level)
    return levels


def references(on: list[str]) -> dict[str, str | None]:
    """Split `--on COL[=REFERENCE]` options."""
    split = (found.groups() if (found := _PAIR.fullmatch(entry)) else (entry, "") for entry in on)
    return {name.strip(): level.strip() or None for name, level in split}


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show progress as a bar on a terminal and as a line a step in a log, and pass it to a page that waits."""
    from rich import console, progress

    terminal, last_step = console.Console(stderr=True), ""
    columns = (progress.SpinnerColumn(), progress.BarColumn(), progress.TimeElapsedColumn(), "{task.description}")
    with progress.Progress(*columns, console=terminal, transient=True, disable=not terminal.is_terminal) as bar:
        task = bar.add_task("Starting", total=1)

        def report(step: str, fraction: float) -> None:
            nonlocal last_step
            bar.update(task, description=step, completed=fraction)
            jobs.tell_page(step=step, fraction=fraction)
            if step != last_step and not terminal.is_terminal:
                tell(f"[{fraction:4.0%}] {step}")
            last_step = step

        yield report


def _aligned(table: pd.DataFrame) -> str:
    columns = []
    for name, column in table.items():
        cells = [str(name), *map(_cell, column.astype(object).where(column.notna(), None))]
        align, width = str.rjust if pd.api.types.is_numeric_dtype(column) else str.ljust, max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    return "".join("  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or abs(value) >= 1e-3 else f"{value:.2e}"
    text = "-" if value is None else ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return _CONTROL.sub(" ", text).replace("\n", " ")
