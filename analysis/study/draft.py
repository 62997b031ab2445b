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
from ..errors import DamagedError, StudyError
from .builds import BUILDS, CURRENT, MANIFEST, Stage, current_build_id, read_build
from .files import digest_of, save_json, write_whole
from .settings import FORMAT, Settings, read_settings, write_settings
from .study import PUBLISHED

_LIBRARIES = ("undertold", "numpy", "scipy", "numba", "pandas", "pyarrow", "gensim")
_DRAFT = ".draft"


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
        if name not in self.stages or self.stages[name].key != key or not _is_whole(self.stages[name]):
            out = self.folder / f".{name}-{secrets.token_hex(4)}"
            out.mkdir()
            facts = dict(make(out) or {})
            self.stages[name] = Stage(out, key, facts | {"files": _sizes(out)})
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
        with FileLock(builds / ".lock", timeout=0):
            try:
                settings, (current, before) = read_settings(study), _current_stages(study)
                if PUBLISHED in before and not publishing:
                    raise StudyError(
                        "That folder is a published study, which anyone may open, so nothing can be built into it. "
                        "Change the restricted study, and publish again."
                    )
                # Whoever holds the lock is the only writer, so any draft here belongs to a build that was killed.
                shutil.rmtree(builds / _DRAFT, ignore_errors=True)
                (builds / _DRAFT).mkdir()
                draft = Draft(builds / _DRAFT, settings, dict(before))
                yield draft
                build_id = current if current and draft.stages == before else _seal(draft)
                write_settings(study, draft.changes)
                write_whole(study / CURRENT, f"{build_id}\n")
            finally:
                shutil.rmtree(builds / _DRAFT, ignore_errors=True)
                if new_folders and not (study / CURRENT).exists():
                    with suppress(OSError):
                        (builds / ".lock").unlink()
                        for folder in new_folders:
                            folder.rmdir()
    except Timeout:
        raise StudyError("Another build of this study is running. Wait for it to finish, or cancel it.") from None
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else "the disk may be full"
        raise StudyError(f"The build could not be written ({reason}). The study is as it was.") from None


def _current_stages(study: Path) -> tuple[str | None, dict[str, Stage]]:
    """Give the build to start from. A damaged one is none, so that building again can mend the study."""
    with suppress(DamagedError):
        if current := current_build_id(study):
            return current, dict(read_build(study, current).stages)
    return None, {}


def _seal(draft: Draft) -> str:
    """Gather the stages under their names, write the manifest last, and give the folder its id."""
    home = draft.folder / "build"
    home.mkdir()
    for name, stage in draft.stages.items():
        if stage.folder.parent == draft.folder:
            for path in stage.folder.iterdir():
                _flush(path)
        shutil.copytree(stage.folder, home / name, copy_function=_link)
    stages = {name: {"key": stage.key, "facts": stage.facts} for name, stage in draft.stages.items()}
    made = datetime.now(UTC)
    libraries = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES if find_spec(name)}
    manifest = {"format": FORMAT, "made": made.isoformat(timespec="seconds"), "libraries": libraries, "stages": stages}
    save_json(home / MANIFEST, manifest)
    _flush(home / MANIFEST)
    build_id = f"{made:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    home.rename(draft.folder.parent / build_id)
    return build_id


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


def _sizes(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in sorted(folder.glob("*"))}


def _is_whole(stage: Stage) -> bool:
    return _sizes(stage.folder).items() >= stage.facts["files"].items()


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
