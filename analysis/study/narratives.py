"""A build's records and topic model, loaded piece by piece as questions need them."""

from functools import cached_property

import numpy as np
import scipy.sparse

from ..errors import MissingPartError, NoAnswerError
from ..released import Source
from ..text.index import WordIndex
from ..text.negation import Negation
from ..text.spelling import Cleaning
from ..topics.presence import NO_NARRATIVE, Presence
from ..topics.words import LEADING_WORDS
from .builds import Stage
from .catalogue import LENGTH, Catalogue, Selection, filter_in_words
from .factors import Factor, Factors, Where
from .files import digest_of
from .study import Study

SYNTHETIC = "Synthetic data: no real deaths"


class Narratives(Catalogue):
    """The narrative part of a restricted study. Get it with `study.part(Narratives)`."""

    def __init__(self, study: Study) -> None:
        if study.published:
            raise MissingPartError(
                "A published study holds fixed tables and no records, and this needs the records. "
                "Ask the restricted study that it came from."
            )
        if not has_narratives(study):
            raise MissingPartError(
                "This study has no narratives yet. Add a file of records on the New study page, "
                "or with `undertold build STUDY --records FILE`."
            )
        self._study = study
        self.stages = study.build.stages
        self.factors = read_factors(self.stages["records"])
        self.bands = self.stages["assignment"].array("bands")
        """(records,) each record's decile of length, or `NO_NARRATIVE`."""
        self.has_narrative = self.bands != NO_NARRATIVE
        self.n_bands = int(self.bands.max()) + 1
        self.n_topics: int = self.stages["atoms"].facts["topics"]
        self.model_id: str = self.stages["atoms"].facts["model"]
        self.n_records = len(self.bands)
        self.noun = "deaths" if "manner" in self.factors else "records"

    def source(self, selection: str = "") -> Source:
        """Describe a result that comes from these records."""
        synthetic = SYNTHETIC if self.stages["records"].facts.get("synthetic") else ""
        return self._study.source(synthetic=synthetic, selection=selection)

    def select(self, where: Where) -> Selection:
        """Apply a filter."""
        allowed = self.factors.allowed(where)
        matched = np.ones(len(self.bands), bool)
        for factor, levels in allowed.items():
            matched &= factor.has(levels)
        words = filter_in_words(allowed)
        counted = matched & self.has_narrative
        if not counted.any():
            raise NoAnswerError(f"No {self.noun} with a narrative match these filters ({words}). Remove or widen one.")
        return Selection(matched, counted, allowed, self.source(words))

    def select_enough(self, where: Where) -> Selection:
        """Apply a filter for a result that would describe individuals if only a few records were left."""
        selection, least = self.select(where), self._study.policy.min_count
        if np.count_nonzero(selection.counted) < least:
            advice = "Remove or widen a filter." if where else "Add records."
            raise NoAnswerError(f"Fewer than {least} {self.noun} with a narrative match. {advice}")
        return selection

    def leading_words(self, topic: int) -> tuple[str, ...]:
        """Give the words by which a topic can be found again in another model."""
        return tuple(self.top_words[self.check_topic(topic)][:LEADING_WORDS])

    @cached_property
    def terms(self) -> tuple[str, ...]:
        """The vocabulary, commonest first."""
        return tuple(self.stages["vocabulary"].json("terms"))

    @cached_property
    def term_numbers(self) -> dict[str, int]:
        """Each term's place in the vocabulary."""
        return {term: number for number, term in enumerate(self.terms)}

    @cached_property
    def term_counts(self) -> np.ndarray:
        """Each term's occurrences."""
        return self.stages["vocabulary"].array("counts")

    @cached_property
    def vectors(self) -> np.ndarray:
        """(terms, dimensions); all zero for a term that has no vector."""
        return self.stages["vectors"].array("vectors")

    @cached_property
    def atoms(self) -> np.ndarray:
        """(topics, dimensions) unit vectors."""
        return self.stages["atoms"].array("atoms")

    @cached_property
    def top_words(self) -> list[list[str]]:
        """Each topic's words, best first."""
        return self.stages["atoms"].json("topics")["words"]

    @cached_property
    def automatic_labels(self) -> list[str]:
        """Each topic's name until someone gives it a better one."""
        return self.stages["atoms"].json("topics")["labels"]

    @cached_property
    def filler(self) -> list[str]:
        """Why each topic is folded away until someone says otherwise, or "" if it isn't."""
        return self.stages["atoms"].json("topics")["filler"]

    @cached_property
    def presence(self) -> Presence:
        """Which records hold which topics."""
        return Presence(*map(self.stages["assignment"].array, ("bits", "slots")))

    @cached_property
    def windows(self) -> scipy.sparse.csr_array:
        """(records, topics) how many of a record's windows took each topic."""
        parts = tuple(map(self.stages["assignment"].array, ("window_counts", "window_topics", "window_ends")))
        return scipy.sparse.csr_array(parts, shape=(len(self.bands), self.n_topics))

    @cached_property
    def index(self) -> WordIndex:
        """Where each written word stands."""
        return read_index(self.stages["index"])

    @cached_property
    def negation(self) -> Negation:
        """Where the words that deny others stand."""
        return Negation.of(self.index)

    @cached_property
    def cleaning(self) -> Cleaning:
        """The rules by which the model read the narratives."""
        return read_cleaning(self.stages["vocabulary"])

    @cached_property
    def length(self) -> Factor:
        """The decile of narrative length, to adjust for."""
        return Factor(LENGTH, "", tuple(map(str, range(1, self.n_bands + 1))), self.bands)

    @cached_property
    def reports(self) -> Factor:
        """Which of its narratives a record has, to adjust for."""
        patterns, codes = np.unique(
            (self.lengths[:, :8] > 0) @ (1 << np.arange(8))[: self.lengths.shape[1]], return_inverse=True
        )
        return Factor("missing narratives", "", tuple(map(str, patterns)), codes.astype(np.int16))

    @cached_property
    def lengths(self) -> np.ndarray:
        """(records, narrative columns) words as written."""
        return np.diff(self.stages["index"].array("offsets"), axis=1)

    @cached_property
    def total_lengths(self) -> np.ndarray:
        """(records,) words as written, in all of a record's narratives together."""
        return self.lengths.sum(axis=1, dtype=np.int64)


def has_narratives(study: Study) -> bool:
    """Say whether the study has records and a topic model."""
    return "assignment" in study.build.stages


def read_index(index: Stage) -> WordIndex:
    """Read an `index` stage."""
    numbers = {word: number for number, word in enumerate(index.json("words"))}
    return WordIndex(numbers, *map(index.array, ("starts", "positions", "offsets", "sentences", "commas")))


def record_files(study: Study) -> list[str]:
    """List the SHA-256 of each file of records, in the order that they were read."""
    facts = study.build.stages["records"].facts
    return [file["sha256"] for part in (facts, *facts["added"]) for file in part["inputs"]]


def records_digest(study: Study) -> str:
    """Give the hash by which receipts and clearance logs name a study's records."""
    return digest_of(record_files(study))


def read_cleaning(vocabulary: Stage) -> Cleaning:
    """Read the cleaning rules of a `vocabulary` stage."""
    rules = vocabulary.json("rules")
    return Cleaning(rules["shorthand"], frozenset(rules["masked"]))


def read_factors(records: Stage) -> Factors:
    """Read the factors of a `records` stage."""
    described = zip(records.json("factors"), records.array("codes"), strict=True)
    return Factors(Factor(one["name"], one["column"], tuple(one["levels"]), codes) for one, codes in described)
