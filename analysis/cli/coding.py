"""Commands about coding."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from ..api import coding as api
from ..coding.agreement import Scale
from ..errors import InputError
from ..study.files import write_record_level
from .terminal import Format, Repeated, filters, print_result, tell

StudyFolder = Annotated[Path, Parameter(help="The study's folder.")]


def agreement(
    file: Path,
    /,
    *,
    by: list[Literal["batch", "round"]] | None = None,
    coders: str = "",
    scale: Scale = "nominal",
    each_coder: bool = False,
    record: str | None = None,
    coder: str | None = None,
    value: str | None = None,
    code: str | None = None,
    format: Format = "table",
) -> None:
    """Measure how far coders agree.

    Args:
        file: Ratings, with a column for each coder or a row for each rating; or a study's folder.
        by: Give each batch or round apart.
        coders: Use only these coders: A,B,...
        scale: Any but nominal gives part credit for numbers that are close.
        each_coder: List the coders instead, most discrepant first, with suggested pairs.
        record: The column that identifies a record, if its name doesn't say.
        coder: The column that names the coder.
        value: The column that holds the rating.
        code: The column that names the code, if there are several. For a study, the one code to give.
    """
    columns = {"record": record, "coder": coder, "value": value, "code": code}
    result = api.agreement(file, by=by or (), coders=coders, scale=scale, each_coder=each_coder, **columns)
    print_result(result, format, brief=[name for name in result.table if name not in ("observed", "chance", "note")])


def count(
    study: StudyFolder,
    /,
    *,
    code: str | None = None,
    by: str | None = None,
    periods: int | None = None,
    where: Repeated = None,
    sample: int | None = None,
    width: float | None = None,
    format: Format = "table",
) -> None:
    """Give a code's share and count, corrected from a reviewed sample.

    Args:
        code: The code's name, if the study has several.
        by: Give each year or group too.
        periods: Pool years into this many periods.
        where: Keep records with COL=VALUE. Repeats on one column mean 'or'.
        sample: The sample's batch number; the newest if not given.
        width: Say how many more reviews would give an interval this many percentage points wide.
    """
    result = api.count(study, code=code, by=by, periods=periods, where=filters(where), sample=sample, width=width)
    brief = ("group", "records", "reviewed", "share", "low", "high", "count", "keyword_count", "status")
    print_result(result, format, brief=brief)


def codebook(
    study: StudyFolder, /, *, all_versions: bool = False, out: Path | None = None, format: Format = "table"
) -> None:
    """List the code sheets.

    Args:
        all_versions: Include earlier versions and retired codes.
        out: Write them as a printable page, to this .html file.
    """
    from ..reports.files import write_page
    from ..views.coding.codebook import codebook_html

    result = api.codebook(study, all_versions=all_versions)
    if not out:
        return print_result(result, format, brief=("code", "version", "definition"))
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError("Name the file with .html at the end. For a spreadsheet, use --format csv.")
    write_page(out, codebook_html(result))
    return tell(f"Wrote the codebook to {out}.")


def answers(study: StudyFolder, /, *, out: Path) -> None:
    """Write every coder's answer on every record. The file is as restricted as the records are.

    Args:
        out: The Parquet file to write.
    """
    if out.suffix.lower() != ".parquet":
        raise InputError("Name the file with .parquet at the end.")
    result = api.answers(study)
    write_record_level(result, out)
    tell(
        f"Wrote {len(result.table):,} answers to {out}. {result.source.synthetic or 'Keep it as you keep the records'}."
    )
