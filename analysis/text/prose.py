"""Counts and lists of things, as notes and errors write them."""

import re
from collections.abc import Sequence


def plural(count: int, noun: str) -> str:
    """Write "1 county" or "2,174 counties"."""
    return f"{count:,} {noun if count == 1 else re.sub(r'y$', 'ie', noun) + 's'}"


def some(names: Sequence[str], *, most: int = 5) -> str:
    """List the first few, and say how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def upper_first(label: str) -> str:
    """Start a label with a capital, leaving the rest as it is."""
    return label[:1].upper() + label[1:]
