"""Undertold: findings from death narratives and county data that a health department can defend and safely show.

import undertold

study = undertold.build("my-study", records="deaths.csv")
undertold.regress(study, concept="sedatives", on=["sex", "manner"]).table
"""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

# A wheel keeps the library inside this package; in a checkout it is a folder beside it.
_LIBRARY = f"{__name__}._app.analysis" if Path(__file__).with_name("_app").is_dir() else "analysis"


def _library(module: str) -> ModuleType:
    return import_module(f"{_LIBRARY}.{module}")


_HOMES: dict[str, str] = _library("api").HOMES
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_library(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
