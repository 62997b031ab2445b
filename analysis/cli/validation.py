"""Commands that validate a model, and read a stored run."""

import csv
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..api import validation as api
from ..prediction.choices import ModelName, Scheme
from ..released import Released
from ..views.validation.question import SetName
from ..views.validation.results import ResultName
from .terminal import Format, Repeated, pairs, print_result, progress_bar, tell

Show = Annotated[ResultName, Parameter(help="Which result to print.")]
Validation = Annotated[
    SetName | None, Parameter(help="The set that a one-set result describes; external if there is one.")
]
Prevalence = Annotated[float | None, Parameter(help="The share of cases to assume for PPV, NPV and net benefit: 0.05.")]
Threshold = Annotated[float | None, Parameter(help="The probability from which an item is flagged: 0.3.")]
Report = Annotated[Path | None, Parameter(help="Write the TRIPOD-style summary to this .html file.")]

_BRIEF = {
    "summary": "validation model n auc low high brier no_model_brier cohen_d intercept slope length_auc",
    "thresholds": "threshold sensitivity specificity ppv npv net_benefit status",
}


def validate(
    file: Path,
    /,
    *,
    label: str,
    text: Repeated = None,
    external: Path | None = None,
    model: ModelName = "tfidf",
    scheme: Scheme = "kfold",
    positive: str | None = None,
    later: str | None = None,
    holdout: str | None = None,
    subject: str | None = None,
    site: str | None = None,
    subgroup: Repeated = None,
    tier: Repeated = None,
    pool: bool = False,
    encoder: str | None = None,
    download: bool = False,
    layers: int = 2,
    no_tune: bool = False,
    folds: int = 5,
    sample: int | None = None,
    seed: int = 0,
    save: Path | None = None,
    show: Show = "summary",
    validation: Validation = None,
    prevalence: Prevalence = None,
    threshold: Threshold = None,
    report: Report = None,
    format: Format = "table",
) -> None:
    """Test how well a model predicts a label from text. A research tool: it scores no one.

    Args:
        file: A table with a row a text, or a study's folder.
        label: The column to predict.
        text: The column of texts. Repeat it to join several; a study's narratives if left out.
        external: A second file or study, to test the finished model on.
        model: What to fit. encoder and combined need the models extra.
        scheme: What each fold leaves out: a share of the people, one subject, or one site.
        positive: The label that marks a case; all others are non-cases.
        later: COL=YEAR: the rows from that year on are the external set.
        holdout: COL=VALUE: the rows with that value are the external set.
        subject: The column that names the person. Found by its name if left out; "" for none.
        site: The column that names the site. Found by its name if left out.
        subgroup: A column to compare errors by. Repeat it for more.
        tier: A,B,...: one tier of auxiliary labels for multitask. Repeat it, from the text toward the outcome.
        pool: Make one item of each person's texts.
        encoder: A sentence encoder's name on Hugging Face, or its folder. The networks use one only if it is named.
        download: Fetch the encoder if it is not on this machine.
        layers: A network's dense layers, 1 to 3.
        no_tune: Use the model's one usual setting.
        folds: How many folds kfold has.
        sample: Use the texts of people drawn at random, up to this many texts.
        seed: Fixes the folds, the sample and the networks.
        save: A study to store the run in, for its pages and `undertold runs`.
    """
    with progress_bar() as progress:
        result = api.validate(
            file,
            label=label,
            text=text or (),
            positive=positive,
            model=model,
            scheme=scheme,
            external=external,
            later=_pair("--later", later, "COL=YEAR, such as year=2021"),  # type: ignore[arg-type]  # The year is checked with the rest.
            holdout=_pair("--holdout", holdout, "COL=VALUE, such as split=test"),
            subject=subject,
            site=site,
            subgroups=subgroup or (),
            tiers=list(csv.reader(tier or (), skipinitialspace=True)),
            pool=pool,
            encoder=encoder,
            download=download,
            layers=layers,
            tune=not no_tune,
            folds=folds,
            sample=sample,
            seed=seed,
            save=save,
            show=show,
            validation=validation,
            prevalence=prevalence,
            threshold=threshold,
            report=report,
            progress=progress,
        )
    _print(result, show, format)
    if save:
        tell(f"Stored as run {result.details['run']}.")


def runs(
    study: Path,
    run: str | None = None,
    /,
    *,
    show: Show = "summary",
    validation: Validation = None,
    prevalence: Prevalence = None,
    threshold: Threshold = None,
    report: Report = None,
    format: Format = "table",
) -> None:
    """List a study's stored validation runs, or print a result of one.

    Args:
        study: The study's folder.
        run: A run, as the list names it.
    """
    choices = {"validation": validation, "prevalence": prevalence, "threshold": threshold}
    _print(api.runs(study, run, show=show, report=report, **choices), show if run else "", format)  # type: ignore[arg-type]


def _pair(option: str, entry: str | None, form: str) -> tuple[str, str] | None:
    return None if entry is None else pairs(option, [entry], form=form)[0]


def _print(result: Released, show: str, format: Format) -> None:
    print_result(result, format, brief=_BRIEF[show].split() if show in _BRIEF else None)
