"""Commands that make a published study."""

from pathlib import Path

from ..api import publishing as api
from .narratives import StudyFolder, Where
from .terminal import Format, Repeated, filters, print_result, progress_bar, tell


def approve(
    study: StudyFolder,
    /,
    *,
    all: bool = False,
    topic: list[int] | None = None,
    concept: Repeated = None,
    without: str | None = None,
    withdraw: bool = False,
    format: Format = "table",
) -> None:
    """List the words and labels that publishing would show, and approve those that you have read.

    Args:
        all: Approve every topic, and every concept of your own.
        topic: Approve the topic with this number. Repeat it for more.
        concept: Approve this concept's name.
        without: Words to leave out of what is approved: A,B,...
        withdraw: Take the approval back instead.
    """
    result = api.approve(study, all=all, topics=topic or (), concepts=concept or (), without=without, withdraw=withdraw)
    print_result(result, format, brief=["topic", "approval", "label", "words"])


def publish(
    study: StudyFolder,
    out: Path,
    /,
    *,
    title: str = "",
    table: Repeated = None,
    where: Where = None,
    public: Repeated = None,
    without_rare: bool = False,
    again: bool = False,
    by: str = "",
    format: Format = "table",
) -> None:
    """Write a study of fixed, audited tables and no records, for webinars and open links.

    Args:
        out: A new folder, or a published study to replace.
        title: What the audience sees it called. The default is the study's own title.
        table: A table of one to three columns, such as manner,sex. Repeat it for more. The default is the usual ones.
        public: A county table that is public already, and so is published whole.
        without_rare: Leave out the records at levels too rare to show, so that no common level is withheld for them.
        again: The last publication, which had other numbers, was never shared or has been reviewed beside this one.
        by: Who the clearance log says published it. The default is your account on this computer.
    """
    with progress_bar() as progress:
        result = api.publish(
            study,
            out,
            title=title,
            tables=table,
            where=filters(where),
            public=public or (),
            without_rare=without_rare,
            again=again,
            by=by,
            progress=progress,
        )
    print_result(result, format)
    tell(f"Give {out / 'clearance-log.html'} to your privacy officer. To open the study: undertold serve {out}")
