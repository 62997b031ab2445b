"""Writing a published study."""

import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..progress import Progress, portion
from ..study.approvals import note_release, releases
from ..study.builds import BUILDS, CURRENT
from ..study.draft import new_build
from ..study.factors import Where
from ..study.files import digest_of, save_arrays, save_json, write_whole
from ..study.narratives import Narratives, has_narratives, records_digest
from ..study.places import STAGE, save_places
from ..study.study import PUBLISHED, Study, open_study
from ..views.atlas import has_atlas
from ..views.overview import model_in_words
from .clearance import LOG, Clearance, as_html
from .counties import Counties, publish_counties
from .counts import Audited, count_and_audit
from .estimates import Estimates, estimate_all
from .plan import leaving_out_rare, plan_tables
from .subjects import Subjects, gather_subjects


@dataclass(frozen=True, eq=False)
class _Narratives:
    """What is published of a study's narratives."""

    subjects: Subjects
    audited: Audited
    estimates: Estimates


def write_published(
    study: Study,
    out: Path,
    *,
    tables: Sequence[Sequence[str]] | None,
    where: Where,
    public: Collection[str],
    without_rare: bool,
    again: bool,
    by: str,
    progress: Progress,
) -> Clearance:
    """Audit everything, and only then write it to `out`: a new folder, or a published study to replace."""
    _check_folder(study, out)
    told = None
    if has_narratives(study) or tables or where:
        where = leaving_out_rare(study, tables=tables, where=where) if without_rare else where
        plan, subjects = plan_tables(study, tables=tables, where=where), gather_subjects(study)
        audited = count_and_audit(study, plan, subjects, progress=portion(progress, 0, 0.6))
        estimates = estimate_all(study, audited, subjects, progress=portion(progress, 0.6, 0.9))
        told = _Narratives(subjects, audited, estimates)
    progress("Preparing the county data", 0.9)
    counties = publish_counties(study, public=public)
    parts = _digests(study, told, counties)
    earlier, digest = _check_earlier(study, parts, again=again), digest_of(parts)
    counted = (told.audited, told.subjects) if told else None
    clearance = Clearance.of(study, counted, counties, by=by, earlier=earlier)

    progress("Saving", 0.95)
    note_release(study, parts, by=by)
    with new_build(out, publishing=True) as draft:
        draft.drop(*draft.stages)
        draft.stage(PUBLISHED, digest, lambda folder: _save(study, folder, told, counties, clearance))
        draft.stage(STAGE, digest, lambda folder: _save_counties(study, folder, counties))
        draft.changes = {"title": study.title, "crisis_line": study.settings.crisis_line, "policy": study.policy}
    published = open_study(out)
    # Two releases side by side could be subtracted.
    for folder in (out / BUILDS).iterdir():
        if folder.is_dir() and folder.name != published.build.id:
            shutil.rmtree(folder)
    # Should the disk be full, the last release's log must not pass for this one's.
    (out / LOG).unlink(missing_ok=True)
    write_whole(out / LOG, (published.build.stages[PUBLISHED].folder / LOG).read_text(encoding="utf-8"))
    return clearance


def _digests(study: Study, told: _Narratives | None, counties: Counties) -> dict[str, str]:
    """Digest what is published of the records, of each subject and of each county table that isn't public."""
    parts = {f"counties/{table['name']}": table["digest"] for table in counties.tables if not table["public"]}
    if told:
        audited, model = told.audited, study.part(Narratives).model_id
        parts["records"] = digest_of([audited.plan.tables, audited.records.tolist()])
        for subject, row in zip(told.subjects.described, audited.mentions, strict=True):
            owner = model if isinstance(subject["key"], int) else "concept"
            parts[f"{owner}/{subject['key']}"] = digest_of(row.tolist())
    return parts


def _check_earlier(study: Study, parts: dict[str, str], *, again: bool) -> list[str]:
    """List when the study was published with other numbers, and refuse if its last release is one of those."""
    past = [(made, any(parts.get(name, one) != one for name, one in then.items())) for made, then in releases(study)]
    if past and past[-1][1] and not again:
        raise InputError(
            f"This study was published with other numbers on {past[-1][0][:10]}, and someone with both releases could "
            "subtract them and work out withheld counts. If that one was never shared, or your privacy officer has "
            "reviewed the two together, say so and publish again (--again)."
        )
    return [made for made, differs in past if differs]


def _check_folder(study: Study, out: Path) -> None:
    if study.published:
        raise InputError("This study is already a published one. Publish from the restricted study that it came from.")
    if out.is_relative_to(study.folder) or study.folder.is_relative_to(out):
        raise InputError("A published study needs a folder apart from the restricted one. Name another.")
    others = {path.name for path in out.glob("*")} - {BUILDS, "jobs"}
    if not (open_study(out).published if CURRENT in others else not others and not any((out / BUILDS).glob("[!.]*"))):
        raise InputError(f"{out} already holds other files. Name a new folder, or a published study to replace.")


def _save(
    study: Study, folder: Path, told: _Narratives | None, counties: Counties, clearance: Clearance
) -> dict[str, Any]:
    (folder / LOG).write_text(as_html(clearance), encoding="utf-8")
    save_json(folder / "county_results.json", counties.results)
    facts = {"source_build": study.build.id, "policy": study.policy.model_dump(), "blanked": counties.blanked}
    if not told:
        return facts | {"data": "", "model": "", "atlas": False, "synthetic": False}
    narratives, plan = study.part(Narratives), told.audited.plan
    span = plan.span and {
        "years": plan.span.selection.levels_of(plan.span.year).tolist(),
        "periods": plan.span.periods.levels,
        "warning": plan.span.warning
        and "Some sites did not report in every year, so a change may reflect which sites report.",
    }
    described = {
        "noun": narratives.noun,
        "topics": narratives.n_topics,
        "selection": plan.selection.source.selection,
        "columns": [[name, factor.levels] for name, factor in plan.factors.items()],
        "tables": plan.tables,
        "subjects": told.subjects.described,
        "ranges": told.audited.ranges,
        "models": told.estimates.models,
        "span": span,
        "model": model_in_words(narratives),
        "statement": clearance.statement,
    }
    save_json(folder / "catalogue.json", described)
    frames = {
        "counts": told.audited.rows(told.subjects),
        "adjusted": told.estimates.adjusted,
        "odds": told.estimates.odds,
    }
    for name, rows in frames.items():
        rows.to_parquet(folder / f"{name}.parquet", index=False)
    if has_atlas(study):
        save_arrays(
            folder, **{name: np.round(study.build.stages["atlas"].array(name), 3) for name in ("places", "stability")}
        )
    synthetic = bool(narratives.source().synthetic)
    return facts | {
        "data": records_digest(study),
        "model": narratives.model_id,
        "atlas": has_atlas(study),
        "synthetic": synthetic,
    }


def _save_counties(study: Study, folder: Path, counties: Counties) -> dict[str, Any]:
    save_places(counties.places, folder)
    facts = study.build.stages[STAGE].facts if STAGE in study.build.stages else {}
    # A small file's own digest could be matched by guessing its withheld counts.
    inputs = {table["name"]: table["digest"] for table in counties.tables}
    return {"inputs": inputs, "synthetic": facts.get("synthetic", False)}
