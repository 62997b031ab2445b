"""Validating a model that predicts a label from text. Nothing here scores one person."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from ..disclosure.policy import Policy
from ..errors import InputError
from ..prediction.choices import ModelName, Scheme, ValidationChoices
from ..progress import Progress, silent
from ..released import Released
from ..study.runs import RUNS, read_run, write_run
from ..study.settings import validated
from ..study.study import Study, StudyLike, open_study
from ..views.validation.question import Question, SetName, check_shares
from ..views.validation.report import report_page
from ..views.validation.results import ResultName, result, run_list
from .questions import Names, as_names

File = str | PathLike[str]


def validate(
    data: StudyLike,
    *,
    label: str,
    text: Names = (),
    positive: object = None,
    model: ModelName = "tfidf",
    scheme: Scheme = "kfold",
    external: StudyLike | None = None,
    later: tuple[str, int] | None = None,
    holdout: tuple[str, object] | None = None,
    subject: str | None = None,
    site: str | None = None,
    subgroups: Names = (),
    tiers: Iterable[Names] = (),
    pool: bool = False,
    encoder: File | None = None,
    download: bool = False,
    layers: int = 2,
    tune: bool = True,
    folds: int = 5,
    sample: int | None = None,
    seed: int = 0,
    save: StudyLike | None = None,
    show: ResultName = "summary",
    validation: SetName | None = None,
    prevalence: float | None = None,
    threshold: float | None = None,
    report: File | None = None,
    progress: Progress = silent,
) -> Released:
    """Test how well a model predicts `label` from the text of a file or a study.

    The summary has a row for each set; `details["show"]("thresholds", prevalence=0.05)` gives any other result without
    a new fit. The external set is a second file, the rows from a `later` (column, year) on, or those with a `holdout`
    (column, value). `save` names a study to store the run in, and `report` an HTML file for the TRIPOD-style summary.
    """
    from ..build.validation import run_validation
    from ..build.validation_rows import LabelledStudy, open_labelled

    asked: dict[str, object] = {
        "label": label,
        "text": as_names(text),
        "positive": None if positive is None else str(positive),
    }
    asked |= {"model": model, "scheme": scheme, "later": later, "holdout": holdout and (holdout[0], str(holdout[1]))}
    asked |= {"subject": subject, "site": site, "subgroups": as_names(subgroups), "pool": pool, "layers": layers}
    tiers = [tiers] if isinstance(tiers, str) else tiers
    asked |= {"tiers": [as_names(tier) for tier in tiers], "encoder": encoder and str(encoder)}
    choices = validated(ValidationChoices, asked | {"tune": tune, "folds": folds, "sample": sample, "seed": seed})
    # Whatever can be refused is refused before the slow part.
    check_shares(prevalence, threshold)
    page = _report_path(report)
    home = open_study(save) if save else None
    first, second = (
        one and open_labelled(one if isinstance(one, Study) else Path(one).expanduser()) for one in (data, external)
    )
    if not first:
        raise InputError("Name a file of labelled texts, or a study.")

    studies = [one.study for one in (first, second) if isinstance(one, LabelledStudy)] + ([home] if home else [])
    policies = [study.policy for study in studies] or [Policy()]
    policy = Policy(**{name: max(getattr(one, name) for one in policies) for name in Policy.model_fields})
    if home and policy != home.policy:
        raise InputError(f"{home.title} has looser disclosure rules than the data's own study. Save the run there.")
    mask = [word for study in studies for word in (study.settings.section("model") or {}).get("mask", ())]
    run = run_validation(
        first, choices, external=second or None, policy=policy, mask=mask, download=download, progress=progress
    )
    if home:
        write_run(run, home.folder / RUNS)
    return _answer(Question(run, policy, validation, prevalence, threshold), show, page)


def runs(
    study: StudyLike,
    run: str | None = None,
    *,
    show: ResultName = "summary",
    validation: SetName | None = None,
    prevalence: float | None = None,
    threshold: float | None = None,
    report: File | None = None,
) -> Released:
    """List a study's stored runs, or give a result of one as `validate` did."""
    opened = open_study(study)
    if run:
        question = Question(read_run(opened, run), opened.policy, validation, prevalence, threshold)
        return _answer(question, show, _report_path(report))
    if show != "summary" or report:
        raise InputError("Name one run. `undertold runs STUDY` lists them.")
    return run_list(opened)


def _report_path(report: File | None) -> Path | None:
    path = Path(report).expanduser() if report else None
    if path and (path.suffix.lower() != ".html" or not path.parent.is_dir()):
        raise InputError("Name the report with .html at the end, in a folder that exists.")
    return path


def _answer(question: Question, show: str, page: Path | None) -> Released:
    if page:
        from ..reports.files import write_page  # It brings in every view, which no other command here needs.

        write_page(page, report_page(result(question, "tripod")))
    return result(question, show).described(show=lambda name, **choices: result(replace(question, **choices), name))
