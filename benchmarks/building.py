"""A whole quick build, against gensim's training alone on the same text."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from gensim.models import Word2Vec

from .timing import Comparison, public_data, whole_process


def large_corpus() -> pd.DataFrame:
    """Put three public corpora together: 315,003 records and 18 million words."""
    names = ("ntsb", "vaers", "msha")
    parts = [
        pd.read_parquet(public_data() / "narratives" / f"{name}.parquet", columns=["text", "year"]) for name in names
    ]
    return pd.concat(parts, keys=names, names=["corpus"]).reset_index(level=0).reset_index(drop=True)


def cases() -> Iterator[Comparison]:
    """Build once to fill the compile caches, then time a build."""
    records = large_corpus()
    with TemporaryDirectory() as scratch:
        for name, rows in (("warm", records[:2_000]), ("timed", records)):
            rows.to_parquet(file := Path(scratch, f"{name}.parquet"))
            seconds, peak = whole_process(
                ["-m", "undertold", "build", Path(scratch, name), "--records", file, "--quick"]
            )

    sentences = records["text"].fillna("").str.lower().str.findall(r"[a-z0-9]+").tolist()
    model = Word2Vec(vector_size=200, window=4, min_count=10, workers=2, seed=0)
    model.build_vocab(sentences)
    start = time.perf_counter()
    model.train(sentences, total_examples=len(sentences), epochs=10)
    yield Comparison(
        f"`build --quick`, {len(records):,} records, whole process",
        "gensim's ten word2vec epochs alone, 2 workers",
        seconds,
        time.perf_counter() - start,
        target=4,
        note=f"peak {peak:.1f} GB of 3 allowed",
    )
