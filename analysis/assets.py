"""Where the product's own files are, in a checkout and in a wheel alike, and what is installed beside them."""

from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ASSETS = ROOT / "assets"


def read_lexicon(name: str) -> tuple[str, ...]:
    """Read `assets/lexicons/<name>.txt`: entries split by commas or lines, with `#` starting a comment."""
    lines = (ASSETS / "lexicons" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    entries = (entry.strip() for line in lines for entry in line.partition("#")[0].split(","))
    return tuple(entry for entry in entries if entry)


def has_extra() -> bool:
    """Tell whether the `models` extra is installed, without importing it."""
    return all(find_spec(package) for package in ("torch", "transformers"))
