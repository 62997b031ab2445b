"""Whole builds, against LDA, the published recipe and gensim's training alone on the same text."""

import os
import shutil
import sys
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from .recipe import split, time_recipe, train
from .timing import Comparison, peak_note, public_data, whole_process

TOPICS = 225


def large_corpus() -> pd.DataFrame:
    """Put three public corpora together: 315,003 records and 18 million words."""
    names = ("ntsb", "vaers", "msha")
    parts = [
        pd.read_parquet(public_data() / "narratives" / f"{name}.parquet", columns=["text", "year"]) for name in names
    ]
    return pd.concat(parts, keys=names, names=["corpus"]).reset_index(level=0).reset_index(drop=True)


def time_build(study: Path, records: Path, *options: object, repeat: int = 1) -> tuple[float, float]:
    """Build a study from nothing, and give the fastest run's seconds and peak memory."""
    runs = []
    for _ in range(repeat):
        shutil.rmtree(study, ignore_errors=True)
        runs.append(whole_process(["-m", "undertold", "build", study, "--records", records, *options]))
    return min(runs)


def cases() -> Iterator[Comparison]:
    """Time builds. Each is the best of a few, so that its compile caches are warm, but for the first demo."""
    with TemporaryDirectory() as scratch:
        for case in (_demo, _ntsb, _large):
            yield from case(Path(scratch))


def _demo(scratch: Path) -> Iterator[Comparison]:
    empty = {"NUMBA_CACHE_DIR": str(scratch / "compiled")}
    (cold, peak), (warm, _) = (
        whole_process(["-m", "undertold", "demo", scratch / name, "--quick"], empty) for name in ("cold", "warm")
    )
    case = "`demo --quick` with an empty compile cache"
    yield Comparison(case, "the same, warm", cold, warm, baseline=True, note=peak_note(peak))


def _ntsb(scratch: Path) -> Iterator[Comparison]:
    file = public_data() / "narratives" / "ntsb.parquet"
    ours, peak = time_build(scratch / "ntsb", file, "--topics", TOPICS, "--quick", repeat=4)
    full, full_peak = time_build(scratch / "ntsb", file, "--topics", TOPICS, repeat=2)
    case, texts = f"`build --quick` on `ntsb`, {TOPICS} topics, whole process", pd.read_parquet(file)["text"]
    if find_spec("tomotopy"):
        from .quality import fit_lda

        start = time.perf_counter()
        fit_lda(texts, TOPICS)
        theirs = time.perf_counter() - start
        yield Comparison(case, "tomotopy's LDA, 200 sweeps, 2 workers", ours, theirs, 10, note=peak_note(peak))
    else:
        sys.stderr.write("LDA skipped: install the `benchmarks` extra.\n")
    if python := os.environ.get("UNDERTOLD_KSVD_PYTHON"):
        fitting, loop, lean = time_recipe(texts, TOPICS, python=python, scratch=scratch)
        for peer, seconds, target in (("the published recipe", loop, 100), ("the same with a leaner loop", lean, None)):
            scaled = f"{peer} ({seconds:,.0f} s of it scaled from 1,000 narratives)"
            yield Comparison(case, scaled, ours, fitting + seconds, target)
    else:
        sys.stderr.write("The recipe skipped: set UNDERTOLD_KSVD_PYTHON to an interpreter that has `ksvd`.\n")
    case = "`build` on `ntsb` with the atlas and its three refits"
    yield Comparison(case, "`build --quick`", full, ours, baseline=True, note=peak_note(full_peak))


def _large(scratch: Path) -> Iterator[Comparison]:
    records, study = large_corpus(), scratch / "large"
    records.to_parquet(file := scratch / "large.parquet")
    ours, peak = time_build(study, file, "--quick", repeat=2)
    case, peer = f"`build --quick`, {len(records):,} records", "gensim's ten word2vec epochs alone, 2 workers"
    yield Comparison(f"{case}, whole process", peer, ours, train(split(records["text"]))[1], 4, note=peak_note(peak, 3))
    records.sample(15_000, random_state=0).to_parquet(year := scratch / "year.parquet")
    applying, peak = whole_process(["-m", "undertold", "apply", study, "--records", year])
    yield Comparison("`apply` 15,000 more records to that study", "its build", applying, ours, note=peak_note(peak))
