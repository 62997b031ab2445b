"""What a first start compiles, and where it may keep the result."""

import subprocess
import sys

import numpy as np
from scipy.spatial.distance import cdist

from tests.dashboard import environment

KERNEL = """
from analysis.text.kernels import kernel

@kernel()
def double(number):
    return 2 * number

print(double(21), sum(double.stats.cache_hits.values()))
"""
LAYOUT = """
import numba, numpy as np, sys
from analysis.topics.layout import lay_out, load_umap_lightly
njit = numba.njit
load_umap_lightly()
assert numba.njit is njit
np.save(sys.argv[1], lay_out(np.load(sys.argv[1]), neighbours=6, seed=0))
"""


def run(*arguments, **variables):
    done = subprocess.run([sys.executable, *arguments], env=environment(**variables), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_kernels_run_from_an_install_that_cannot_be_written(tmp_path):
    (script := tmp_path / "script.py").write_text(KERNEL)
    # A file where a folder is wanted stops the superuser too.
    (blocked := tmp_path / "__pycache__").touch()

    def start(home):
        return run(script, NUMBA_CACHE_DIR="", HOME=str(home), XDG_CACHE_HOME=str(home))

    assert [start(tmp_path / "home") for _ in range(2)] == [["42", "0"], ["42", "1"]]
    assert start(blocked) == ["42", "0"]


def test_umap_loaded_lightly_keeps_like_vectors_together_and_warns_of_nothing(tmp_path):
    groups = np.arange(24) % 3
    vectors = np.eye(20)[groups] + np.random.default_rng(0).normal(0, 0.1, (24, 20))
    np.save(file := tmp_path / "vectors.npy", vectors.astype(np.float32))
    run("-c", LAYOUT, file)
    nearest = cdist(np.load(file), np.load(file)).argsort(axis=1)[:, 1]
    assert groups[nearest].tolist() == groups.tolist()
