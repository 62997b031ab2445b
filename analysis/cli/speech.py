"""The command that measures speech."""

from pathlib import Path
from typing import Literal

from ..api import speech as api
from ..errors import InputError
from ..views.speech.runs import HOLDOUT, SENTENCES, SPEAKERS
from .terminal import Download, Format, Repeated, filters, print_result, progress_bar, tell

_ONLY_MARKERS = "Ratings give only the markers. For the other tables, name a column of groups (--label)."


def speech(
    source: Path,
    /,
    *,
    text: str | None = None,
    speaker: str | None = None,
    label: str | None = None,
    positive: str | None = None,
    rating: str | None = None,
    where: Repeated = None,
    vectors: str | None = None,
    download: Download = False,
    reference: Path | None = None,
    study: Path | None = None,
    run: str | None = None,
    speakers: int = SPEAKERS,
    sentences: int = SENTENCES,
    holdout: float = HOLDOUT,
    seed: int = 0,
    show: Literal["markers", "content", "model", "holdout"] = "markers",
    format: Format = "table",
) -> None:
    """Relate semantic density and latent content to groups of speakers. Experimental; no person is scored.

    Args:
        source: A file with a row an utterance or a speaker, or a study, whose records are taken as speakers.
        text: The column of text. In a study, every narrative unless one is named.
        speaker: The column that says who spoke. With --label it is found by its name if left out; "" for a row each.
        label: The column of groups.
        positive: The group of cases. Of two, the evident one or else the rarer.
        rating: Instead of groups, a column of numbers to correlate the measures with.
        where: Keep rows with COL=VALUE, as to leave out an interviewer. Repeats on one column mean 'or'.
        vectors: A vector file, a study, or a model's name on Hugging Face. A study uses its own unless given.
        reference: A table of ordinary text, against which the cases' content must also stand out.
        study: A study to store a file's results in, under its disclosure policy.
        run: Print the study's stored analysis of this name, or `latest`, instead of making one.
        speakers: Draw at most this many speakers, evening up the groups.
        sentences: Unpack at most this many sentences, drawing from those who said most.
        holdout: The share of each group that is held out.
        seed: The seed of the samples, the shuffle, the folds and the map.
        show: Which table to print.
    """
    if rating and show != "markers":
        raise InputError(_ONLY_MARKERS)
    with progress_bar() as progress:
        found = api.speech(
            source,
            text=text,
            speaker=speaker,
            label=label,
            positive=positive,
            rating=rating,
            where=filters(where),
            vectors=vectors,
            download=download,
            reference=reference,
            study=study,
            run=run,
            speakers=speakers,
            sentences=sentences,
            holdout=holdout,
            seed=seed,
            progress=progress,
        )
    if (shown := getattr(found, show)) is None:
        raise InputError(_ONLY_MARKERS)
    print_result(shown, format)
    for other in (found.markers, found.content, found.model, found.holdout):
        if other not in (None, shown):
            tell(other.finding)
    if found.run and not run:
        tell(f"Stored as {found.run}. Print its other tables with --run and --show.")
