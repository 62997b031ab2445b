"""Where a probe's vectors come from: a study, a file or folder, or a model on Hugging Face."""

from pathlib import Path

import numpy as np

from ...bias import hub
from ...bias.input_tables import FILES, GENERAL_MODELS, is_model_folder, read_input_table
from ...bias.space import Space
from ...errors import InputError
from ...progress import Progress, silent
from ...released import Source
from ...study.narratives import Narratives
from ...study.settings import SETTINGS
from ...study.study import Study, open_study
from ...text.vector_files import read_vectors

_FILE_SUFFIXES = {
    ".txt",
    ".vec",
    ".bin",
    ".gz",
    ".npy",
    ".kv",
    ".model",
    ".zip",
    ".csv",
    ".pkl",
    ".w2v",
    ".safetensors",
}


def study_space(study: Study) -> Space:
    """Give the vectors that a study learned from its narratives. Get it once with `study.part(study_space)`."""
    narratives = study.part(Narratives)
    counts = np.where(study.policy.is_small(narratives.term_counts), np.nan, narratives.term_counts)
    return Space(narratives.terms, narratives.vectors, narratives.source(), counts=counts)


def path_space(path: Path) -> Space:
    """Read a study's folder, a model's folder, a spaCy model or a vector file. Uses no network."""
    if (path / SETTINGS).is_file():
        return open_study(path).part(study_space)
    name = path.resolve().name
    table = read_input_table(path, name) if is_model_folder(path) else read_vectors(path)
    return Space(table.words, table.vectors, Source(name))


def has_model(name: str) -> bool:
    """Say whether a model's vectors are already on this machine."""
    return hub.find_model(name, FILES) is not None


def download_model(name: str, *, progress: Progress = silent) -> Path:
    """Download what the probes need of a model, unless it is here already."""
    return hub.fetch_model(name, FILES, progress=progress)


def model_space(name: str, *, download: bool = False, progress: Progress = silent) -> Space:
    """Read the input table of a model on Hugging Face, downloading it first only if told to."""
    table = read_input_table(hub.obtain_model(name, FILES, download=download, progress=progress), name)
    return Space(table.words, table.vectors, Source(GENERAL_MODELS.get(name, name)))


def named_space(name: str, *, download: bool = False, progress: Progress = silent) -> Space:
    """Open what a name stands for. Any `folder/name` could be a mistyped path, so it is sent out only if told to."""
    path = Path(name).expanduser()
    if name.strip() and path.exists():
        return path_space(path)
    model = next((full for full in GENERAL_MODELS if full.endswith(f"/{name}")), name)
    is_path = path.suffix.lower() in _FILE_SUFFIXES or (path.parent.exists() and model not in GENERAL_MODELS)
    if is_path or not hub.is_model_name(model):
        raise InputError(
            f"There is no study, file or folder at {name!r}. For a model on Hugging Face, give its owner and name, "
            f"such as {next(iter(GENERAL_MODELS))}."
        )
    return model_space(model, download=download or model in GENERAL_MODELS, progress=progress)
