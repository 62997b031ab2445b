"""County values and estimates as sentences write them."""

import numpy as np

from ...places.measures import Measure
from ...places.names import says


def number(value: float) -> str:
    """Write a value to three figures, or whole where it is large."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def rises_with_segregation(measure: Measure) -> bool:
    """Tell an index whose higher values mean more segregated. Exposure to another group runs the other way."""
    return measure.kind == "index" and not says(measure.name, "exposure")


def change(estimate: float, outcome: Measure) -> str:
    """Write an estimate with its sign: as a percentage if it is in log points."""
    size = f"{abs(np.expm1(estimate)):.1%}" if outcome.log else number(abs(estimate))
    return f"{'−' if estimate < 0 else '+'}{size}"
