"""Why a cell has no number. Suppressed, a small range, unreliable and missing are all different from zero."""

import numpy as np
import pandas as pd

from ..text.cells import to_numbers

NONE, UNSTABLE, SUPPRESSED, SMALL, AUDITED = range(5)
"""`SMALL` is a count known only to be low, such as "1-9"; `UNSTABLE` is the source's "Unreliable".

`AUDITED` is ours: taken out of a published study.
"""

# A spreadsheet turns "1-9" into the ninth of January.
_MARKS = {
    SMALL: r"[01] ?(-|–|to) ?\d\d?|(<|<=|≤|less than|under) ?\d\d?|\d\d? or (fewer|less)|0?9-jan|jan-0?9",
    SUPPRESSED: r"suppr.*|\*+|\(?[sd]\)?|dsu|withheld|\d+ ?(-|–|to) ?\d+",
    UNSTABLE: r".*(unreliable|unstable).*",
}
_BLANKS = r"missing|not \w+|n/?a|#n/a|nan|null|none|\(?x\)?|[-–—.]+|n"
_NUMBER_LIKE = r"(?i)\W*\d[\d\W]*(e[-+]?\d+|\(.*\))?|yes|no|true|false"
# The Census Bureau and CDC write these where they have no estimate.
_NO_ESTIMATE = (-999, -9999, *(-111_111_111 * digit for digit in (2, 3, 5, 6, 8, 9)))


def read_numbers(cells: pd.Series) -> tuple[np.ndarray, np.ndarray] | None:
    """Give a column's numbers and its marks, or None if it is text."""
    marks = np.zeros(len(cells), dtype=np.int8)
    if pd.api.types.is_datetime64_any_dtype(cells):
        return None
    expected = 0
    if not pd.api.types.is_numeric_dtype(cells):
        cells = cells.astype("str")
        odd = (cells.notna() & ~cells.str.fullmatch(r"-?[\d.]+")).to_numpy()
        if odd.any():
            text = cells[odd].str.lower()
            marks[odd] = np.select([text.str.fullmatch(pattern) for pattern in _MARKS.values()], list(_MARKS), NONE)
            cells = cells.mask((marks > UNSTABLE) | cells.str.lower().str.fullmatch(f"{_BLANKS}|unreliable|unstable"))
            if cells.str.fullmatch(_NUMBER_LIKE).sum() < 0.8 * cells.count():
                return None
        expected = cells.count()
    numbers = to_numbers(cells).to_numpy(dtype=float)
    if np.isfinite(numbers).sum() < max(0.8 * expected, not marks.any()):
        return None
    return np.where(np.isin(numbers, _NO_ESTIMATE), np.nan, numbers), marks
