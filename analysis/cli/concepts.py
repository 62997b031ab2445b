"""Commands that list and define concepts."""

from ..api import concepts as api
from .narratives import StudyFolder
from .terminal import Format, print_result


def concepts(study: StudyFolder, /, *, format: Format = "table") -> None:
    """List the study's concepts."""
    print_result(api.concepts(study), format, brief=["concept", "title", "built_in"])


def define(
    study: StudyFolder,
    title: str,
    /,
    *,
    words: str | None = None,
    topic: list[int] | None = None,
    exclude: str | None = None,
    count_denied: bool = False,
    misspellings: bool = False,
    format: Format = "table",
) -> None:
    """Save a concept, and count it.

    Args:
        title: What to call it. "Job loss" is then `--concept job-loss`.
        words: Whole words or phrases that count: A,B,...
        topic: A topic that counts too. Repeat it for more.
        exclude: A word doesn't count in a sentence that has one of these: A,B,...
        count_denied: Count a word even where it is denied, as in "no pills were found".
        misspellings: Count rare misspellings of the longer words.
    """
    result = api.define(
        study,
        title,
        words=words,
        topics=topic or (),
        exclusions=exclude,
        negation=not count_denied,
        misspellings=misspellings,
    )
    print_result(result, format)
