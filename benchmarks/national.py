"""A seeded corpus with the size and shape of the national file, which can't be shared.

A record has 160 terms on average in two narratives, from a vocabulary of 50,000 whose frequencies follow Zipf's law.
Sentences keep to their record's themes, and have phrases, punctuation, numbers and names that no other record has.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from analysis.text.spelling import stop_words

RECORDS, VOCABULARY, TERMS_A_RECORD = 400_000, 50_000, 160
_THEMES, _THEMES_A_RECORD, _SENTENCE, _BATCH = 400, 5, 14, 10_000
_KINDS = {"function word": 0.42, "any word": 0.24, "theme's word": 0.32, "number": 0.018, "name": 0.002}
_SYLLABLES = pa.array([consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"])
_LEVELS = {
    "manner": {"Suicide": 0.63, "Homicide": 0.25, "Undetermined": 0.09, "Unintentional": 0.02, "Other": 0.01},
    "sex": {"Male": 0.77, "Female": 0.23},
    "race": {"White": 0.66, "Black": 0.2, "Hispanic": 0.09, "Asian": 0.03, "American Indian": 0.02},
}


def write_corpus(path: Path, records: int, *, seed: int = 0) -> None:
    """Write Parquet, a batch of records at a time."""
    rng = np.random.default_rng(seed)
    words = _vocabulary(rng)
    batches = (_batch(words, np.arange(at, min(at + _BATCH, records)), rng) for at in range(0, records, _BATCH))
    first = next(batches)
    with pq.ParquetWriter(path, first.schema) as file:
        file.write_table(first)
        for batch in batches:
            file.write_table(batch)


def _spell(numbers: np.ndarray, syllables: int) -> pa.Array:
    base = len(_SYLLABLES)
    return pc.binary_join_element_wise(*(_SYLLABLES.take(numbers // base**i % base) for i in range(syllables)), "")


def _vocabulary(rng: np.random.Generator) -> pa.Array:
    """Function words, then made-up ones, of which one in fifty is a phrase of two; then the numbers."""
    common = sorted(word for word in stop_words() if word.isalpha() and len(word) > 1)
    common = sorted(common, key=len)[:100]
    firsts, seconds = (_spell(half, 3) for half in rng.choice(len(_SYLLABLES) ** 3, (2, VOCABULARY - 100), False))
    made = pc.if_else(rng.random(len(firsts)) < 0.02, pc.binary_join_element_wise(firsts, seconds, " "), firsts)
    return pa.concat_arrays([pa.array(common), made, pa.array(np.arange(10_000)).cast(pa.string())])


def _zipf(size: int, n: int, rng: np.random.Generator, *, flat: float) -> np.ndarray:
    """Draw `n` ranks below `size`, each with a chance near 1 / (rank + `flat`)."""
    return (flat * (1 + size / flat) ** rng.random(n) - flat).astype(np.int64)


def _batch(words: pa.Array, ids: np.ndarray, rng: np.random.Generator) -> pa.Table:
    mean = TERMS_A_RECORD / 2 / (1 - _KINDS["number"] - _KINDS["name"])
    lengths = np.rint(rng.gamma(2, mean / 2, 2 * len(ids))).astype(np.int64)
    n, record = int(lengths.sum()), np.repeat(np.arange(2 * len(ids)) // 2, lengths)
    ends_sentence = rng.random(n) < 1 / _SENTENCE
    own = _zipf(_THEMES, len(ids) * _THEMES_A_RECORD, rng, flat=10).reshape(len(ids), -1)
    theme = own[record, rng.integers(_THEMES_A_RECORD, size=n + 1)[np.cumsum(ends_sentence) - ends_sentence]]
    kind = np.searchsorted(np.cumsum(list(_KINDS.values()))[:-1], rng.random(n))
    names = _spell(rng.integers(len(_SYLLABLES) ** 5, size=np.count_nonzero(kind == 4)), 5)
    drawn = [
        _zipf(100, n, rng, flat=1),
        100 + _zipf(VOCABULARY - 100, n, rng, flat=30),
        100 + theme + _THEMES * _zipf((VOCABULARY - 100) // _THEMES, n, rng, flat=0.3),
        VOCABULARY + _zipf(10_000, n, rng, flat=10),
        len(words) + np.cumsum(kind == 4) - 1,
    ]
    marks = pa.array(["", ",", "."]).take(np.where(ends_sentence, 2, rng.random(n) < 0.05))
    written = pc.binary_join_element_wise(pa.concat_arrays([words, names]).take(np.choose(kind, drawn)), marks, "")
    texts = pc.binary_join(pa.ListArray.from_arrays(np.append(0, np.cumsum(lengths)), written), " ")
    coded = {name: rng.choice(list(shares), len(ids), p=list(shares.values())) for name, shares in _LEVELS.items()}
    numbers = {"age": rng.integers(15, 95, len(ids)), "year": rng.integers(2003, 2022, len(ids))}
    return pa.table({"id": ids, **coded, **numbers, "examiner": texts[::2], "police": texts[1::2]})
