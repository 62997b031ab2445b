"""Making and changing studies."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ..build.added import AddedFile, add_records
from ..build.atlas import atlas_stage, sweep_topics
from ..build.atom_files import write_atoms
from ..build.choices import anchored, settle
from ..build.coding import add_demo_coding
from ..build.demo import build_demo, leave_demo
from ..build.narratives import build_narratives
from ..build.places import rebuild_places
from ..disclosure.gate import release_public
from ..errors import InputError
from ..progress import Progress, portion, silent
from ..released import Released
from ..study.access_log import note
from ..study.draft import new_build
from ..study.files import private_files
from ..study.narratives import Narratives
from ..study.settings import SETTINGS, read_toml, validated
from ..study.study import Study, StudyLike, folder_of, open_study
from ..text.vector_files import WordVectors, write_vectors
from ..topics.settings import Embedding, ModelSettings, check_topics
from ..views import atlas as atlas_views
from ..views.wording import listed, percent
from .questions import as_names

File = str | PathLike[str]


def build(
    study: StudyLike,
    *,
    records: File | None = None,
    text: str | Sequence[str] | None = None,
    id: str | Sequence[str] | None = None,
    roles: Mapping[str, str] | None = None,
    narratives: File | None = None,
    topics: int | None = None,
    seed: int | None = None,
    embedding: Embedding | None = None,
    vectors: File | None = None,
    atoms: File | None = None,
    mask: Sequence[str] | None = None,
    abbreviations: Mapping[str, str] | None = None,
    choices: File | None = None,
    quick: bool = False,
    progress: Progress = silent,
) -> Study:
    """Build a study from a file of records; without one, rebuild it from the choices in its study.toml.

    `choices` names a TOML file with `[records]` and `[model]` tables, which the other options override.
    """
    folder, here = folder_of(study), Path.cwd()
    filed, home = (read_toml(Path(choices)), Path(choices).resolve().parent) if choices else ({}, here)
    text, id, mask = (None if names is None else as_names(names) for names in (text, id, mask))
    asked_records = anchored(filed.get("records"), home) | anchored(
        {"file": records, "text": text, "id": id, "roles": roles, "narratives_file": narratives}, here
    )
    asked_model = anchored(filed.get("model"), home) | anchored(
        {"topics": topics, "seed": seed, "embedding": embedding, "vectors": vectors, "atoms": atoms}
        | {"mask": mask, "abbreviations": abbreviations},
        here,
    )
    with new_build(folder) as draft:
        if "file" not in asked_records or not draft.stages:
            rebuild_places(draft, folder)
        # A study of counties alone has nothing more to rebuild.
        if asked_records or asked_model or draft.settings.section("records") or not draft.stages:
            record_choices, model = settle(folder, draft.settings, asked_records, asked_model)
            saved = [] if "file" in asked_records else draft.settings.section("added") or []
            if "file" in asked_records and (dropped := draft.settings.section("added")):
                progress(f"Starting afresh: the {len(dropped)} file(s) added with `apply` are no longer included", 0.0)
            added = [validated(AddedFile, anchored(one, folder), where=SETTINGS) for one in saved]
            build_narratives(
                draft, record_choices, model, quick=quick, progress=portion(progress, 0, 0.7 if added else 0.95)
            )
            if not draft.stages["records"].facts["synthetic"]:
                leave_demo(draft, folder)
            for one in added:
                add_records(draft, one, progress=lambda step, _: progress("Adding later records", 0.8))
        draft.changes |= {"title": filed["title"]} if "title" in filed else {}
        progress("Saving", 0.95)
    return open_study(folder)


def demo(
    study: StudyLike, *, records: int = 30_000, seed: int = 0, quick: bool = False, progress: Progress = silent
) -> Study:
    """Build a study of synthetic deaths with planted effects."""
    folder = folder_of(study)
    with new_build(folder) as draft:
        truth = build_demo(draft, folder, records=records, seed=seed, quick=quick, progress=portion(progress, 0, 0.95))
        progress("Saving", 0.95)
    built = open_study(folder)
    add_demo_coding(built, seed=seed, mentions=truth)
    return built


def apply(study: StudyLike, *, records: File, narratives: File | None = None, progress: Progress = silent) -> Released:
    """Add a file of records under the frozen model, and report what was added and how well the model fits it."""
    folder = open_study(study).folder
    added = AddedFile(**anchored({"file": records, "narratives_file": narratives}, Path.cwd()))
    with new_build(folder) as draft:
        report = add_records(draft, added, progress=progress)
    return _describe_addition(open_study(folder), report)


def atlas(study: StudyLike, *, progress: Progress = silent) -> Study:
    """Add the atlas's layout and stability to a study that was built quickly. No other number changes."""
    folder = folder_of(study)
    open_study(folder).part(Narratives)  # Says what to supply if there are no narratives.
    with new_build(folder) as draft:
        atlas_stage(draft, progress=progress)
    return open_study(folder)


def sweep(study: StudyLike, *, topics: Sequence[int] | None = None, progress: Progress = silent) -> Released:
    """Measure models with other numbers of topics, to help choose one. The study's own model stays."""
    opened = open_study(study)
    sizes = sorted(set(topics or atlas_views.sweep_sizes(opened)))
    for size in sizes:
        validated(ModelSettings, {"topics": size})
        check_topics(size, len(opened.part(Narratives).terms))
    atlas_views.save_sweep(opened, sweep_topics(opened.build.stages, sizes, progress=progress))
    return atlas_views.sweep(opened)


def export_model(study: StudyLike, *, vectors: File | None = None, atoms: File | None = None) -> None:
    """Write the study's word vectors and atoms, each in the form that its file's suffix names."""
    opened = open_study(study)
    narratives = opened.part(Narratives)
    if not (vectors or atoms):
        raise InputError("Name a file for the vectors, the atoms or both.")
    note(opened, "Exported the model", " and ".join(["vectors"] * bool(vectors) + ["atoms"] * bool(atoms)))
    if atoms:
        with private_files(Path(atoms)) as path:
            write_atoms(narratives.atoms, path)
    if vectors:
        with private_files(Path(vectors)) as path:
            write_vectors(WordVectors(narratives.terms, narratives.vectors), path)


def _describe_addition(study: Study, report: Mapping[str, Any]) -> Released:
    row = {"records_read": report["report"]["records"]} | {
        name: report[name] for name in ("added", "repeated_ids", "unknown_share")
    }
    finding = f"Added {row['added']:,} records under the same topics."
    if row["repeated_ids"]:
        finding += f" Skipped {row['repeated_ids']:,} whose ids the study already has."
    if row["added"]:
        finding += f" {percent(row['unknown_share']).capitalize()} of their words are unknown to the model."
    notes = []
    if row["added"] and report["columns_missing"]:
        notes.append(
            f"The file has no values for {listed(report['columns_missing'])}; the new records are Unknown there."
        )
    for column, levels in report["new_levels"].items():
        notes.append(f"New in {column}: {listed(levels) if len(levels) <= 6 else f'{len(levels)} levels'}.")
    released = release_public(pd.DataFrame([row]), study.part(Narratives).source())
    return released.described(title="Records added", finding=finding, notes=tuple(notes))
