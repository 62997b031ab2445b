"""Probing, resolving, auditing and augmenting pronouns. No model is downloaded without `download=True`."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from ..bias.pronouns.masked import DEFAULT_MODEL
from ..progress import Progress, silent
from ..released import Released
from ..views.pronouns import texts
from ..views.pronouns.audit import audit as run_audit
from ..views.pronouns.files import augment_file, read_sentences

File = str | PathLike[str]


def pronoun_probe(
    sentence: str,
    *,
    model: File = DEFAULT_MODEL,
    form: str = "subject",
    download: bool = False,
    progress: Progress = silent,
) -> Released:
    """Give the probability of he, she, they, xe and ze at the sentence's [MASK], by any masked language model."""
    return texts.probe(sentence, model=str(model), form=form, download=download, progress=progress)


def resolve(text: str, *, augmented: bool = True, download: bool = False, progress: Progress = silent) -> Released:
    """Say whom each pronoun of a text most likely means. The first call on a machine trains the resolver."""
    return texts.links(text, augmented=augmented, download=download, progress=progress)


def audit(
    *files: File, train: File | Iterable[File] = (), download: bool = False, progress: Progress = silent
) -> Released:
    """Give the resolver's accuracy by group, before and after augmentation.

    `files` and `train` are in WinoBias or Winogender format. Either defaults to our mock sentences.
    """
    tested, training = (read_sentences(Path(file).expanduser() for file in _each(given)) for given in (files, train))
    return run_audit(tested, training, download=download, progress=progress)


def counterfactuals(text: str, *, to: str | Iterable[str] = ()) -> Released:
    """Write a text again in each version named in `to`: swapped, he, she, they, xe and ze if none is."""
    return texts.counterfactuals(text, versions=_names(to))


def augment(
    file: File,
    *,
    out: File,
    text: str | Iterable[str] = (),
    to: str | Iterable[str] = (),
    originals: bool = True,
    progress: Progress = silent,
) -> Released:
    """Write a text file or a table to `out` with its counterfactual copies, and count them by version."""
    return augment_file(
        Path(file).expanduser(),
        Path(out).expanduser(),
        text=_each(text),
        versions=_names(to),
        originals=originals,
        progress=progress,
    )


def _each(given: File | Iterable[File]) -> list[str]:
    return [str(given)] if isinstance(given, str | PathLike) else list(map(str, given))


def _names(given: str | Iterable[str]) -> list[str]:
    return [name for entry in _each(given) for name in entry.split(",")]
