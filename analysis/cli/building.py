"""Commands that make and change studies."""

import shlex
from pathlib import Path

from ..api import building as api
from ..errors import InputError
from ..intake.columns import describe_left_out
from ..study.narratives import has_narratives
from ..study.study import Study
from ..topics.layout import load_umap_lightly
from ..topics.settings import Embedding
from ..views.subjects import split_words
from .narratives import StudyFolder
from .terminal import Format, Repeated, pairs, print_result, progress_bar, tell


def build(
    study: StudyFolder,
    /,
    *,
    records: Path | None = None,
    text: Repeated = None,
    id: Repeated = None,
    role: Repeated = None,
    narratives: Path | None = None,
    topics: int | None = None,
    seed: int | None = None,
    embedding: Embedding | None = None,
    vectors: Path | None = None,
    atoms: Path | None = None,
    mask: str | None = None,
    abbreviation: Repeated = None,
    choices: Path | None = None,
    quick: bool = False,
) -> None:
    """Build a study from a file of records; without --records, rebuild it from its study.toml.

    Args:
        records: A table with a row for each death.
        text: A narrative column. Repeat it for more; left out, they are found.
        id: The column that identifies a record. Repeat it for a key of several columns.
        role: ROLE=COL, such as manner=DeathManner, where a role isn't found by itself.
        narratives: A second file that holds the narratives, joined by id.
        topics: How many topics to find. The default follows the vocabulary's size.
        seed: The same input and seed give the same model.
        embedding: pmi, the default, or the paper's word2vec with its ten-term windows.
        vectors: Word vectors made elsewhere, to use instead of learning them.
        atoms: Atoms made elsewhere from those vectors.
        mask: Words that the model must not see: A,B,...
        abbreviation: SHORT=LONG, such as "ems=emergency services". Repeat it for more.
        choices: A TOML file with `[records]` and `[model]` tables, as in study.toml.
        quick: Leave out the atlas's layout and stability refits, which the heatmap and regressions don't need.
    """
    with progress_bar() as progress:
        if not quick:
            load_umap_lightly()
        built = api.build(
            study,
            records=records,
            text=text,
            id=id,
            roles=dict(pairs("--role", role, form="ROLE=COL, such as manner=DeathManner")) or None,
            narratives=narratives,
            topics=topics,
            seed=seed,
            embedding=embedding,
            vectors=vectors,
            atoms=atoms,
            mask=None if mask is None else split_words(mask),
            abbreviations=dict(pairs("--abbreviation", abbreviation, form="SHORT=LONG")) or None,
            choices=choices,
            quick=quick,
            progress=progress,
        )
    _sum_up(built, study)


def demo(study: StudyFolder, /, *, records: int = 30_000, seed: int = 0, quick: bool = False) -> None:
    """Build a study of synthetic deaths with planted effects.

    Args:
        records: How many deaths to make up.
        seed: The same seed gives the same study.
        quick: Leave out the atlas's layout and stability refits.
    """
    with progress_bar() as progress:
        if not quick:
            load_umap_lightly()
        built = api.demo(study, records=records, seed=seed, quick=quick, progress=progress)
    _sum_up(built, study)


def apply(study: StudyFolder, /, *, records: Path, narratives: Path | None = None, format: Format = "table") -> None:
    """Add records under the frozen model, so that topics and labels stay as they are.

    Args:
        records: A table laid out like the one that the study was built from.
        narratives: A second file that holds the narratives, joined by id.
    """
    with progress_bar() as progress:
        result = api.apply(study, records=records, narratives=narratives, progress=progress)
    print_result(result, format)


def atlas(study: StudyFolder, /) -> None:
    """Add the atlas's layout and stability to a study that was built with --quick."""
    with progress_bar() as progress:
        load_umap_lightly()
        built = api.atlas(study, progress=progress)
    tell(f"The atlas is ready. The topics' mean stability is {built.build.stages['atlas'].facts['stability']:.2f}.")


def sweep(study: StudyFolder, /, *, topics: str = "", format: Format = "table") -> None:
    """Measure models with other numbers of topics, to help choose one.

    Args:
        topics: The numbers to try, such as 50,100,200. The default is six around the study's own.
    """
    if not all(size.isdecimal() for size in split_words(topics)):
        raise InputError("Write --topics as whole numbers with commas between them, such as 50,100,200.")
    with progress_bar() as progress:
        result = api.sweep(study, topics=[int(size) for size in split_words(topics)], progress=progress)
    print_result(result, format)


def export_model(study: StudyFolder, /, *, vectors: Path | None = None, atoms: Path | None = None) -> None:
    """Write the word vectors and atoms, which are as restricted as the narratives that they came from.

    Args:
        vectors: A .txt (word2vec text), .bin (word2vec binary) or .npy file to write.
        atoms: A .npy or .csv file to write.
    """
    api.export_model(study, vectors=vectors, atoms=atoms)


def _sum_up(built: Study, folder: Path) -> None:
    if has_narratives(built):
        _describe_narratives(built)
    tell(f"Open it with: undertold serve {shlex.quote(str(folder))}")


def _describe_narratives(built: Study) -> None:
    records, index, vocabulary, atoms = (
        built.build.stages[name].facts for name in ("records", "index", "vocabulary", "atoms")
    )
    missing = records["records"] - index["with_narrative"]
    tell(
        f"Built {atoms['topics']} topics from {records['records']:,} {'synthetic ' * records['synthetic']}records "
        f"({built.policy.count_in_words(missing)} without a narrative) and {vocabulary['terms']:,} terms: "
        f"coherence {atoms['coherence']:.2f}, diversity {atoms['diversity']:.2f}, coverage {atoms['coverage']:.2f}."
    )
    roles = ", ".join(f"{role}={column}" for role, column in records["choices"]["roles"].items() if column)
    tell(f"Narratives: {', '.join(records['columns'])}. Roles: {roles or 'none'}.")
    for sentence in describe_left_out(records["report"]["columns_left_out"]):
        tell(sentence)
