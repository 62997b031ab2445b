"""A study's builds, past and present, and removing past ones. Nothing is removed unless its owner asks."""

import shutil
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import DamagedError, InputError, StudyError, system_reason
from .builds import BUILDS, MANIFEST, REMOVED, read_build
from .draft import only_writer
from .study import open_study


@dataclass(frozen=True)
class KeptBuild:
    """A build whose files are on disk."""

    id: str
    is_current: bool
    records: int | None
    """None if it holds none, or can't be read."""
    size: int
    """In bytes, without the files that it shares with a later build."""


def kept_builds(folder: Path) -> list[KeptBuild]:
    """List the current build, then the others from the newest."""
    current, kept, seen = open_study(folder).build.id, [], set[int]()
    homes = {stage.parent for stage in (folder / BUILDS).glob("[!.]*/*/") if _is_build(stage.parent)}
    for home in sorted(homes, key=lambda home: (home.name == current, home.name), reverse=True):
        sizes = {found.st_ino: found.st_size for found in map(Path.stat, home.glob("*/*"))}
        size = sum(size for file, size in sizes.items() if file not in seen)
        kept.append(KeptBuild(home.name, home.name == current, _records_in(folder, home.name), size))
        seen.update(sizes)
    return kept


def remove_builds(folder: Path, ids: Collection[str] | None) -> int:
    """Delete the files of these earlier builds, or with None of them all, and give their number.

    Each keeps its manifest, which says whether the study ever held real records.
    """
    open_study(folder)  # Says so if there is no study, before a lock is made in the folder.
    try:
        with only_writer(folder):
            earlier = [build.id for build in kept_builds(folder) if not build.is_current]
            if wrong := [name for name in ids or () if name not in earlier]:
                raise InputError(f"{wrong[0]!r} is not an earlier build of this study, so nothing was removed.")
            if not all(stage.is_whole() for stage in open_study(folder).build.stages.values()):
                raise DamagedError("The current build is damaged, so the earlier ones were kept. Build it again first.")
            chosen = [name for name in earlier if ids is None or name in ids]
            for name in chosen:
                _remove(folder / BUILDS / name)
    except OSError as error:
        raise StudyError(
            f"A build could not be removed ({system_reason(error)}). Stop the dashboard, and try again."
        ) from None
    return len(chosen)


def _is_build(home: Path) -> bool:
    return not home.is_symlink() and any((home / name).is_file() for name in (MANIFEST, REMOVED))


def _records_in(folder: Path, build_id: str) -> int | None:
    with suppress(StudyError, KeyError):
        return read_build(folder, build_id).stages["records"].facts["records"]
    return None


def _remove(home: Path) -> None:
    # A rename takes no space on a full disk, and closes the build in one step.
    with suppress(FileNotFoundError):
        (home / MANIFEST).replace(home / REMOVED)
    for stage in list(home.glob("*/")):
        shutil.rmtree(stage)
