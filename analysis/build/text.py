"""The stages that read narratives: `index`, `vocabulary` and `terms`."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import InputError
from ..study.builds import Stage, Stages
from ..study.draft import Draft
from ..study.files import save_arrays, save_json
from ..study.narratives import read_cleaning, read_index
from ..text.corpus import BATCH, Corpus, cut_batches
from ..text.index import WordIndex
from ..text.positions import index_words, join_indexes
from ..text.stream import Stream
from ..text.terms import Vocabulary, choose_cleaning, learn_vocabulary
from ..topics.settings import MIN_RECORDS, MIN_TERMS, ModelSettings

MAX_WORDS = 2_000_000_000


class TextStages:
    """Makes the text stages of the draft's records, cutting their narratives at most once."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._text = draft.stages["records"].facts["text"]
        self._learned: Stream | None = None

    @cached_property
    def _corpus(self) -> Corpus:
        records = self._draft.stages["records"]
        pa.default_memory_pool().release_unused()
        corpus = cut_batches(records.batches("narratives", BATCH), len(records.facts["columns"]))
        pa.default_memory_pool().release_unused()
        _check_size(len(corpus))
        return corpus

    def index(self) -> Stage:
        """Record where each word stands as written, for word searches and narrative lengths."""

        def make(out: Path) -> dict[str, Any]:
            index = index_words(self._corpus)
            if (with_narrative := _count_narratives(index)) < MIN_RECORDS:
                raise InputError(
                    f"Topics need at least {MIN_RECORDS} records with a narrative, and this file has "
                    f"{with_narrative or 'none'}. Check which column holds the narratives, or add records."
                )
            return _save_index(out, index)

        return self._draft.stage("index", self._text, make)

    def vocabulary(self, model: ModelSettings) -> Stage:
        """Learn the cleaning rules, phrases and terms."""
        floor, index = self._draft.settings.policy.min_word_records, self._draft.stages["index"]

        def make(out: Path) -> dict[str, Any]:
            written = dict(zip(index.json("words"), np.diff(index.array("starts")).tolist(), strict=True))
            cleaning = choose_cleaning(
                written, records=index.facts["with_narrative"], abbreviations=model.abbreviations, mask=model.mask
            )
            vocabulary, terms, _ = learn_vocabulary(self._corpus, cleaning, floor=floor)
            if len(vocabulary.terms) < MIN_TERMS:
                raise InputError(
                    f"There is too little text for topics: {len(vocabulary.terms)} words appear in {floor} or more "
                    f"records, and {MIN_TERMS} are needed. Check which column holds the narratives, or add records."
                )
            if np.count_nonzero(np.diff(terms.narrative_bounds) > 1) < MIN_RECORDS / 2:
                raise InputError(
                    "Topics come from words that are used together, and these narratives are single words. Check "
                    "which column holds the narratives."
                )
            self._learned = terms
            save_json(out / "terms.json", vocabulary.terms)
            rules = {"shorthand": cleaning.shorthand, "masked": sorted(cleaning.masked), "phrases": vocabulary.phrases}
            save_json(out / "rules.json", rules)
            save_arrays(out, counts=vocabulary.counts)
            return {"terms": len(vocabulary.terms), "floor": floor}

        return self._draft.stage("vocabulary", [self._text, floor, model.abbreviations, model.mask], make)

    def terms(self) -> Stage:
        """Write every narrative in the vocabulary's terms."""
        vocabulary = self._draft.stages["vocabulary"]

        def make(out: Path) -> dict[str, Any]:
            return _save_terms(out, self._learned or read_vocabulary(vocabulary).read(self._corpus)[0])

        return self._draft.stage("terms", [self._text, vocabulary.key], make)

    def extend(self, corpus: Corpus, terms: Stream) -> None:
        """Bring the index and the terms up to date with records added at the end, without reading the others again."""
        stages = dict(self._draft.stages)
        _check_size(stages["index"].facts["words"] + len(corpus))
        self._draft.stage(
            "index",
            self._text,
            lambda out: _save_index(out, join_indexes(read_index(stages["index"]), index_words(corpus))),
        )
        self._draft.stage(
            "terms",
            [self._text, stages["vocabulary"].key],
            lambda out: _save_terms(out, read_terms(stages).followed_by(terms)),
        )


def _check_size(words: int) -> None:
    if words > MAX_WORDS:
        raise InputError(f"A study can hold at most {MAX_WORDS:,} words. Split the records into several studies.")


def _count_narratives(index: WordIndex) -> int:
    return int(np.count_nonzero(index.offsets[:, -1] > index.offsets[:, 0]))


def _save_index(out: Path, index: WordIndex) -> dict[str, Any]:
    save_json(out / "words.json", list(index.numbers))
    save_arrays(
        out, **{name: getattr(index, name) for name in ("starts", "positions", "offsets", "sentences", "commas")}
    )
    return {"words": len(index.positions), "with_narrative": _count_narratives(index)}


def _save_terms(out: Path, terms: Stream) -> dict[str, Any]:
    save_arrays(out, ids=terms.ids, offsets=terms.offsets)
    return {"terms": len(terms.ids)}


def read_vocabulary(stage: Stage) -> Vocabulary:
    """Read a `vocabulary` stage."""
    phrases = [[(left, right) for left, right in pairs] for pairs in stage.json("rules")["phrases"]]
    return Vocabulary(read_cleaning(stage), phrases, tuple(stage.json("terms")), stage.array("counts"))


def read_terms(stages: Stages) -> Stream:
    """Read the `terms` stage."""
    return Stream(
        tuple(stages["vocabulary"].json("terms")), stages["terms"].array("ids"), stages["terms"].array("offsets")
    )
