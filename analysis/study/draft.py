"""Writing a build so that, however the process ends, the study serves either the old one or the new."""

import hashlib
import os
import platform
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..assets import ASSETS, ROOT
from ..errors import DamagedError, StudyError, system_reason
from .builds import BUILDS, CURRENT, MANIFEST, Stage, current_build_id, file_sizes, read_build
from .files import digest_of, save_json
from .settings import FORMAT, Settings, read_settings, write_settings
from .study import PUBLISHED

_LIBRARIES = ("undertold", "numpy", "scipy", "numba", "pandas", "pyarrow", "gensim")
_DRAFT, _LOCK = ".draft", ".lock"


@dataclass(eq=False)
class Draft:
    """The next build. It starts with every stage of the current one, so a change to one part keeps the others."""

    folder: Path
    settings: Settings
    stages: dict[str, Stage]
    changes: dict[str, Any] = field(default_factory=dict)
    """Keys and tables to write to study.toml if the build succeeds."""

    @property
    def study(self) -> Path:
        """The study's folder."""
        return self.folder.parent.parent

    def stage(self, name: str, inputs: Any, make: Callable[[Path], Mapping[str, Any] | None]) -> Stage:
        """Reuse the stage if its `inputs` (any JSON value) are unchanged, or let `make` fill a new folder.

        What `make` returns goes into the manifest as the stage's facts.
        """
        key = digest_of([name, inputs, _code_digest()])
        if name not in self.stages or self.stages[name].key != key or not self.stages[name].is_whole():
            out = self.folder / f".{name}-{secrets.token_hex(4)}"
            out.mkdir()
            facts = dict(make(out) or {})
            self.stages[name] = Stage(out, key, facts | {"files": file_sizes(out)})
        return self.stages[name]

    def drop(self, *names: str) -> None:
        """Leave these stages out of the new build."""
        for name in names:
            self.stages.pop(name, None)


@contextmanager
def new_build(study: Path, *, publishing: bool = False) -> Iterator[Draft]:
    """Hold the study's lock while stages are made; publish them if the block ends well, and else change nothing."""
    builds = study / BUILDS
    new_folders = [folder for folder in (builds, study) if not folder.exists()]
    if study.is_file():
        raise StudyError(f"{study} is a file. Name a folder for the study.")
    try:
        builds.mkdir(mode=0o700, parents=True, exist_ok=True)
        with only_writer(study):
            try:
                settings, (current, before) = read_settings(study), _current_stages(study)
                if PUBLISHED in before and not publishing:
                    raise StudyError(
                        "That folder is a published study, which anyone may open, so nothing can be built into it. "
                        "Change the restricted study, and publish again."
                    )
                (builds / _DRAFT).mkdir()
                draft = Draft(builds / _DRAFT, settings, dict(before))
                yield draft
                if current and draft.stages == before:
                    write_settings(study, draft.changes)
                else:
                    _serve(draft)
            finally:
                shutil.rmtree(builds / _DRAFT, ignore_errors=True)
                if new_folders and not (study / CURRENT).exists():
                    with suppress(OSError):
                        (builds / _LOCK).unlink()
                        for folder in new_folders:
                            folder.rmdir()
    except OSError as error:
        raise StudyError(f"The build could not be written ({system_reason(error)}). The study is as it was.") from None


@contextmanager
def only_writer(study: Path) -> Iterator[None]:
    """Hold the lock on a study's builds, which the system releases if the process is killed."""
    try:
        with FileLock(study / BUILDS / _LOCK, timeout=0):
            # Whoever holds the lock is the only writer, so any draft here belongs to a build that was killed.
            shutil.rmtree(study / BUILDS / _DRAFT, ignore_errors=True)
            yield
    except Timeout:
        raise StudyError("Another build of this study is running. Wait for it to finish, or cancel it.") from None


def _current_stages(study: Path) -> tuple[str | None, dict[str, Stage]]:
    """Give the build to start from. A damaged one is none, so that building again can mend the study."""
    with suppress(DamagedError):
        if current := current_build_id(study):
            return current, dict(read_build(study, current).stages)
    return None, {}


def _serve(draft: Draft) -> None:
    """Make the draft the current build. All that takes space comes before the first rename, in case the disk fills."""
    made = datetime.now(UTC)
    build_id, home = f"{made:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}", _seal(draft, made)
    (draft.folder / CURRENT).write_text(f"{build_id}\n", encoding="utf-8")
    _flush(draft.folder / CURRENT)
    write_settings(draft.study, draft.changes)
    home.rename(draft.study / BUILDS / build_id)
    (draft.folder / CURRENT).replace(draft.study / CURRENT)


def _seal(draft: Draft, made: datetime) -> Path:
    """Gather the stages under their names, and write the manifest last."""
    home = draft.folder / "build"
    home.mkdir()
    for name, stage in draft.stages.items():
        if stage.folder.parent == draft.folder:
            for path in stage.folder.iterdir():
                _flush(path)
        shutil.copytree(stage.folder, home / name, copy_function=_link)
    stages = {name: {"key": stage.key, "facts": stage.facts} for name, stage in draft.stages.items()}
    libraries = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES if find_spec(name)}
    manifest = {"format": FORMAT, "made": made.isoformat(timespec="seconds"), "libraries": libraries, "stages": stages}
    save_json(home / MANIFEST, manifest)
    _flush(home / MANIFEST)
    return home


def _link(source: str, target: str) -> None:
    """Share an unchanged file between builds, or copy it on a drive that has no hard links."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
        _flush(Path(target))


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@cache
def _code_digest() -> str:
    """Fingerprint the code that makes stages, so that another release's stage is never taken for this one's."""
    digest = hashlib.sha256()
    for folder in ("build", "intake", "topics", "places", "prediction", "demo", "text", "stats"):
        for path in sorted((ROOT / "analysis" / folder).rglob("*.py")):
            digest.update(path.read_bytes())
    for path in sorted((ASSETS / "lexicons").glob("*.txt")):
        digest.update(path.read_bytes())
    return digest.hexdigest()
