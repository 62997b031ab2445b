"""The worker starts under either name that an installed library has."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
ASK = """
import importlib, sys
sys.path.insert(0, sys.argv[1])
models = importlib.import_module(sys.argv[2] + ".bias.pronouns.models")
assert models.__file__.startswith(sys.argv[1])
models._WORKER.ask(job="fill", folder="none", before="", after="", words=[], top=1)
"""


@pytest.mark.parametrize(("home", "library"), [("", "undertold._app.analysis"), ("undertold/_app", "analysis")])
def test_the_worker_answers_from_a_wheels_layout(tmp_path, home, library):
    site, stand_ins = tmp_path / "site", tmp_path / "stand-ins"
    shutil.copytree(ROOT / "undertold", site / "undertold")
    for folder in ("analysis", "assets"):
        shutil.copytree(ROOT / folder, site / "undertold/_app" / folder)
    stand_ins.mkdir()
    (stand_ins / "torch.py").write_text("from contextlib import nullcontext as inference_mode\nfloat32 = None")
    (stand_ins / "transformers.py").touch()
    done = subprocess.run(
        [sys.executable, "-P", "-c", ASK, str(site / home), library],
        env=os.environ | {"PYTHONPATH": str(stand_ins)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert "could not be loaded as a masked language model" in done.stderr
