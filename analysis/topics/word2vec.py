"""Word vectors as the paper learned them: gensim's continuous bag of words."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import pairwise

import numpy as np

from ..errors import InputError
from ..progress import Progress, silent
from ..text.passes import count_tokens
from ..text.stream import Stream

REACH = 4
EPOCHS = 10


@dataclass
class _Sentences:
    """The narratives as lists of terms. Gensim reads them once an epoch, which is when progress is known."""

    terms: Stream
    progress: Progress
    epoch: int = 0

    def __iter__(self) -> Iterator[list[str]]:
        from gensim.models.word2vec import MAX_WORDS_IN_BATCH

        self.progress("Learning word vectors", self.epoch / EPOCHS)
        self.epoch += 1
        names = np.array(self.terms.tokens, object)
        for start, end in pairwise(self.terms.narrative_bounds.tolist()):
            # Gensim silently drops whatever follows that many words in one sentence.
            for part in range(start, end, MAX_WORDS_IN_BATCH):
                yield names[self.terms.ids[part : min(end, part + MAX_WORDS_IN_BATCH)]].tolist()


def word2vec_vectors(terms: Stream, *, dimensions: int, seed: int, progress: Progress = silent) -> np.ndarray:
    """Learn a (terms, dimensions) array of vectors."""
    if not find_spec("gensim"):
        raise InputError(
            "word2vec needs gensim, which Undertold installs only on Python 3.11 to 3.13. Use one of those, or the "
            "usual PMI vectors."
        )
    from gensim.models import Word2Vec

    # With more than one worker, gensim gives other vectors on every run.
    model = Word2Vec(vector_size=dimensions, window=REACH, min_count=1, sg=0, seed=seed, workers=1)
    model.build_vocab_from_freq(dict(zip(terms.tokens, count_tokens(terms)[0].tolist(), strict=True)))
    model.train(_Sentences(terms, progress), total_words=len(terms.ids), epochs=EPOCHS)
    return model.wv[list(terms.tokens)]
