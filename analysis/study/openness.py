"""Which studies anyone may see: published ones, and those with nothing real in them."""

import json
from functools import lru_cache
from pathlib import Path

from ..errors import UndertoldError
from . import runs, speech
from .builds import BUILDS, CURRENT, MANIFEST, REMOVED
from .settings import SETTINGS
from .study import Study, open_study


def is_public(folder: Path, *, build: str | None = None) -> bool:
    """Say whether a study, as it is now or at one build, holds nothing restricted. One that can't be read might."""
    try:
        watched = (folder / name for name in (CURRENT, SETTINGS, runs.RUNS, speech.FOLDER))
        changed = tuple((found.st_ino, found.st_mtime_ns) for found in map(Path.stat, filter(Path.exists, watched)))
        return _is_public(folder, build, changed)
    except (UndertoldError, OSError, ValueError, LookupError):
        return False


@lru_cache(maxsize=32)
def _is_public(folder: Path, build: str | None, changed: object) -> bool:
    study = open_study(folder, build=build)
    if study.published:
        return not _once_held_records(folder)  # Someone may have built records into its folder since.
    marks = [stage.facts["synthetic"] for stage in study.build.stages.values() if "synthetic" in stage.facts]
    borrowed_vectors = (study.settings.section("model") or {}).get("vectors")
    return bool(marks) and all(marks) and not (borrowed_vectors or _once_held_records(folder) or _has_real_runs(study))


def _once_held_records(folder: Path) -> bool:
    # Names, notes and coders' answers outlive the records that they were about.
    manifests = (path for name in (MANIFEST, REMOVED) for path in (folder / BUILDS).glob(f"*/{name}"))
    builds = (json.loads(path.read_bytes())["stages"] for path in manifests)
    return any("records" in stages and not stages["records"]["facts"]["synthetic"] for stages in builds)


def _has_real_runs(study: Study) -> bool:
    # A run is marked synthetic when any of its inputs is, so the mark alone doesn't clear it.
    validations = (runs.read_run(study, path.stem).facts for path in (study.folder / runs.RUNS).glob("*.parquet"))
    analyses = (speech.read_run(study, name).facts for name in speech.run_ids(study))
    return any(not facts["synthetic"] or len(facts["inputs"]) > 1 for facts in validations) or any(
        not facts["synthetic"].startswith("Synthetic data") for facts in analyses
    )
