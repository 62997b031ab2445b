"""The studies made in the browser, and the uploads that they are made from."""

import re
import secrets
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..errors import StudyError, UndertoldError
from .builds import CURRENT
from .files import make_folder, replacing, saving, write_whole
from .home import demo_folder, home, served_folder, studies_folder
from .settings import SETTINGS
from .study import Study, open_study

CHOICES = "choices.toml"
_ABANDONED_SECONDS = 24 * 3600


class Upload:
    """An uploaded file, where only its owner can read it. It is deleted with this object unless a study keeps it."""

    def __init__(self, name: str, content: bytes | memoryview) -> None:
        make_folder(_uploads())
        sweep()
        with saving(_uploads()):
            self._folder = TemporaryDirectory(dir=_uploads())
        self.path = Path(self._folder.name) / (re.sub(r"[^\w .()-]", "_", name)[-100:].strip(". ") or "records")
        with replacing(self.path, private=True) as file:
            file.write(content)


def list_studies(*also: Path) -> list[Study]:
    """Open every study on the shelf, the one being served and any others named, newest first."""
    studies = []
    for folder in {*(path.parent for path in studies_folder().glob(f"*/{CURRENT}")), served_folder(), *also}:
        with suppress(UndertoldError):
            studies.append(open_study(folder))
    return sorted(studies, key=lambda study: study.build.id, reverse=True)


def unfinished_studies() -> list[Path]:
    """List the studies that were begun here and have no build yet."""
    begun = [path.parent for path in studies_folder().glob(f"*/{CHOICES}")]
    return [folder for folder in begun if not any((folder / name).exists() for name in (CURRENT, SETTINGS))]


def left_unfinished(folder: Path) -> str:
    """Say what became of a study that an earlier server began, whose build may have outlived it."""
    return (
        f"Undertold was stopped while it built “{folder.name}”. If that build went on, the study will appear under "
        "Open another study. If not, start from its file again."
    )


def begin_study(title: str, records: Mapping[str, Any], model: Mapping[str, Any]) -> Path:
    """Make a folder that no other study has, and put the uploads and the choices to build from in it."""
    import tomlkit

    stem = re.sub(r"[\W_]+", "-", title.lower())[:50].strip("-") or "study"
    with saving(studies_folder() / stem):
        studies_folder().mkdir(parents=True, exist_ok=True)
        for number in count(1):
            folder = studies_folder() / (stem if number == 1 else f"{stem}-{number}")
            if folder != demo_folder():
                with suppress(FileExistsError):
                    folder.mkdir(mode=0o700)
                    break
        try:
            files = {
                key: str(keep(folder, Path(records[key]))) for key in ("file", "narratives_file") if key in records
            }
            tables = {"title": title, "records": {**records, **files}, "model": model}
            write_whole(folder / CHOICES, tomlkit.dumps(tables))
        except StudyError:
            shutil.rmtree(folder, ignore_errors=True)
            raise
    return folder


def end_study(folder: Path) -> None:
    """Tidy up after a first build: study.toml now has the choices, or else there is no study to keep uploads for."""
    if folder in unfinished_studies():
        shutil.rmtree(folder, ignore_errors=True)
    else:
        (folder / CHOICES).unlink(missing_ok=True)


def keep(study: Path, file: Path) -> Path:
    """Copy an upload into a study, so that one command can rebuild it. A file named by its path stays where it is."""
    if not file.is_relative_to(_uploads()):
        return file
    kept = study / "uploads" / secrets.token_hex(4) / file.name
    make_folder(kept.parent)
    with replacing(kept, private=True) as target, file.open("rb") as source:
        shutil.copyfileobj(source, target)
    return kept


def drop_if_unused(study: Path, kept: Path) -> None:
    """Delete an upload that `keep` copied, unless study.toml has come to name it."""
    if kept.parent.parent == study / "uploads" and kept.parent.name not in (study / SETTINGS).read_text("utf-8"):
        shutil.rmtree(kept.parent, ignore_errors=True)


def _uploads() -> Path:
    return home() / "uploads"


def sweep() -> None:
    """Delete the uploads and unfinished studies that a stopped server left behind a day or more ago."""
    for folder in [*_uploads().glob("*"), *unfinished_studies()]:
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(folder)
