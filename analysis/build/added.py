"""Adding records under the frozen model: the vocabulary, vectors and atoms stay, so topics and labels do too."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, ConfigDict

from ..errors import InputError, MissingPartError
from ..intake.choices import RecordChoices
from ..intake.records import Records, read_records
from ..progress import Progress
from ..study.draft import Draft
from ..study.factors import Factor
from ..study.narratives import read_factors
from ..text.cells import UNKNOWN
from ..text.corpus import BATCH, cut_narratives
from .choices import choices_for_file, portable
from .model import assignment_stage
from .records import factors_of, input_digests, is_synthetic, storing_narratives, write_records
from .text import TextStages, read_vocabulary


class AddedFile(BaseModel):
    """One `[[added]]` table of study.toml."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    file: Path
    narratives_file: Path | None = None


def add_records(draft: Draft, added: AddedFile, *, progress: Progress) -> dict[str, Any]:
    """Add a file's records, skipping ids that the study has. Returns counts of what happened."""
    if "atoms" not in draft.stages:
        raise MissingPartError("This study has no topic model to apply. Build it from a file of records first.")
    progress("Reading records", 0.0)
    before = draft.stages["records"]
    old_ids, old_factors = before.table("ids")["id"].combine_chunks(), list(read_factors(before).values())
    saved = RecordChoices.model_validate(before.facts["choices"])
    # Whatever groups the old records must group the new, however few or varied they are.
    saved = saved.model_copy(
        update={"keep": tuple(factor.column for factor in old_factors), "number_rows": not saved.id}
    )
    choices = choices_for_file(saved, added.file, added.narratives_file)
    parts: list[pa.Table] = []
    files, records = input_digests(choices), read_records(choices, store=parts.append)
    if is_synthetic(added.file) != before.facts["synthetic"]:
        raise InputError(
            "Real and synthetic records can't share a study, since every figure says which it shows. Build a new "
            "study from this file."
        )

    ids, fresh = _new_ids(records, old_ids, seen_before=files in [one["inputs"] for one in _files_of(before.facts)])
    narratives = pa.concat_tables(parts).rename_columns(before.facts["columns"]).filter(fresh)
    new_factors = {factor.name: replace(factor, codes=factor.codes[fresh]) for factor in factors_of(records)}
    new_levels = {old.column: _new_levels(old, new_factors[old.name]) for old in old_factors if old.name in new_factors}
    corpus = cut_narratives(narratives) if len(ids) else None
    terms, unknown = read_vocabulary(draft.stages["vocabulary"]).read(corpus) if corpus is not None else (None, None)
    report = {
        "inputs": files,
        "report": records.report,
        "added": len(ids),
        "repeated_ids": len(fresh) - len(ids),
        "unknown_share": unknown,
        "new_levels": {column: levels for column, levels in new_levels.items() if levels},
        "columns_missing": [factor.column for factor in old_factors if factor.name not in new_factors],
    }
    if corpus is None or terms is None:
        return report

    def make(out: Path) -> dict[str, Any]:
        all_ids = pa.concat_arrays([old_ids, ids])
        factors = [_extended(factor, new_factors.get(factor.name), len(ids)) for factor in old_factors]
        with storing_narratives(out) as store:
            for part in chain(before.batches("narratives", BATCH), [narratives]):
                store(part)
        stored = write_records(out, all_ids, factors)
        return {**before.facts, **stored, "added": [*before.facts["added"], report]}

    # These are made again only if another release made them, or their files are damaged.
    text = TextStages(draft)
    text.index()
    text.terms()
    del text
    draft.stage("records", [before.key, files], make)
    progress("Indexing words", 0.3)
    TextStages(draft).extend(corpus, terms)
    progress("Reading each narrative for its topics", 0.7)
    assignment_stage(draft)
    earlier = draft.changes.get("added", draft.settings.section("added")) or []
    draft.changes["added"] = [*earlier, portable(added.model_dump(mode="json", exclude_none=True), draft.study)]
    return report


def _files_of(facts: Any) -> list[Any]:
    return [facts, *facts["added"]]


def _new_ids(records: Records, old_ids: pa.Array, *, seen_before: bool) -> tuple[pa.Array, np.ndarray]:
    """Give the ids to add, and mark their rows. Row numbers carry on from the study's last."""
    if records.choices.id:
        ids = records.ids.cast(old_ids.type)
        fresh = ~pc.is_in(ids, old_ids).to_numpy(zero_copy_only=False)
    else:
        ids = pa.array(np.arange(len(records.ids)) + len(old_ids) + 1).cast(old_ids.type)
        fresh = np.full(len(ids), not seen_before)
    return ids.filter(fresh), fresh


def _new_levels(old: Factor, new: Factor) -> list[str]:
    """List the levels that the study lacks. A role with none in common is the same column coded another way."""
    used = [new.levels[code] for code in np.unique(new.codes) if new.levels[code] != UNKNOWN]
    lacked = [level for level in used if level.casefold() not in {known.casefold() for known in old.levels}]
    if old.name in ("manner", "sex", "race") and used == lacked and len(used) > 1:
        raise InputError(
            f"The column {old.column!r} is coded differently from the study's ({', '.join(old.levels[:6])}), so its "
            "groups would split in two. Recode it in the file, or map its values under [records.levels] in "
            "study.toml and rebuild."
        )
    return lacked


def _extended(old: Factor, new: Factor | None, records: int) -> Factor:
    """Append records to a factor. A level keeps the study's spelling, and a column that the file lacks is unknown."""
    new = new or replace(old, levels=(UNKNOWN,), codes=np.zeros(records, np.int16))
    used = [new.levels[code] for code in np.unique(new.codes)]
    spelling = {level.casefold(): level for level in (*used, *old.levels)}
    levels = list(dict.fromkeys(spelling[level.casefold()] for level in (*old.levels, *used)))
    if all(level[0].isdigit() or level == UNKNOWN or level.startswith("Under ") for level in levels):
        levels.sort(key=lambda level: int("0" + level[: len(level) - len(level.lstrip("0123456789"))]))
    levels.sort(key=lambda level: level == UNKNOWN)
    code = {level.casefold(): place for place, level in enumerate(levels)}
    codes = [np.array([code.get(level.casefold(), 0) for level in one.levels])[one.codes] for one in (old, new)]
    return replace(old, levels=tuple(levels), codes=np.concatenate(codes))
