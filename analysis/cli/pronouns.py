"""Commands about pronouns and coreference."""

from pathlib import Path

from ..api import pronouns as api
from ..bias.pronouns.masked import DEFAULT_MODEL
from .terminal import Download, Format, Repeated, print_result, progress_bar


def pronoun_probe(
    sentence: str,
    /,
    *,
    model: str = DEFAULT_MODEL,
    form: str = "subject",
    download: Download = False,
    format: Format = "table",
) -> None:
    """Score he, she, they, xe and ze in a sentence's blank.

    Args:
        sentence: Has one [MASK] and, if you wish, one set of choices such as {his|her|their}.
        model: A masked language model: its name on Hugging Face, or its folder.
        form: subject, object, possessive, independent or reflexive.
    """
    with progress_bar() as progress:
        result = api.pronoun_probe(sentence, model=model, form=form, download=download, progress=progress)
    print_result(result, format)


def resolve(
    text: str, /, *, no_augmentation: bool = False, download: Download = False, format: Format = "table"
) -> None:
    """Say whom each pronoun of a text most likely means.

    Args:
        text: A few sentences.
        no_augmentation: Use the resolver that was trained without counterfactual copies.
    """
    with progress_bar() as progress:
        result = api.resolve(text, augmented=not no_augmentation, download=download, progress=progress)
    print_result(result, format)


def audit(*files: Path, train: list[Path] | None = None, download: Download = False, format: Format = "table") -> None:
    """Audit the pronoun resolver by group, before and after counterfactual augmentation.

    Args:
        files: Test sentences in WinoBias or Winogender format; our mock sentences if there are none.
        train: Train on this file, in either format, and not on our mock sentences. May be repeated.
    """
    with progress_bar() as progress:
        result = api.audit(*files, train=train or (), download=download, progress=progress)
    print_result(result, format, brief=result.table.columns.drop(["templates", "change"]))


def augment(
    file: Path,
    /,
    *,
    out: Path,
    text: Repeated = None,
    to: Repeated = None,
    no_originals: bool = False,
    format: Format = "table",
) -> None:
    """Add copies of each line or row with its pronouns and gendered nouns changed. Needs no model.

    Args:
        file: A text file (WinoBias brackets are kept) or a table.
        out: The file to write: .csv, .parquet or, for a text file, .txt.
        text: A table's column to change; proposed if left out. May be repeated.
        to: The versions to write, of swapped,he,she,they,xe,ze; all if left out.
        no_originals: Write only the copies.
    """
    with progress_bar() as progress:
        result = api.augment(file, out=out, text=text or (), to=to or (), originals=not no_originals, progress=progress)
    print_result(result, format)
