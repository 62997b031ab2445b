"""Where Undertold keeps what the user gave no folder for."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_data_path

STUDY_VARIABLE = "UNDERTOLD_STUDY"
URL_VARIABLE = "UNDERTOLD_URL"


def home() -> Path:
    """Give `UNDERTOLD_HOME`, or the user's own (never roaming) application data folder."""
    return Path(os.environ.get("UNDERTOLD_HOME") or user_data_path("undertold", appauthor=False)).resolve()


def studies_folder() -> Path:
    """Give the folder that holds the demo and the studies made in the browser."""
    return home() / "studies"


def demo_folder() -> Path:
    """Give the demo's folder, which the first start fills."""
    return studies_folder() / "demo"


def published_folder(study: Path) -> Path:
    """Suggest where to publish a study: on the shelf, since the folder beside it is likely to be a restricted one."""
    return studies_folder() / f"{study.name}-published-{hashlib.sha256(bytes(study)).hexdigest()[:4]}"


def served_folder() -> Path:
    """Give the study that the dashboard opens on."""
    return Path(os.environ.get(STUDY_VARIABLE) or demo_folder()).expanduser().resolve()
