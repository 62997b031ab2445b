"""Stored validation runs: one Parquet file each, with held-out scores and no text.

A run never changes. Its rows are as restricted as the labelled file, and reach people only through views.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, StudyError
from ..released import Source
from .files import make_folder, replacing
from .settings import FORMAT, check_format
from .study import Study

RUNS = "runs"
"""The study's folder of runs, and the stage that holds the demo's."""
INTERNAL, EXTERNAL = "internal", "external"
SUBGROUP = "by "
"""Starts the name of each subgroup column."""
_FACTS = b"undertold.run"


@dataclass(frozen=True, eq=False)
class Run:
    """One model, validated once."""

    id: str
    facts: Mapping[str, Any]
    """What was asked and found. `systems` titles the score columns of `items`, and `digests` has each set's."""
    items: pd.DataFrame
    """`validation`, `label`, `cluster`, then each system's held-out probability and each subgroup column."""

    @property
    def title(self) -> str:
        """The model, outcome and data, as a list of runs shows them."""
        return self.facts["title"]

    def rows(self, validation: str) -> pd.DataFrame:
        """Give the items of the internal or the external set."""
        return self.items[self.items["validation"] == validation]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One system's scores on one set of items that it was not trained on."""

    key: str
    """`<run id>.<validation>.<system>`, which lasts and is safe in an address."""
    system: str
    """Such as "TF-IDF logistic regression"."""
    data: str
    """The outcome, the data and the set, in words."""
    digest: str
    """Equal for two of these only if they have the same items, labels and clusters in the same order."""
    labels: np.ndarray
    scores: np.ndarray
    clusters: np.ndarray
    source: Source


def arrays(rows: pd.DataFrame, system: str = "score") -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the labels, one system's probabilities and the clusters of some of a run's items."""
    return rows["label"].to_numpy(), rows[system].to_numpy(), rows["cluster"].to_numpy()


def run_ids(study: Study) -> tuple[str, ...]:
    """Name a study's runs, newest first. Runs come and go without a new build, so don't cache this."""
    return tuple(_paths(study))


def read_run(study: Study, run_id: str) -> Run:
    """Open one of a study's runs."""
    if not (path := _paths(study).get(run_id)):
        raise InputError(f"This study has no run named {run_id!r}. `undertold runs STUDY` lists them.")
    return _read(path)


def held_out(study: Study) -> list[HeldOut]:
    """List every stored system's scores, newest run first. A run that can't be read is passed over."""
    return [
        HeldOut(
            f"{run.id}.{validation}.{column}",
            system,
            f"{run.facts['outcome']} in {run.facts['source']}, {validation}",
            digest,
            *arrays(run.rows(validation), column),
            Source(run.facts["source"], run.facts["synthetic"], study.policy.sentence),
        )
        for run in readable_runs(study)
        for validation, digest in run.facts["digests"].items()
        for column, system in run.facts["systems"].items()
    ]


def readable_runs(study: Study) -> list[Run]:
    """Open every run that can be opened, newest first, so that one damaged file doesn't hide the rest."""
    runs = []
    for path in _paths(study).values():
        try:
            runs.append(_read(path))
        except StudyError:
            continue
    return runs


def write_run(run: Run, folder: Path) -> None:
    """Store a run in one step, readable by its owner alone."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.Table.from_pandas(run.items, preserve_index=False)
    facts = json.dumps({"format": FORMAT, **run.facts}, ensure_ascii=False)
    make_folder(folder)
    with replacing(folder / f"{run.id}.parquet", private=True) as file:
        pq.write_table(table.replace_schema_metadata({_FACTS: facts}), file)


def _paths(study: Study) -> dict[str, Path]:
    own = sorted((study.folder / RUNS).glob("*.parquet"), reverse=True)
    built = sorted(study.build.stages[RUNS].folder.glob("*.parquet")) if RUNS in study.build.stages else []
    return {path.stem: path for path in (*own, *built)}


@lru_cache(maxsize=128)
def _read(path: Path) -> Run:
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            facts, items = json.loads((file.schema_arrow.metadata or {})[_FACTS]), file.read().to_pandas()
    except (OSError, ValueError, KeyError):
        raise StudyError(f"The run {RUNS}/{path.name} can't be read. Delete it and validate again.") from None
    check_format(facts.get("format"))
    return Run(path.stem, facts, items)
