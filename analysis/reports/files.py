"""Writing a report's files without losing anyone's work, and reading their receipts back."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..progress import Progress, silent
from ..study.files import replacing, saving
from ..study.study import Study
from . import seals
from .contents import Report, compose
from .receipts import Receipts, read_receipts
from .seals import LARGEST

NAMES = {".html": "report.html", ".pptx": "slides.pptx", ".xlsx": "tables.xlsx", ".json": "receipts.json"}


@dataclass(frozen=True)
class Written:
    """The files of a report, and what its maker should know."""

    files: tuple[Path, ...]
    figures: int
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Opened:
    """What a report's file says."""

    receipts: Receipts
    edited: frozenset[int] = frozenset()
    """The figures that the file no longer shows as their receipts have them."""
    notes: tuple[str, ...] = ()


def write(study: Study, out: Path, *, progress: Progress = silent) -> Written:
    """Write the format that `out`'s suffix names, or every format into the folder `out`."""
    suffix = "" if out.is_dir() else out.suffix.lower()
    if suffix and suffix not in NAMES:
        hint = " For a PDF, print the web page from a browser." * (suffix == ".pdf")
        raise InputError(f"End the name with {', '.join(NAMES)}, or name a folder to get all four.{hint}")
    targets = {suffix: out} if suffix else {kind: out / name for kind, name in NAMES.items()}
    if not suffix and out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Name a folder, or end the name with {', '.join(NAMES)}.")
    _refuse_to_lose(*targets.values())

    report, made = compose(study, progress=progress), {}
    notes = list(report.left_out)
    for place, (kind, path) in enumerate(targets.items()):
        progress(f"Writing {NAMES[kind]}", 0.5 + place / len(targets) / 2)
        made[path], remarks = as_bytes(report, kind)
        notes += remarks
    _refuse_to_lose(*made)
    for path, data in made.items():
        with saving(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, private=not study.published) as file:
            file.write(data)
    return Written(tuple(made), len(report.exhibits), (*notes, report.audit))


def write_page(path: Path, page: str) -> None:
    """Write a web page that people go on to fill in, and never over one that they have."""
    _refuse_to_lose(path)
    with replacing(path) as file:
        file.write(seals.sealed(f"{page}\n<!-- {seals.BLANK} -->\n".encode()))


def as_bytes(report: Report, suffix: str) -> tuple[bytes, list[str]]:
    """Give one format's file, and what it lacks. Each format's libraries load only when it is wanted."""
    if suffix == ".pptx":
        from . import slides

        return slides.write(report)
    if suffix == ".xlsx":
        from . import workbook

        return workbook.write(report), []
    if suffix == ".html":
        from . import webpage

        return webpage.write(report), []
    return receipts_file(report.receipts), []


def receipts_file(receipts: Receipts) -> bytes:
    """Write receipts as JSON."""
    return seals.sealed(json.dumps(receipts.model_dump(mode="json") | {"seal": seals.BLANK}).encode() + b"\n")


def to_verify(path: Path) -> list[Path]:
    """Give a file itself. In a report's folder the receipts speak for every file but those that were saved again."""
    if not path.is_dir():
        return [path]
    others = (path / name for suffix, name in NAMES.items() if suffix != ".json")
    return [*(one for one in others if one.is_file() and not seals.is_untouched(read_file(one))), path / NAMES[".json"]]


def read_file(path: Path) -> bytes:
    """Read a report, unless it is too large to be one."""
    if not path.is_file():
        raise InputError(f"There is no file at {path}. Give a report's .html, .pptx, .xlsx or .json file.")
    _refuse_past(path.stat().st_size)
    return path.read_bytes()


def open_report(data: bytes) -> Opened:
    """Read any of the four formats, whatever the file is called."""
    _refuse_past(len(data))
    data, unchecked = data.removeprefix(b"\xef\xbb\xbf"), "its words and tables outside the figures"
    if data.lstrip().startswith(b"{"):
        return Opened(read_receipts(data))
    if not data.startswith(b"PK"):
        from . import webpage

        receipts, edited = webpage.read(data)
    else:
        from . import slides, workbook

        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                _refuse_past(seals.unpacked_size(archive))
                is_deck = "ppt/presentation.xml" in archive.namelist()
            receipts, edited = (slides if is_deck else workbook).read(data)
        except seals.UNPACKING:
            raise InputError("This file can't be unpacked. It may be damaged.") from None
        unchecked = "its pictures, its tables and any text but the findings" if is_deck else unchecked
    note = f"This file was saved again after Undertold wrote it. These are not checked: {unchecked}."
    return Opened(receipts, frozenset(edited), () if seals.is_untouched(data) else (note,))


def _refuse_to_lose(*paths: Path) -> None:
    for path in paths:
        size = path.stat().st_size if path.is_file() else None
        if path.exists() and (size is None or size > LARGEST or (size and not seals.is_untouched(path.read_bytes()))):
            raise InputError(
                f"{path} exists, and either Undertold didn't write it or it has been edited since. Choose another "
                "name, so that it isn't lost."
            )


def _refuse_past(size: int) -> None:
    if size > LARGEST:
        raise InputError(f"This file is over {LARGEST // 10**6} MB, packed or unpacked, which no report is.")
