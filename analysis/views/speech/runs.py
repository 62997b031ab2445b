"""Running the analysis on a file, a study's narratives or the synthetic example."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from ...bias.space import Space
from ...comparison.columns import as_numbers
from ...demo.speech import generate_speech
from ...disclosure.policy import Policy
from ...errors import InputError
from ...prediction.people import person_column
from ...progress import Progress, silent
from ...released import Source
from ...study.factors import Where
from ...study.narratives import Narratives
from ...study.speech import SpeechRun
from ...study.study import Study
from ...text.cells import UNKNOWN, find_column
from ...text.labels import as_classes, read_binary

SPEAKERS, SENTENCES, HOLDOUT = 1_000, 10_000, 0.3
_COPY_WORDS = 12
"""Speakers who said exactly the same, and this much, are copies."""


@dataclass(frozen=True)
class Question:
    """Which columns to use, and how much of them."""

    text: str | None = None
    speaker: str | None = None
    label: str | None = None
    positive: str | None = None
    rating: str | None = None
    where: Where = ()
    speakers: int = SPEAKERS
    sentences: int = SENTENCES
    holdout: float = HOLDOUT
    seed: int = 0

    @property
    def columns(self) -> list[str]:
        """Every column that is named."""
        return [name for name in (self.text, self.speaker, self.label, self.rating, *dict(self.where)) if name]

    def __post_init__(self) -> None:
        if (self.label is None) == (self.rating is None):
            raise InputError("Name either a column of groups (--label) or a column of ratings (--rating).")
        if min(self.speakers, self.sentences) < 20 or self.seed not in range(2**32):
            raise InputError("Allow at least 20 speakers and 20 sentences, and a seed of 0 or more.")
        if not 0.1 <= self.holdout <= 0.5:
            raise InputError("The holdout is a share of the speakers, from 0.1 to 0.5.")


@dataclass(frozen=True, eq=False)
class Said:
    """Rows of speech, before they are gathered by speaker."""

    rows: pd.DataFrame
    """`speaker`, `text` and `outcome`, which is 1 or 0 for groups; any may be null."""
    source: Source
    outcome: str
    """The cases or the ratings, in words."""
    note: str = ""
    """How the cases and the speakers were chosen, if no one named them."""


def said_in_table(table: pd.DataFrame, question: Question, source: Source) -> Said:
    """Take speech from a table with a row an utterance, or a row a speaker."""
    if not question.text:
        raise InputError("Name the column of text (--text).")

    def column(name: str) -> pd.Series:
        return table[find_column(table, name)]

    for name in dict(question.where):
        levels = [level for other, level in question.where if other == name]
        table = table[as_classes(column(name)).isin(as_classes(pd.Series(levels)))]
        if table.empty:
            raise InputError(f"No row has {name} = {' or '.join(levels)}. Check the filter.")
    if question.label:
        binary = read_binary(column(question.label), question.positive)
        outcomes, outcome, note = binary.cases, f"{binary.cases.name} “{binary.name}”", binary.note
    else:
        outcomes = as_numbers(column(str(question.rating)))
        outcome, note = str(outcomes.name), ""
    speaker = question.speaker
    if speaker is None and question.label:
        named = {find_column(table, name) for name in question.columns}
        if speaker := person_column((name for name in table if name not in named), table.__getitem__):
            note = f"{note} Rows with the same {speaker} are one speaker's; --speaker sets that.".strip()
    speakers = column(speaker) if speaker else table.index
    rows = pd.DataFrame({"speaker": speakers, "text": column(question.text).astype("str"), "outcome": outcomes})
    selection = "; ".join(f"{name}: {level}" for name, level in question.where)
    return Said(rows, replace(source, selection=selection), outcome, note)


def known_levels(study: Study, *, label: str) -> list[str]:
    """List the levels of a study's column that could be the cases."""
    factor = study.part(Narratives).factors.find(label)
    return [level for level in factor.levels if level != UNKNOWN]


def said_in_study(study: Study, question: Question) -> Said:
    """Take each record's narratives as one speaker's, grouped by one of the study's columns."""
    if not question.label or question.speaker:
        raise InputError("In a study each record is one speaker. Name a column of groups (--label), and no speaker.")
    narratives = study.part(Narratives)
    factor, selection = narratives.factors.find(question.label), narratives.select(question.where)
    records = np.flatnonzero(selection.counted & factor.known[factor.codes])
    labels = pd.Series(pd.array(factor.levels, "str").take(factor.codes[records]), name=factor.name)
    binary = read_binary(labels, None if question.positive is None else factor.levels[factor.code(question.positive)])
    stored = narratives.stages["records"]
    names = [find_column(stored.facts["columns"], question.text)] if question.text else stored.facts["columns"]
    texts = stored.table("narratives", names).take(records).to_pandas().set_axis(records)
    outcomes = binary.cases.to_numpy()
    rows = pd.concat([pd.DataFrame({"speaker": records, "text": texts[name], "outcome": outcomes}) for name in names])
    return Said(rows.dropna(), selection.source, f"{factor.title.lower()} “{binary.name}”", binary.note)


def run(
    said: Said,
    question: Question,
    space: Space,
    policy: Policy,
    *,
    reference: tuple[str, Sequence[str]] | None = None,
    progress: Progress = silent,
) -> SpeechRun:
    """Analyse speech. `reference` is a corpus's name and its texts."""
    from ...speech.findings import FEWEST, Speakers, analyse, check_sizes  # It brings in scikit-learn.

    texts, outcomes, counts = _by_speaker(said.rows, question)
    check_sizes(outcomes, max(FEWEST, policy.min_count))
    tables, facts = analyse(
        Speakers(texts, outcomes),
        space.words,
        space.vectors * space.lengths[:, None],
        reference=reference[1] if reference else None,
        sentences=question.sentences,
        holdout=question.holdout,
        word_floor=policy.min_word_records,
        hides=space.hides,
        seed=question.seed,
        progress=progress,
    )
    synthetic = said.source.synthetic or ("Synthetic word vectors" if space.source.synthetic else "")
    facts |= {"source": said.source.name, "selection": said.source.selection, "synthetic": synthetic}
    facts |= {"outcome": said.outcome, "vectors": space.source.name, "reference": reference[0] if reference else None}
    return SpeechRun(tables, facts | counts | {"outcome_note": said.note, "question": asdict(question)})


@cache
def example() -> SpeechRun:
    """Analyse the synthetic speakers, just as a file would be."""
    demo, source = generate_speech(), Source("Example", "Synthetic data: no real speakers")
    question = Question("text", "speaker", "group", "case")
    space = Space(demo.vectors.words, demo.vectors.vectors, Source("the example's own"))
    return run(said_in_table(demo.table, question, source), question, space, Policy())


def _by_speaker(rows: pd.DataFrame, question: Question) -> tuple[list[list[str]], np.ndarray, dict[str, int]]:
    """Gather texts and outcomes by speaker, drawing a sample if there are many, and count what was left out."""
    if rows["text"].isna().all():
        raise InputError("Every text is empty. Check that the right column was chosen as the text.")
    by_speaker = rows.groupby("speaker", sort=False)["outcome"]
    if question.label and (by_speaker.max() > by_speaker.min()).any():
        raise InputError(
            "Some speakers have rows in both groups. Give each speaker one label, or check the speaker column."
        )
    usable = rows.assign(outcome=by_speaker.transform("mean")).dropna()
    outcomes, random = usable.groupby("speaker", sort=False)["outcome"].first(), np.random.default_rng(question.seed)
    # A rare group keeps all its speakers, as in a case-control study.
    drawn = outcomes.iloc[random.permutation(len(outcomes))]
    order = drawn.groupby(drawn).cumcount() if question.label else pd.Series(np.arange(len(drawn)), drawn.index)
    drawn = usable[usable["speaker"].isin(order.sort_values(kind="stable").index[: question.speakers])]
    texts = drawn.groupby("speaker", sort=False)["text"].agg(list)
    whole = pd.Series([" ".join(" ".join(parts).casefold().split()) for parts in texts], texts.index, "str")
    copies = whole.duplicated() & (whole.str.count(" ") >= _COPY_WORDS - 1)
    if copies.sum() > len(copies) / 2:
        raise InputError("Most speakers have the same text as another. Check the text column, and remove the copies.")
    counts = {
        "incomplete": len(rows) - len(usable),
        "unsampled": len(outcomes) - len(texts),
        "copies": int(copies.sum()),
    }
    kept = texts[~copies]
    return kept.tolist(), outcomes[kept.index].to_numpy(bool if question.label else float), counts
