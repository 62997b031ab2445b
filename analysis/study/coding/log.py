"""The state of a study's coding, kept up with its workspace by reading only what is new."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from threading import RLock
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ...released import Source
from ...workspace import Revision
from ..narratives import Narratives
from ..study import Study
from .entries import UNTOUCHED, Batch, Item, Sheet, Task

KIND = "coding"
_SET_BY_LOG = ("key", "version", "author", "made", "number")


def open_log(study: Study) -> "Log":
    """Give the study's coding as it stands now, whoever saved it and from whichever process."""
    return study.part(Log).refresh()


def text_digest(narratives: Iterable[str | None]) -> str:
    """Fingerprint a record's words. Line endings and spacing differ between exports, and change no answer."""
    return hashlib.sha256(" ".join(" ".join(filter(None, narratives)).split()).encode()).hexdigest()[:16]


def stored(entry: Sheet | Batch) -> dict[str, Any]:
    """Give the fields of a sheet or batch that are saved."""
    return {name: value for name, value in asdict(entry).items() if name not in _SET_BY_LOG}


class Log:
    """Get it with `open_log`. Its mappings are replaced rather than changed, so reading them needs no lock."""

    def __init__(self, study: Study) -> None:
        self.study, self.narratives = study, study.part(Narratives)
        self._records = self.narratives.stages["records"]
        self.corpus: str = self._records.facts["text"][:16]
        self.ids = self._records.table("ids")["id"].combine_chunks()
        self.lock = RLock()
        self.revision = 0
        self.coders: tuple[str, ...] = ()
        self.versions: dict[str, tuple[Sheet, ...]] = {}
        self.all_batches: dict[str, Batch] = {}
        self.archived: frozenset[str] = frozenset()
        self.recodings: dict[str, tuple[frozenset[tuple[str, str]], ...]] = {}
        """For each batch, the (record, code) pairs sent back in round 2, 3 and so on."""
        self.scores: dict[str, str] = {}
        """The saved column of each outside score, by name."""
        self.rows: dict[str, int] = {}
        """Where this build holds each batched record that it still has a narrative for."""
        self.columns: dict[str, np.ndarray] = {}
        """The saved columns that have been read."""
        self.holds: dict[tuple[str, str], tuple[str, float]] = {}
        """(batch, coder) to the record on their screen, and since when. Losing these costs only a spare reading."""
        self._items: dict[str, dict[tuple[str, str], Item]] = {}
        self._digests: dict[str, str] = {}

    @property
    def sheets(self) -> dict[str, Sheet]:
        """The newest version of each code in use."""
        return {key: versions[-1] for key, versions in self.versions.items() if not versions[-1].retired}

    @property
    def batches(self) -> dict[str, Batch]:
        """The batches in use, oldest first. A sample's further draws are archived with it."""
        return {key: one for key, one in self.all_batches.items() if self.archived.isdisjoint((key, one.extends))}

    def items(self, batch: Batch) -> Mapping[tuple[str, str], Item]:
        """Give what has been said in a batch, by (record, code)."""
        return self._items.get(batch.key, {}).copy()

    def items_of(self, code: str, batches: Iterable[Batch]) -> Iterator[tuple[Batch, str, Item]]:
        """Go through one code's records in these batches, read or not, leaving out any that the study has lost."""
        for batch in batches:
            items = self.items(batch)
            for record in batch.records if code in batch.codes else ():
                if record in self.rows:
                    yield batch, record, items.get((record, code), UNTOUCHED)

    def find_sheet(self, name: str | None) -> Sheet:
        """Find a code by its key or name. With no name, the study must have just one."""
        sheets = list(self.sheets.values())
        wanted = " ".join((name or "").split()).casefold()
        found = [sheet for sheet in sheets if name is None or wanted in (sheet.key, sheet.name.casefold())]
        if len(found) == 1:
            return found[0]
        if not sheets:
            raise InputError("This study has no code sheet yet. Write one on the Coding page.")
        problem = "Name a code with --code." if name is None else f"There is no code named {name!r}."
        raise InputError(f"{problem} This study has: {', '.join(sheet.name for sheet in sheets)}.")

    def source(self, batches: Iterable[Batch], selection: str = "") -> Source:
        """Describe a result that comes from these batches."""
        source = self.narratives.source(selection)
        marks = [source.synthetic, "Simulated coders" if any(batch.simulated for batch in batches) else ""]
        return replace(source, synthetic=". ".join(filter(None, marks)))

    def save(self, entries: Iterable[tuple[str, Any, str]]) -> None:
        """Append (key, value, author) entries, all or none. They are on disk when this returns."""
        self.study.workspace.save_all(KIND, entries)
        self.refresh()

    def refresh(self) -> "Log":
        """Take in what has been saved since the last look."""
        with self.lock:
            revisions = self.study.workspace.history(KIND, after=self.revision)
            said = [one for one in revisions if one.key.startswith(("answer/", "decision/"))]
            self._locate(
                {record for one in revisions if one.key.startswith("batch/") for record in one.value["records"]}
            )
            self._digest({one.value["record"] for one in said if one.value["corpus"] != self.corpus})
            for revision in revisions:
                self._apply(revision)
                self.revision = revision.number
        return self

    def _apply(self, revision: Revision) -> None:
        (what, _, key), value = revision.key.partition("/"), revision.value
        fields: dict[str, Any] = {name: tuple(part) if isinstance(part, list) else part for name, part in value.items()}
        if what in ("answer", "decision"):
            self._hear(what, fields.pop("value"), Task(batch=key, **fields), revision.author)
        elif what == "coder" and key not in map(str.casefold, self.coders):
            self.coders += (value["name"],)
        elif what == "sheet":
            earlier = self.versions.get(key, ())
            sheet = Sheet(**fields, key=key, version=len(earlier) + 1, author=revision.author, made=revision.made)
            self.versions = self.versions | {key: (*earlier, sheet)}
        elif what == "batch":
            self.all_batches = self.all_batches | {key: Batch(**fields, key=key, number=len(self.all_batches) + 1)}
        elif what == "archive":
            self.archived = self.archived | {key} if value["archived"] else self.archived - {key}
        # Two people may open the same round at once; the first stands.
        elif what == "round" and value["round"] == len(earlier_rounds := self.recodings.get(key, ())) + 2:
            self.recodings = self.recodings | {key: (*earlier_rounds, frozenset(map(tuple, value["items"])))}
        elif what == "scores":
            self.scores = self.scores | {key: value["column"]}

    def _hear(self, what: str, value: str, task: Task, author: str) -> None:
        items = self._items.setdefault(task.batch, {})
        item = items.get((task.record, task.code), UNTOUCHED)
        if task.corpus != self.corpus and task.text != self._digests.get(task.record):
            item = replace(item, changed=True)
        elif what == "decision":
            item = replace(item, decision=value, decided_by=author)
        else:
            answers = {**item.answers, (task.round, author): value}
            item = Item(answers, item.decision, item.decided_by, item.versions | {task.version}, item.changed)
        items[task.record, task.code] = item

    def _locate(self, records: set[str]) -> None:
        if records:
            wanted = pc.is_in(self.ids, pa.array(list(records), self.ids.type)).to_numpy(zero_copy_only=False)
            rows = np.flatnonzero(wanted & self.narratives.has_narrative)
            self.rows = self.rows | dict(zip(self.ids.take(rows).to_pylist(), rows.tolist(), strict=True))

    def _digest(self, records: set[str]) -> None:
        unknown = [record for record in records if record in self.rows and record not in self._digests]
        digests = digest_rows(self.study, [self.rows[record] for record in unknown])
        self._digests |= dict(zip(unknown, digests, strict=True))


def digest_rows(study: Study, rows: list[int]) -> list[str]:
    """Fingerprint many records, unpacking each row group that holds one just once."""
    if not rows:
        return []
    import pyarrow.parquet as pq

    digests: dict[int, str] = {}
    wanted = np.unique(rows)
    with pq.ParquetFile(study.build.stages["records"].folder / "narratives.parquet") as file:
        groups, places = np.divmod(wanted, file.metadata.row_group(0).num_rows)
        for group in np.unique(groups):
            texts = file.read_row_group(group, use_threads=False).take(places[groups == group]).to_pylist()
            digests |= {row: text_digest(one.values()) for row, one in zip(wanted[groups == group], texts, strict=True)}
    return [digests[row] for row in rows]
