"""How slow work reports on itself without knowing who is watching."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with what is happening now and the fraction of the whole that is done."""


def silent(step: str, fraction: float) -> None:
    """Report to nobody."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Give a part of the work its own 0 to 1 scale, inside `start` to `end` of the whole."""
    return lambda step, fraction: progress(step, start + fraction * (end - start))
