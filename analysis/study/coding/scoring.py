"""The study's terms and answers, as the classifier needs them."""

from collections.abc import Iterable

import numpy as np

from ...coding.classifier import Examples, Features
from ...text.spelling import written_words
from ...text.stream import Stream
from ..narratives import Narratives
from ..study import Study
from .entries import ABSENT, PRESENT
from .log import Log


def read_features(study: Study) -> Features:
    """Map the build's term ids. Get them with `study.part(read_features)`."""
    narratives = study.part(Narratives)
    stage = narratives.stages["terms"]
    terms = Stream(narratives.terms, stage.array("ids"), stage.array("offsets"))
    return Features(terms, narratives.term_counts, narratives.vectors)


def find_terms(study: Study, words: Iterable[str]) -> np.ndarray:
    """Give the places of the vocabulary's terms that are these words or phrases."""
    wanted = {"_".join(written_words(entry)) for entry in words}
    return np.flatnonzero([term in wanted for term in study.part(Narratives).terms])


def settled_examples(log: Log, code: str) -> Examples:
    """Gather the records that coders have found present or absent, outside practice. The newest batch stands."""
    batches = (batch for batch in log.batches.values() if batch.kind != "practice")
    present = {
        log.rows[record]: item.verdict == PRESENT
        for _, record, item in log.items_of(code, batches)
        if item.verdict in (PRESENT, ABSENT)
    }
    return Examples(np.array(list(present), np.int64), np.array(list(present.values()), bool))
