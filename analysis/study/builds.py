"""Immutable builds: a folder of stages and a manifest, named by `CURRENT`."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import BAD_NPY, DamagedError
from .settings import check_format

CURRENT = "CURRENT"
BUILDS = "builds"
MANIFEST = "manifest.json"
REMOVED = "removed.json"
"""What a removed build's manifest is renamed to. It is all that stays of the build."""


@contextmanager
def _reading(path: Path) -> Iterator[Path]:
    try:
        yield path
    except (OSError, KeyError, *BAD_NPY) as error:
        if any((folder / REMOVED).exists() for folder in path.parents[:2]):
            raise DamagedError(
                "This build has been removed. For the current one, reload the page or open the study again."
            ) from None
        reason = error.strerror if isinstance(error, OSError) and error.strerror else "it is damaged"
        raise DamagedError(
            f"The study's {path.parent.name}/{path.name} can't be read ({reason}). "
            "Restore the study folder from a backup, or build it again."
        ) from None


@dataclass(frozen=True, eq=False)
class Stage:
    """One step's output."""

    folder: Path
    key: str
    """A digest of everything that the step read."""
    facts: Mapping[str, Any]
    """What the manifest records about it."""

    def is_whole(self) -> bool:
        """Say whether each file is still there, at the size that it was written with."""
        return file_sizes(self.folder).items() >= self.facts["files"].items()

    def array(self, name: str) -> np.ndarray:
        """Map `<name>.npy`, read-only, so that only the pages in use take memory."""
        with _reading(self.folder / f"{name}.npy") as path:
            return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))

    def json(self, name: str) -> Any:
        """Read `<name>.json`."""
        with _reading(self.folder / f"{name}.json") as path:
            return json.loads(path.read_bytes())

    def table(self, name: str, columns: list[str] | None = None) -> pa.Table:
        """Read `<name>.parquet`."""
        import pyarrow.parquet as pq

        with _reading(self.folder / f"{name}.parquet") as path, pq.ParquetFile(path) as file:
            return file.read(columns)

    def batches(self, name: str, rows: int) -> Iterator[pa.Table]:
        """Read `<name>.parquet` some `rows` at a time."""
        import pyarrow.parquet as pq

        with _reading(self.folder / f"{name}.parquet") as path, pq.ParquetFile(path, pre_buffer=False) as file:
            for batch in file.iter_batches(rows):
                yield pa.Table.from_batches([batch])

    def row(self, name: str, row: int) -> dict[str, Any]:
        """Read one row of `<name>.parquet`, unpacking only its row group. Groups are of one size but for the last."""
        import pyarrow.parquet as pq

        with _reading(self.folder / f"{name}.parquet") as path, pq.ParquetFile(path) as file:
            group, place = divmod(row, file.metadata.row_group(0).num_rows)
            return file.read_row_group(group, use_threads=False).slice(place, 1).to_pylist()[0]


Stages = Mapping[str, Stage]


@dataclass(frozen=True, eq=False)
class Build:
    """A finished build."""

    id: str
    manifest: Mapping[str, Any]
    stages: Stages


def file_sizes(folder: Path) -> dict[str, int]:
    """Give the bytes in each of a stage's files, by name."""
    return {path.name: path.stat().st_size for path in sorted(folder.glob("*"))}


def current_build_id(folder: Path) -> str | None:
    """Name the build that a study serves, if it has one."""
    if not (folder / CURRENT).is_file():
        return None
    with _reading(folder / CURRENT) as path:
        return path.read_text(encoding="utf-8").strip()


def read_build(folder: Path, build_id: str) -> Build:
    """Open one of a study's builds."""
    home = folder / BUILDS / build_id
    if not folder.is_dir():
        raise DamagedError("The study's folder is gone. If it was moved, or is on a drive that is away, bring it back.")
    if not re.fullmatch(r"[\w-]+", build_id) or not home.is_dir():
        raise DamagedError(f"This study has no build named {build_id!r}. `undertold builds` lists its builds.")
    with _reading(home / MANIFEST) as path:
        manifest = json.loads(path.read_bytes())
        check_format(manifest["format"])
        stages = {name: Stage(home / name, stage["key"], stage["facts"]) for name, stage in manifest["stages"].items()}
    return Build(build_id, manifest, stages)
