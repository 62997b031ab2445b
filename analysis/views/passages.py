"""Narratives themselves. Everything here is record-level, and exists only in a restricted study."""

from ..study.narratives import Narratives
from ..study.study import Study


def read_narrative(study: Study, record: int) -> dict[str, str]:
    """Give one record's narratives by column, leaving out the missing ones. Records count from 0."""
    row = study.part(Narratives).stages["records"].row("narratives", record)
    return {column: text for column, text in row.items() if text}
