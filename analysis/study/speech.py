"""Stored analyses of speech: one JSON file each, with no text and no row for any speaker."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from secrets import token_hex
from typing import Any

import pandas as pd

from ..errors import InputError, StudyError
from .files import make_folder, replacing
from .settings import FORMAT, check_format
from .study import Study

FOLDER = "speech"
LATEST = "latest"


@dataclass(frozen=True, eq=False)
class SpeechRun:
    """What one analysis found."""

    tables: Mapping[str, pd.DataFrame]
    facts: Mapping[str, Any]
    """What was asked, of what, and the counts that the notes need."""


def run_ids(study: Study) -> list[str]:
    """Name a study's analyses, newest first. They come without a new build, so don't cache this."""
    return sorted((path.stem for path in (study.folder / FOLDER).glob("*.json")), reverse=True)


def write_run(study: Study, run: SpeechRun) -> str:
    """Store an analysis in one step, readable by its owner alone, and give its name."""
    run_id = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{token_hex(2)}"
    tables = {
        name: table.astype(object).where(table.notna(), None).to_dict("list") for name, table in run.tables.items()
    }
    make_folder(study.folder / FOLDER)
    with replacing(study.folder / FOLDER / f"{run_id}.json", private=True) as file:
        file.write(json.dumps({"format": FORMAT, "facts": run.facts, "tables": tables}).encode())
    return run_id


def read_run(study: Study, run_id: str) -> SpeechRun:
    """Open a stored analysis by its name, or the `latest`."""
    known = run_ids(study)
    run_id = known[0] if known and run_id == LATEST else run_id
    if run_id not in known:
        raise InputError(
            f"This study has no analysis of speech named {run_id!r}. It has: {', '.join(known) or 'none'}."
        )
    try:
        stored = json.loads((study.folder / FOLDER / f"{run_id}.json").read_bytes())
        check_format(stored["format"])
        tables = {
            name: pd.DataFrame(table).fillna(float("nan")).infer_objects() for name, table in stored["tables"].items()
        }
        return SpeechRun(tables, stored["facts"])
    except (OSError, ValueError, LookupError, TypeError):
        raise StudyError(f"{FOLDER}/{run_id}.json can't be read. Delete it and run the analysis again.") from None
