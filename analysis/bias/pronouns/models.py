"""Where a language model is on this machine, and the one worker process that runs models for everyone."""

import base64
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ...assets import has_extra
from ...errors import InputError, UndertoldError
from ...progress import Progress, silent
from ..hub import WEIGHTS, find_model, is_model_name, obtain_model

INSTALL = 'pip install ".[models]"'
MAX_CHARACTERS = 2000

_FILES = ("config.json", "tokenizer_config.json", WEIGHTS)
_VOCABULARIES = ("tokenizer.json", "special_tokens_map.json", "vocab.txt", "vocab.json", "merges.txt")

Spans = tuple[tuple[int, int], ...]


def find(model: str) -> Path | None:
    """Give the folder of a model, named as on Hugging Face or by its folder, if it is here. Uses no network."""
    if folder := find_model(model, _FILES):
        return folder
    with suppress(OSError, ValueError, RuntimeError):
        if (folder := Path(model).expanduser()).joinpath("config.json").is_file():
            return folder.resolve()
    if not is_model_name(model):
        raise InputError("Give a model's name on Hugging Face, such as google-bert/bert-base-uncased, or its folder.")
    return None


def locate(model: str, *, download: bool = False, progress: Progress = silent) -> Path:
    """Give a model's folder, downloading it first only if told to."""
    if not has_extra():
        raise InputError(f"This needs the optional language-model libraries. In Undertold's folder, run: {INSTALL}")
    return find(model) or obtain_model(model, _FILES, download=download, optional=_VOCABULARIES, progress=progress)


def checked_text(text: str) -> str:
    """Refuse at once what no model here could read, and make pasted no-break spaces plain ones."""
    if not text.strip():
        raise InputError("Type a sentence first.")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The text is too long: {len(text):,} characters. Shorten it to {MAX_CHARACTERS:,} or fewer.")
    return text.replace("\N{NO-BREAK SPACE}", " ")


class _Worker:
    """A process that starts when first asked, and ends with this one."""

    def __init__(self) -> None:
        # One thread serves the callers in turn, so a probe waits for one batch of an audit and not for all of it.
        self.turns = ThreadPoolExecutor(max_workers=1, thread_name_prefix="models")
        self.process: subprocess.Popen[str] | None = None

    def ask(self, **request: Any) -> Any:
        """Exchange one request for its answer. Only for the thread of `turns`."""
        if self.process is None or self.process.poll() is not None:
            self.process = self._start()
        line = ""
        with suppress(OSError):
            print(json.dumps(request), file=self.process.stdin, flush=True)
            line = next(self.process.stdout or iter(()), "")
        if not line:
            self.process.kill()
            self.process.communicate()
            raise UndertoldError(
                "The language model stopped, most often for lack of memory. Try again, or choose a smaller model. "
                f"If it never starts, install its libraries again: {INSTALL}"
            )
        reply = json.loads(line)
        if "refusal" in reply:
            raise InputError(reply["refusal"])
        return reply["answer"]

    @staticmethod
    def _start() -> subprocess.Popen[str]:
        # -P and the path make the worker import this copy of the library, whatever the working folder holds.
        home = Path(__file__).resolve().parents[__name__.count(".")]
        paths = os.pathsep.join(filter(None, (str(home), os.environ.get("PYTHONPATH"))))
        return subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # A traceback could quote the text.
            env={**os.environ, "PYTHONPATH": paths, "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"},
            text=True,
        )


_WORKER = _Worker()


@lru_cache(maxsize=512)
def fill(folder: Path, before: str, after: str, words: tuple[str, ...], *, top: int) -> dict[str, Any]:
    """Have a masked model score words in a blank: see `worker.fill`."""
    request = {"folder": str(folder), "before": before, "after": after, "words": words, "top": top}
    return _WORKER.turns.submit(_WORKER.ask, job="fill", **request).result()


def attend(folder: Path, batch: tuple[tuple[str, Spans], ...], *, layers: int) -> list[np.ndarray]:
    """Give the attention between the spans of each text, shaped (from, to, heads)."""
    return _WORKER.turns.submit(_attend, folder, batch, layers).result()


# Viewers who ask for the same run share its batches, and a run that was interrupted resumes.
@lru_cache(maxsize=128)
def _attend(folder: Path, batch: tuple[tuple[str, Spans], ...], layers: int) -> list[np.ndarray]:
    texts, spans = zip(*batch, strict=True)
    answers = _WORKER.ask(job="attend", folder=str(folder), texts=texts, spans=spans, layers=layers)
    return [
        np.frombuffer(base64.b64decode(answer), np.float32).reshape(len(wanted), len(wanted), -1)
        for answer, wanted in zip(answers, spans, strict=True)
    ]
