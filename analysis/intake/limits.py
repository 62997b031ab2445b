"""How much one table may hold."""

from ..errors import InputError

MAX_BYTES = 20 * 10**9
"""Of a file, and of its text once unpacked."""
MAX_WORKBOOK_BYTES = 2 * 10**9
"""Of a workbook once unpacked: unlike the other formats, it has to be read all at once."""
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELL_CHARACTERS = 1_000_000


def refuse_past(limit: int, amount: int, what: str) -> None:
    """Stop when `amount` is over `limit`; `what` names the unit, such as "rows"."""
    if amount > limit:
        raise InputError(f"it is over the limit of {limit:,} {what}. Export a smaller part of the data.")
