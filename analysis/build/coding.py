"""The demo's finished example of coding, by simulated coders who go through the same steps as real ones."""

import numpy as np
import pandas as pd

from ..coding.classifier import score_by_search
from ..demo import coders
from ..demo.deaths import generate_deaths
from ..study.coding import batches, desk
from ..study.coding.entries import ABSENT, DISPUTED, PRESENT, Batch, Sheet, Task
from ..study.coding.log import Log, digest_rows, open_log, stored
from ..study.coding.scoring import find_terms, read_features
from ..study.coding.sheets import SIMULATED_CODER
from ..study.study import Study

_CODES = {f"demo-{code.theme}": code for code in coders.CODES}
_AUTHOR = f"{SIMULATED_CODER} 1"


def add_demo_coding(study: Study, *, seed: int, mentions: pd.DataFrame | None = None) -> None:
    """Give a demo its code sheets, a practice batch, a random batch and a reviewed sample, unless it has them.

    `mentions` is the truth from `generate_deaths`, which is run again if it isn't given.
    """
    log = open_log(study)
    if study.workspace.current("coding demo").get("finished") == log.corpus:
        return
    truth = generate_deaths(records=len(log.ids), seed=seed).mentions if mentions is None else mentions
    # What is there was simulated for other records, or by a run that was stopped.
    log.save((f"archive/{key}", {"archived": True}, _AUTHOR) for key, one in log.batches.items() if one.simulated)
    log.save((f"sheet/{key}", stored(_sheet(code)), _AUTHOR) for key, code in _CODES.items() if key not in log.versions)
    keys, words, rng = tuple(_CODES), coders.CODES[0].words, np.random.default_rng(seed)
    scores = score_by_search(study.part(read_features), log.narratives.index.mentions(words), find_terms(study, words))
    everyone, pairs = (batches.Team(_AUTHOR, readers, simulated=True) for readers in (0, 2))
    for batch in (
        batches.practice_batch(log, keys, scores, size=12, team=everyone, seed=seed),
        batches.random_batch(log, keys, size=600, team=pairs, seed=seed),
        batches.draw_sample(log, keys[0], scores, ranking="the search", size=400, team=pairs, seed=seed),
    ):
        _simulate(log, batch, truth, rng)
    study.workspace.save("coding demo", "finished", log.corpus)


def _sheet(code: coders.DemoCode) -> Sheet:
    rules = (code.definition, code.present_when, code.absent_when, code.examples)
    return Sheet(code.name, *rules, search={"words": code.words}, words=code.words)


def _simulate(log: Log, batch: Batch, mentions: pd.DataFrame, rng: np.random.Generator) -> None:
    """Code alone, recode the disagreements, and adjudicate what is left. Practice stops after the first step."""
    rows = [log.rows[record] for record in batch.records]
    places, texts = {record: place for place, record in enumerate(batch.records)}, digest_rows(log.study, rows)
    readers = coders.pick_readers(len(rows), batch.readers or len(coders.MISSES), rng)
    truth = {key: mentions[_CODES[key].theme].to_numpy()[rows] for key in batch.codes}
    said = {key: coders.first_answers(truth[key], readers, rng) for key in batch.codes}

    def entry(what: str, round: int, record: str, key: str, present: bool, author: str) -> tuple[str, object, str]:
        task = Task(batch.key, round, record, key, 1, texts[places[record]], log.corpus)
        return desk.entry(what, task, PRESENT if present else ABSENT, author)

    def code(round: int, pairs: list[tuple[str, str]]) -> None:
        log.save(
            entry("answer", round, record, key, present, f"{SIMULATED_CODER} {reader + 1}")
            for record, key in pairs
            for reader, present in zip(readers[places[record]], said[key][places[record]], strict=True)
        )

    def disputed() -> list[tuple[str, str]]:
        return [pair for pair, item in log.items(batch).items() if item.verdict == DISPUTED]

    code(1, [(record, key) for record in batch.records for key in batch.codes])
    if batch.kind != "practice" and disputed():
        said = {key: coders.recoded_answers(truth[key], said[key], rng) for key in batch.codes}
        code(desk.open_recoding(log, batch, author=_AUTHOR), disputed())
        log.save([entry("decision", 1, record, key, truth[key][places[record]], _AUTHOR) for record, key in disputed()])
