"""Files of a model on Hugging Face. Only `fetch_model` uses the network."""

import re
import threading
from collections.abc import Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

from ..errors import DownloadError, InputError
from ..progress import Progress, silent

WEIGHTS = "model.safetensors"

_NAME = re.compile(r"(?!.*(\.\.|--))\w[\w.-]{0,95}(?<![.-])(/\w[\w.-]{0,95}(?<![.-]))?(?<!\.git)", re.ASCII)
# Formats that hold data alone. A model's .bin, .pt and .py files can all run code.
_INERT = (".safetensors", ".json", ".txt", ".model")


def is_model_name(name: str) -> bool:
    """Say whether `name` has the form of a model's name, such as google-bert/bert-base-uncased."""
    return _NAME.fullmatch(name) is not None


def find_model(name: str, files: Sequence[str]) -> Path | None:
    """Give the folder that already holds all these files of the model, if there is one. Uses no network."""
    if not is_model_name(name):
        return None
    from huggingface_hub import try_to_load_from_cache

    found = [try_to_load_from_cache(name, file) for file in files]
    return Path(str(found[0])).parent if all(isinstance(path, str) for path in found) else None


def obtain_model(
    name: str, files: Sequence[str], *, download: bool, optional: Sequence[str] = (), progress: Progress = silent
) -> Path:
    """Give a model's folder, downloading it first only if told to: a mistyped path can look just like a name."""
    if folder := find_model(name, files):
        return folder
    if not download:
        raise InputError(
            f"{name} is not on this machine. If it is a path, check the spelling. If it is a model on Hugging Face, "
            "add --download (in Python, download=True) to fetch it."
        )
    return fetch_model(name, files, optional=optional, progress=progress)


def fetch_model(name: str, files: Sequence[str], *, optional: Sequence[str] = (), progress: Progress = silent) -> Path:
    """Download files of a public model, unless they are already here, and give their folder.

    Call it only when the user has asked for this model by name. No account token and no usage data are sent.
    `progress` is called on the caller's thread; if it raises, the download still finishes.
    """
    if not is_model_name(name):
        raise InputError("A model's name on Hugging Face looks like google-bert/bert-base-uncased.")
    if unsafe := [file for file in (*files, *optional) if not file.endswith(_INERT)]:
        raise InputError(f"{unsafe[0]} is of a kind that can run code, so it is never downloaded.")
    if folder := find_model(name, files):
        return folder

    bars: list[Any] = []
    outcome: Future[Path] = Future()

    def download() -> None:
        try:
            outcome.set_result(_download(name, files, optional, bars))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=download, daemon=True).start()
    progress(f"Asking Hugging Face for {name}", 0.0)
    while not wait([outcome], timeout=0.2).done:
        # The weights dwarf the other files, so their bar stands for the whole.
        done, total = max(((bar.n, bar.total or 0) for bar in tuple(bars)), key=lambda bar: bar[::-1], default=(0, 0))
        if total > 1e7:
            progress(f"Downloading {name}: {done / 1e6:,.0f} of {total / 1e6:,.0f} MB", min(done / total, 1.0))
    folder = outcome.result()
    progress(f"Downloaded {name}", 1.0)
    return folder


def _download(name: str, files: Sequence[str], optional: Sequence[str], bars: list[Any]) -> Path:
    from huggingface_hub import constants, hf_hub_download, logging
    from tqdm import tqdm

    class Counter(tqdm):  # type: ignore[misc]
        """A bar that counts bytes and draws nothing."""

        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), disable=True)
            bars.append(self)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0

        def set_postfix_str(self, *_: Any, **__: Any) -> None:
            """Show no speed."""

    constants.HF_HUB_DISABLE_TELEMETRY = True
    logging.set_verbosity_error()  # Offline, each retry would print two lines before ours.
    # The weights come last: a model that lacks a small file fails at once, and one that has its weights is whole.
    for file in sorted((*optional, *files), key=lambda file: (file in files, file.endswith(".safetensors"))):
        try:
            path = hf_hub_download(name, file, token=False, tqdm_class=Counter)
        except Exception as error:
            # A mirror can answer "not found" without saying whether it is the model or the file that is missing.
            answers = (getattr(cause, "response", None) for cause in (error, error.__cause__))
            status = next((answer.status_code for answer in answers if answer is not None), None)
            if status != 404 or file in files:
                raise DownloadError(_explain(name, file, status)) from error
    return Path(path).parent


def _explain(name: str, file: str, status: int | None) -> str:
    if status in (401, 403, 404):
        return (
            f"Hugging Face has no public model named {name} with a {file}, or this network blocks it. "
            "Check the spelling, or download the model another way and choose its folder."
        )
    return (
        f"{name} could not be downloaded. Check the internet connection and the free disk space, then try again. "
        "On a machine with no connection, copy the model's folder over and choose that."
    )
