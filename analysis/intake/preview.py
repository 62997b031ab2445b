"""What a file would become, for its owner to check before a build. It holds names and levels, never a record."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from .choices import RecordChoices
from .columns import propose_id, propose_roles, propose_text
from .records import SAMPLE_ROWS, read_records
from .tables import TableFile

_PREVIEW_ROWS = 20_000
_READ_WHOLE_BYTES = 20_000_000


@dataclass(frozen=True)
class Proposal:
    """A file's columns, and a first guess at what they are for. `choices.text` is empty if there is no good guess."""

    columns: list[str]
    text_columns: list[str]
    """Those of the file that holds the narratives."""
    choices: RecordChoices


@dataclass(frozen=True)
class Preview:
    """The outcome of some choices, on a whole file or the top of a large one."""

    summary: str
    notes: tuple[str, ...]
    levels: dict[str, dict[str, list[str]]]
    """For each factor, its levels in order, each with the file's values that it gathers."""
    sources: dict[str, str]
    left_out: dict[str, str]
    """Why each of the other columns is left out."""


def propose(file: Path, narratives_file: Path | None = None) -> Proposal:
    """Guess what each column is for. Unlike a build, this doesn't stop at a guess that it can't make."""
    table = TableFile(file)
    second = TableFile(narratives_file) if narratives_file else table
    sample, text = second.read(second.names, rows=SAMPLE_ROWS).table, tuple[str, ...]()
    with suppress(InputError):
        text = propose_text(sample)
    roles = propose_roles([name for name in table.names if name not in text], {})
    choices = RecordChoices(
        file=file, narratives_file=narratives_file, text=text, id=propose_id(table.names), roles=roles
    )
    return Proposal(table.names, second.names, choices)


def preview(choices: RecordChoices) -> Preview:
    """Read enough of a file to show its levels and what would be left out."""
    records = read_records(choices, rows=None if choices.file.stat().st_size < _READ_WHOLE_BYTES else _PREVIEW_ROWS)
    report, count = records.report, len(records.ids)
    layout = " in the NVDRS layout" if records.choices.preset == "nvdrs" else ""
    summary = f"{choices.file.name} has {'' if report['whole_file'] else 'more than '}{count:,} records{layout}."
    notes = [f"Rows set aside as {reason}: {rows:,}." for reason, rows in report["set_aside"].items()]
    if not report["whole_file"]:
        notes = [f"The levels shown are those of the first {count:,} rows. The build reads them all."]
    elif report.get("narratives_without_record"):
        notes.append("Some narratives in the second file have an id that no record has. They will not be used.")
    if layout:
        notes.append("NVDRS codes are read without the official code book, so check the levels against yours.")

    levels: dict[str, dict[str, list[str]]] = {}
    for name, grouping in records.groupings.items():
        levels[name] = {level: [] for level in records.factors[name].cat.categories}
        for value, level in grouping.items():
            levels[name][level].append(value)
    return Preview(summary, tuple(notes), levels, records.sources, report["columns_left_out"])


def read_abbreviations(typed: str) -> dict[str, str]:
    """Read lines such as "lkw = last known well"."""
    lines = {number: line.partition("=") for number, line in enumerate(typed.splitlines(), 1) if line.strip()}
    for number, (short, _, long) in lines.items():
        if not (short.strip() and long.strip()):
            raise InputError(f"Write line {number} of the abbreviations as: short form = what it stands for.")
    return {short.strip(): long.strip() for short, _, long in lines.values()}
