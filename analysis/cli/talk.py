"""The command that lists a study's talk."""

from ..api import talk as api
from .narratives import StudyFolder
from .terminal import Format, print_result


def talk(study: StudyFolder, /, *, format: Format = "table") -> None:
    """List the scenes of the study's talk, with their findings."""
    print_result(api.talk(study), format, brief=["scene", "title", "finding", "problem"])
