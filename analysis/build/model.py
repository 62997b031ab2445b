"""The stages of the topic model: `vectors`, `atoms` and `assignment`."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..progress import Progress
from ..study.builds import Stage
from ..study.draft import Draft
from ..study.files import file_digest, save_arrays, save_json
from ..study.narratives import read_factors
from ..text.vector_files import read_vectors
from ..topics import words
from ..topics.assignment import assign, common_component, word_weights
from ..topics.ksvd import fit_atoms, pursue, starting_atoms
from ..topics.pmi import pmi_vectors
from ..topics.precomputed import checked_atoms, vectors_for
from ..topics.presence import length_bands, pack_presence
from ..topics.settings import ModelSettings, Window, default_dimensions, default_topics
from ..topics.word2vec import word2vec_vectors
from .atom_files import read_atoms
from .text import read_terms

_SORTING_FACTORS = 3


def check_topics(topics: int | None, terms: int) -> None:
    """Refuse more topics than there are terms to make them of."""
    if topics and topics > terms:
        raise InputError(
            f"{topics:,} topics are more than the {terms:,} terms in this vocabulary. "
            f"Ask for fewer; {default_topics(terms)} would suit it."
        )


def vectors_stage(draft: Draft, model: ModelSettings, progress: Progress) -> Stage:
    """Learn a vector for each term, or take them from the user's file."""
    given = file_digest(model.vectors) if model.vectors and model.vectors.is_file() else None

    def make(out: Path) -> dict[str, Any]:
        terms = read_terms(draft)
        dimensions = min(model.dimensions or default_dimensions(len(terms.tokens)), len(terms.tokens))
        if model.vectors:
            vectors = vectors_for(terms.tokens, read_vectors(model.vectors))
        elif model.embedding == "word2vec":
            vectors = word2vec_vectors(terms, dimensions=dimensions, seed=model.seed, progress=progress)
        else:
            vectors = pmi_vectors(terms, dimensions=dimensions, seed=model.seed)
        save_arrays(out, vectors=vectors)
        embedding = "file" if model.vectors else model.embedding
        return {"embedding": embedding, "dimensions": vectors.shape[1], "seed": model.seed, "input": given}

    asked = model.model_dump(mode="json", include={"embedding", "dimensions", "seed", "vectors"})
    return draft.stage("vectors", [draft.stages["vocabulary"].key, asked, given], make)


def atoms_stage(draft: Draft, model: ModelSettings) -> Stage:
    """Find the atoms, or take them from the user's file, and describe each by its words."""
    given = file_digest(model.atoms) if model.atoms else None

    def make(out: Path) -> dict[str, Any]:
        terms, counts = read_terms(draft), draft.stages["vocabulary"].array("counts")
        vectors = draft.stages["vectors"].array("vectors")
        if model.atoms:
            atoms = checked_atoms(read_atoms(model.atoms), dimensions=vectors.shape[1])
            if model.topics not in (None, len(atoms)):
                raise InputError(f"The atoms file has {len(atoms)} atoms, not {model.topics}. Leave topics unset.")
        else:
            atoms = _learn_atoms(vectors, counts, model.topics)
        top = words.top_words(vectors, counts, atoms)
        named = [[terms.tokens[term] for term in row] for row in top]
        common = common_component(terms, vectors * word_weights(counts)[:, None], model.window, seed=model.seed)
        save_arrays(out, atoms=atoms, common=common)
        save_json(out / "topics.json", {"words": named, "labels": words.automatic_labels(named)})
        return {
            "topics": len(atoms),
            "model": hashlib.sha256("\n".join(terms.tokens).encode() + atoms.tobytes()).hexdigest()[:16],
            "window": asdict(model.window),
            "input": given,
            "coherence": float(words.coherence(vectors, top).mean()),
            "diversity": words.diversity(top),
            "coverage": words.coverage(vectors, pursue(vectors, atoms).residuals(vectors, atoms)),
        }

    return draft.stage("atoms", [draft.stages["vectors"].key, model.topics, given], make)


def _learn_atoms(vectors: np.ndarray, counts: np.ndarray, topics: int | None) -> np.ndarray:
    importance = words.importance(counts) * vectors.any(axis=1)
    if (placed := np.count_nonzero(importance)) < 2:
        raise InputError("Topics need narratives of more than one word. Check which column holds the narratives.")
    check_topics(topics, placed)
    atoms = fit_atoms(vectors, importance, starting_atoms(vectors, importance, topics or default_topics(placed)))
    use = np.bincount((vectors @ atoms.T).argmax(axis=1), counts * word_weights(counts), len(atoms))
    return atoms[np.argsort(-use, kind="stable")]


def assignment_stage(draft: Draft) -> Stage:
    """Give every window a topic, and pack which records hold which."""
    stages = draft.stages

    def make(out: Path) -> dict[str, Any]:
        atoms = stages["atoms"]
        weighted = stages["vectors"].array("vectors") * word_weights(stages["vocabulary"].array("counts"))[:, None]
        window = Window(**atoms.facts["window"])
        assigned = assign(read_terms(draft), weighted, atoms.array("common"), atoms.array("atoms"), window)
        offsets, windows = stages["index"].array("offsets"), assigned.windows
        bands = length_bands(offsets[:, -1] - offsets[:, 0])
        sort_by = [factor.codes for factor in read_factors(stages["records"]).values()][:_SORTING_FACTORS]
        presence = pack_presence(windows, bands, sort_by)
        save_arrays(out, sequence=assigned.sequence, bands=bands, **vars(presence))
        save_arrays(out, window_counts=windows.data, window_topics=windows.indices, window_ends=windows.indptr)
        return {"with_topic": int(np.count_nonzero(np.diff(windows.indptr)))}

    return draft.stage("assignment", [stages[name].key for name in ("records", "terms", "atoms")], make)
