"""The model's vocabulary: cleaned words and phrases that enough distinct records use."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from .corpus import Corpus
from .passes import count_tokens, restrict
from .phrases import Phrases, join_phrases, learn_phrases
from .spelling import Cleaning, built_in_shorthand, fold, written_words
from .stream import Stream

MAX_TERMS = 100_000
_SHORT = 12


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Everything needed to read a new narrative as the model read the old ones."""

    cleaning: Cleaning
    phrases: list[Phrases]
    terms: tuple[str, ...]
    """Commonest first. A phrase's words are joined by `_`."""
    counts: np.ndarray
    """Each term's occurrences in the records that the model learned from."""

    def read(self, corpus: Corpus) -> tuple[Stream, float]:
        """Give the corpus as terms, and the share of its words and phrases that aren't in the vocabulary."""
        stream = corpus.stream(self.cleaning.clean)
        for phrases in self.phrases:
            stream = join_phrases(stream, phrases)
        return _known_terms(stream, self.terms)


def choose_cleaning(
    written: Mapping[str, int], *, records: int, abbreviations: Mapping[str, str], mask: Iterable[str]
) -> Cleaning:
    """Add the owner's rules to the built-in shorthand that suits narratives with these `written` word counts."""
    # Violent-death narratives name the victim several times each; others do so once in hundreds.
    violent_deaths = written.get("v", 0) + written.get("victim", 0) >= records / 4
    own = {fold(short): long for short, long in abbreviations.items()}
    masked = frozenset(word for entry in mask for word in written_words(entry))
    return Cleaning(built_in_shorthand(violent_deaths=violent_deaths) | own, masked)


def learn_vocabulary(corpus: Corpus, cleaning: Cleaning, *, floor: int) -> tuple[Vocabulary, Stream, float]:
    """Keep the words and phrases that at least `floor` distinct records use; also gives what `read` would."""
    stream: Stream = corpus.stream(cleaning.clean)
    phrases: list[Phrases] = []
    # In a cause of death a phrase is often the whole narrative, which would leave it no neighbours to learn from.
    if np.median(stream.lengths[stream.lengths > 0]) > _SHORT:
        stream, phrases = learn_phrases(stream, floor=floor)
    counts, records = count_tokens(stream)
    common = np.flatnonzero(records >= floor).tolist()
    ranked = sorted(common, key=lambda i: (-counts[i], stream.tokens[i]))[:MAX_TERMS]
    terms = tuple(stream.tokens[i] for i in ranked)
    return Vocabulary(cleaning, phrases, terms, counts[ranked]), *_known_terms(stream, terms)


def _known_terms(stream: Stream, terms: tuple[str, ...]) -> tuple[Stream, float]:
    known, unknown = restrict(stream, terms)
    return known, 1 - len(known.ids) / (len(known.ids) + unknown) if unknown else 0.0
