"""The command that reads the access log."""

from pathlib import Path

from ..api import access as api
from .terminal import Format, print_result


def access_log(study: Path, /, *, format: Format = "table") -> None:
    """List who opened passages, read narratives or exported records, newest first.

    Args:
        study: The study's folder.
    """
    print_result(api.access_log(study), format, brief=("time", "who", "through", "action", "detail"))
