"""Commands about how complete a study's records are."""

import sys

from ..api import intake as api
from ..views.statement import as_text
from .narratives import StudyFolder, Where
from .terminal import Format, filters, print_result


def quality(
    study: StudyFolder,
    /,
    *,
    check: api.Check | None = None,
    by: str | None = None,
    where: Where = None,
    format: Format = "table",
) -> None:
    """Account for the rows read, or check missing narratives, their lengths, or which sites reported when.

    Args:
        check: Which table to give. The default is rows, or lengths with --by.
        by: The column to compare lengths by.
    """
    print_result(api.quality(study, check=check, by=by, where=filters(where)), format)


def data_statement(study: StudyFolder, /, *, short: bool = False, format: Format = "table") -> None:
    """Print the data statement: as a document, or with a row a section as CSV or JSON.

    Args:
        short: Print only the short form, to go beside a figure or table.
    """
    result = api.data_statement(study)
    if short or format == "table":
        text = f"{result.finding}\n" if short else as_text(result)
        sys.stdout.write("".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text))
    else:
        print_result(result, format)
