"""The command that lists a study's builds and removes earlier ones."""

from pathlib import Path

from ..api import history as api
from .terminal import Format, Repeated, print_result


def builds(study: Path, /, *, remove: Repeated = None, remove_earlier: bool = False, format: Format = "table") -> None:
    """List a study's builds, and remove earlier ones with the records that they hold.

    Args:
        study: The study's folder.
        remove: An earlier build to remove for good. Its reports can then be checked only against the study as it is.
        remove_earlier: Remove every build but the current one.
    """
    print_result(api.builds(study, remove=remove or (), remove_earlier=remove_earlier), format)
