"""From a file of records to topics: the order of the stages."""

from ..errors import InputError
from ..intake.choices import RecordChoices
from ..progress import Progress, portion
from ..study.draft import Draft
from ..topics.settings import ModelSettings, check_topics
from .atlas import atlas_stage
from .choices import portable
from .model import assignment_stage, atoms_stage, vectors_stage
from .records import records_stage
from .text import TextStages


def build_narratives(
    draft: Draft, choices: RecordChoices, model: ModelSettings, *, quick: bool, progress: Progress
) -> None:
    """Make, or reuse, every narrative stage of the draft. `quick` leaves out the atlas."""
    if model.atoms and not model.vectors:
        raise InputError("Atoms mean something only beside the word vectors that they were made from. Give both.")
    whole, progress = progress, portion(progress, 0.0, 1.0 if quick else 0.3)
    progress("Reading records", 0.0)
    records = records_stage(draft, choices)
    text = TextStages(draft)
    progress("Indexing words", 0.1)
    text.index()
    progress("Finding phrases", 0.25)
    check_topics(model.topics, text.vocabulary(model).facts["terms"])
    text.terms()
    del text
    progress("Learning word vectors", 0.4)
    vectors_stage(draft, model, portion(progress, 0.4, 0.7))
    progress("Finding topics", 0.7)
    atoms_stage(draft, model)
    progress("Reading each narrative for its topics", 0.85)
    assignment_stage(draft)
    if not quick:
        atlas_stage(draft, progress=portion(whole, 0.3, 1.0))
    elif (atlas := draft.stages.get("atlas")) and atlas.facts["model"] != draft.stages["atoms"].facts["model"]:
        draft.drop("atlas")
    saved = portable(model.model_dump(mode="json", exclude_none=True), draft.study)
    draft.changes |= {"records": records.facts["choices"], "model": saved, "added": None}
