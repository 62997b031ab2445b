"""What only the atlas needs: the `atlas` stage, and the sweep over numbers of topics."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..progress import Progress
from ..study.builds import Stage, Stages
from ..study.draft import Draft
from ..study.files import save_arrays
from ..topics.layout import lay_out
from ..topics.learning import learn_atoms, measure
from ..topics.stability import REFITS, Resample, resample
from ..topics.words import top_words
from .text import read_terms


def atlas_stage(draft: Draft, *, progress: Progress) -> Stage:
    """Measure each topic's stability, and lay out the topics and each one's words."""
    stages = draft.stages

    def make(out: Path) -> dict[str, Any]:
        topics, seed = stages["atoms"].json("topics")["words"], stages["vectors"].facts["seed"]
        agreements = []
        for refit in range(REFITS):
            progress("Refitting on nine records in ten", 0.4 * refit / REFITS)
            agreements.append(_resample(stages, refit).agreement(topics))
        progress("Laying out the atlas", 0.4)
        places = lay_out(stages["atoms"].array("atoms"), neighbours=8, seed=seed)
        vectors, number = (
            stages["vectors"].array("vectors"),
            {t: i for i, t in enumerate(stages["vocabulary"].json("terms"))},
        )
        word_places = []
        for done, words in enumerate(topics):
            progress("Laying out the atlas", 0.8 + 0.2 * done / len(topics))
            word_places.append(lay_out(vectors[[number[word] for word in words]], neighbours=6, seed=seed, epochs=100))
        save_arrays(out, stability=np.mean(agreements, axis=0), places=places, word_places=np.array(word_places))
        return {"model": stages["atoms"].facts["model"], "refits": REFITS, "stability": float(np.mean(agreements))}

    return draft.stage("atlas", stages["atoms"].key, make)


def sweep_topics(stages: Stages, sizes: Sequence[int], *, progress: Progress) -> list[dict[str, float]]:
    """Fit a model of each size on the study's vectors, and measure it."""
    progress("Refitting on nine records in ten", 0.0)
    resamples = [_resample(stages, refit) for refit in range(REFITS)]
    terms, counts = stages["vocabulary"].json("terms"), stages["vocabulary"].array("counts")
    vectors, rows = stages["vectors"].array("vectors"), []
    for done, size in enumerate(sizes):
        progress(f"Trying {size} topics", 0.3 + 0.7 * done / len(sizes))
        atoms = learn_atoms(terms, counts, vectors, size)
        top = top_words(vectors, counts, atoms)
        stability = np.mean([other.agreement([[terms[term] for term in row] for row in top]) for other in resamples])
        rows.append({"topics": size, **measure(vectors, atoms, top), "stability": float(stability)})
    return rows


def _resample(stages: Stages, refit: int) -> Resample:
    facts = stages["vectors"].facts
    embedding = None if facts["embedding"] == "file" else facts["embedding"]
    seed = (facts["seed"] + refit + 1) % 2**32
    return resample(read_terms(stages), stages["vectors"].array("vectors"), embedding, seed=seed)
