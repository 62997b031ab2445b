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
from ..topics.assignment import NO_TOPIC, assign, common_component, word_weights
from ..topics.filler import filler_kinds, sample_records, stock_shares
from ..topics.learning import learn_atoms, learn_vectors, measure
from ..topics.precomputed import checked_atoms, vectors_for
from ..topics.presence import length_bands, pack_presence
from ..topics.settings import ModelSettings, Window, default_dimensions
from .atom_files import read_atoms
from .text import read_terms

_SORTING_FACTORS = 3


def vectors_stage(draft: Draft, model: ModelSettings, progress: Progress) -> Stage:
    """Learn a vector for each term, or take them from the user's file."""
    given = file_digest(model.vectors) if model.vectors and model.vectors.is_file() else None

    def make(out: Path) -> dict[str, Any]:
        terms = read_terms(draft.stages)
        dimensions = min(model.dimensions or default_dimensions(len(terms.tokens)), len(terms.tokens))
        if model.vectors:
            vectors = vectors_for(terms.tokens, read_vectors(model.vectors))
        else:
            vectors = learn_vectors(terms, model.embedding, dimensions=dimensions, seed=model.seed, progress=progress)
        save_arrays(out, vectors=vectors)
        embedding = "file" if model.vectors else model.embedding
        return {"embedding": embedding, "dimensions": vectors.shape[1], "seed": model.seed, "input": given}

    asked = model.model_dump(mode="json", include={"embedding", "dimensions", "seed", "vectors"})
    return draft.stage("vectors", [draft.stages["vocabulary"].key, asked, given], make)


def atoms_stage(draft: Draft, model: ModelSettings) -> Stage:
    """Find the atoms, or take them from the user's file, and describe each by its words."""
    given = file_digest(model.atoms) if model.atoms else None

    def make(out: Path) -> dict[str, Any]:
        terms, counts = read_terms(draft.stages), draft.stages["vocabulary"].array("counts")
        vectors = draft.stages["vectors"].array("vectors")
        if model.atoms:
            atoms = checked_atoms(read_atoms(model.atoms), dimensions=vectors.shape[1])
            if model.topics not in (None, len(atoms)):
                raise InputError(f"The atoms file has {len(atoms)} atoms, not {model.topics}. Leave topics unset.")
        else:
            atoms = learn_atoms(terms.tokens, counts, vectors, model.topics)
        weighted = vectors * word_weights(counts)[:, None]
        common = common_component(terms, weighted, model.window, seed=model.seed)
        sample = sample_records(terms, seed=model.seed)
        assigned = assign(sample, weighted, common, atoms, model.window)
        # Atoms made elsewhere keep their numbers; ours are numbered from the most used.
        order = np.arange(len(atoms)) if model.atoms else np.argsort(-assigned.windows.sum(axis=0), kind="stable")
        atoms, sequence = atoms[order], np.append(np.argsort(order), NO_TOPIC)[assigned.sequence]

        top = words.top_words(vectors, counts, atoms)
        named = [[terms.tokens[term] for term in row] for row in top]
        labels = words.automatic_labels(
            [[terms.tokens[term] for term in row] for row in words.by_use(top, sample.ids, sequence)]
        )
        described = {
            "words": named,
            "labels": labels,
            "filler": filler_kinds(named, stock_shares(sample, sequence, len(atoms))),
        }
        save_arrays(out, atoms=atoms, common=common)
        save_json(out / "topics.json", described)
        return measure(vectors, atoms, top) | {
            "topics": len(atoms),
            "model": hashlib.sha256("\n".join(terms.tokens).encode() + atoms.tobytes()).hexdigest()[:16],
            "window": asdict(model.window),
            "input": given,
        }

    return draft.stage("atoms", [draft.stages["vectors"].key, model.topics, given], make)


def assignment_stage(draft: Draft) -> Stage:
    """Give every window a topic, and pack which records hold which."""
    stages = draft.stages

    def make(out: Path) -> dict[str, Any]:
        atoms = stages["atoms"]
        weighted = stages["vectors"].array("vectors") * word_weights(stages["vocabulary"].array("counts"))[:, None]
        window = Window(**atoms.facts["window"])
        assigned = assign(read_terms(draft.stages), weighted, atoms.array("common"), atoms.array("atoms"), window)
        offsets, windows = stages["index"].array("offsets"), assigned.windows
        bands = length_bands(offsets[:, -1] - offsets[:, 0])
        sort_by = [factor.codes for factor in read_factors(stages["records"]).values()][:_SORTING_FACTORS]
        presence = pack_presence(windows, [bands, *sort_by])
        save_arrays(out, sequence=assigned.sequence, bands=bands, **vars(presence))
        save_arrays(out, window_counts=windows.data, window_topics=windows.indices, window_ends=windows.indptr)
        return {"with_topic": int(np.count_nonzero(np.diff(windows.indptr))), "windows": int(windows.data.sum())}

    return draft.stage("assignment", [stages[name].key for name in ("records", "terms", "atoms")], make)
