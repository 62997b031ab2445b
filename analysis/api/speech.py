"""Markers of speech, for research on groups."""

from os import PathLike
from pathlib import Path

import pandas as pd

from ..disclosure.policy import Policy
from ..errors import InputError
from ..intake.tables import column_names, read_table
from ..prediction.people import person_like
from ..progress import Progress, silent
from ..released import Source
from ..study.speech import write_run
from ..study.study import Study, StudyLike, open_study
from ..text.cells import plain_name
from ..views.speech import runs
from ..views.speech.results import SpeechResults, results, stored
from .questions import Filters, as_where
from .words import Vectors, open_vectors

File = str | PathLike[str]


def speech(
    source: File | pd.DataFrame | Study,
    *,
    text: str | None = None,
    speaker: str | None = None,
    label: str | None = None,
    positive: object = None,
    rating: str | None = None,
    where: Filters = None,
    vectors: Vectors | None = None,
    download: bool = False,
    reference: File | None = None,
    study: StudyLike | None = None,
    run: str | None = None,
    speakers: int = runs.SPEAKERS,
    sentences: int = runs.SENTENCES,
    holdout: float = runs.HOLDOUT,
    seed: int = 0,
    progress: Progress = silent,
) -> SpeechResults:
    """Measure semantic density and latent content in a file, a table or a study, and relate them to groups or ratings.

    The results are stored in the study, if the source is one or `study` names one, and `run` reads them back.
    """
    if isinstance(source, Study) or (not isinstance(source, pd.DataFrame) and Path(source).expanduser().is_dir()):
        if study is not None:
            raise InputError("A study's results are stored in that study. Leave out --study.")
        source = study = open_study(source)
    home = None if study is None else open_study(study)
    if run is not None:
        if home is None or label or rating:
            raise InputError("To read a stored analysis, give only its study's folder and --run.")
        return stored(home, run_id=run)

    named = None if positive is None else str(positive)
    question = runs.Question(text, speaker, label, named, rating, as_where(where), speakers, sentences, holdout, seed)
    if isinstance(source, Study):
        said, vectors = runs.said_in_study(source, question), vectors or source
    elif isinstance(source, pd.DataFrame):
        said = runs.said_in_table(source.rename(columns=str).reset_index(drop=True), question, Source("a table"))
    else:
        path = Path(source)
        people = person_like(column_names(path)) if speaker is None else []
        asked = {plain_name(name): name for name in (*people, *question.columns)}
        said = runs.said_in_table(read_table(path, columns=list(asked.values())), question, Source(path.name))
    if vectors is None:
        raise InputError(
            "Name the word vectors (--vectors): a file, a study, or a model such as FacebookAI/roberta-base."
        )
    corpus = None if reference is None else (Path(reference).name, _reference_texts(reference, text or "text"))
    policy = home.policy if home else Policy()
    progress("Reading the vectors", 0.0)
    space = open_vectors(vectors, download=download, progress=progress)
    found = runs.run(said, question, space, policy, reference=corpus, progress=progress)
    return results(found, policy, run_id=write_run(home, found) if home else None)


def _reference_texts(file: File, text: str) -> list[str]:
    """Read a corpus's only column, or the one named as the speakers' text is."""
    names = column_names(Path(file))
    return (
        read_table(Path(file), columns=names if len(names) == 1 else [text]).iloc[:, 0].dropna().astype("str").tolist()
    )
