"""Running a validation, and keeping of it only what can be stored without any text."""

import hashlib
import secrets
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..assets import has_extra
from ..bias.hub import find_model, is_model_name, obtain_model
from ..bias.slurs import is_slur
from ..demo import labelled
from ..disclosure.policy import Policy
from ..errors import InputError
from ..prediction import encoder, words
from ..prediction.choices import MODELS, ModelName, ValidationChoices
from ..prediction.examples import Examples, gather
from ..prediction.models import Models
from ..prediction.nested import Validated, cross_validate, length_baseline
from ..prediction.ngrams import porter, users
from ..prediction.splits import plan_folds
from ..progress import Progress, portion, silent
from ..study.draft import Draft
from ..study.runs import EXTERNAL, INTERNAL, RUNS, SUBGROUP, Run, write_run
from ..text.cells import UNKNOWN
from ..text.spelling import written_words
from .records import SYNTHETIC_MARK
from .validation_rows import Labelled, LabelledFile, read_rows, resolve

EXAMPLE_FILE = "synthetic-interviews.parquet"
_MOST_LEVELS = 60


def run_validation(
    data: Labelled,
    choices: ValidationChoices,
    *,
    external: Labelled | None = None,
    policy: Policy,
    mask: Collection[str] = (),
    download: bool = False,
    progress: Progress = silent,
) -> Run:
    """Validate one model. `mask` lists words that must never be named."""
    progress("Reading the texts", 0.0)
    choices = resolve(data, choices)
    examples = gather(read_rows(data, external, choices), choices)
    origin = _origin([one for one in (data, external) if one])
    plan = plan_folds(examples, scheme=choices.scheme, folds=choices.folds, seed=choices.seed)
    vectors, start = None, 0.05
    if choices.encoder:
        folder = locate_encoder(choices.encoder, download=download, progress=portion(progress, 0.02, 0.1))
        vectors, start = encoder.encode(examples.texts, folder, progress=portion(progress, 0.1, 0.85)), 0.85
        if not is_model_name(choices.encoder):
            choices = choices.model_copy(update={"encoder": folder.name})  # Reports never show a path.

    models, found = Models(examples, choices, vectors), {}
    systems: dict[str, ModelName] = {"score": choices.model}
    if choices.tiers:
        systems["single_task"] = "singletask"
    for (column, model), span in zip(
        systems.items(), pairwise(np.linspace(start, 0.97, len(systems) + 1)), strict=True
    ):
        found[column] = cross_validate(models.make(model), examples.labels, plan, progress=portion(progress, *span))

    progress("Finding the words behind the result", 0.97)
    items = pd.DataFrame(
        {"validation": np.where(examples.external, EXTERNAL, INTERNAL), "label": examples.labels}
        | {"cluster": examples.clusters, "length": length_baseline(examples.words, examples.labels, plan)}
        | {column: result.chances for column, result in found.items()}
        | {SUBGROUP + name: _common(levels, examples.clusters, policy) for name, levels in examples.subgroups.items()}
    )
    made, outcome = datetime.now(UTC), f"{choices.label} = {examples.positive}"
    threshold = min(float(f"{examples.labels[plan.development].mean():.2g}"), 0.99)
    facts = origin | {
        "title": f"{MODELS[choices.model]}: {outcome} in {data.name}",
        "outcome": outcome,
        "outcome_note": examples.positive_note,
        "made": made.isoformat(timespec="seconds"),
        "release": version("undertold"),
        "choices": choices.model_dump(mode="json"),
        "systems": {column: MODELS[model] for column, model in systems.items()},
        "digests": {kind: _digest(examples, marked) for kind, marked in _sets(examples).items()},
        "setting": found["score"].setting,
        "folds": plan.folds,
        "threshold": threshold,
        "counts": {**examples.counts, "returning": int(examples.external.sum() - len(plan.final.tests[0]))},
        "words": _words(models, examples, found["score"], choices, threshold, _nameable(policy, mask)),
    }
    return Run(f"{made:%Y%m%d-%H%M%S}-{made.microsecond // 1000:03}{secrets.token_hex(2)}", facts, items)


def find_encoder(name: str) -> Path | None:
    """Give the folder of an encoder that is on this machine, named as on Hugging Face or by its folder."""
    return Path(name).expanduser() if Path(name).expanduser().is_dir() else find_model(name, encoder.FILES)


def locate_encoder(name: str, *, download: bool, progress: Progress = silent) -> Path:
    """Give an encoder's folder, downloading it first only if told to."""
    if not has_extra():
        raise InputError(
            'A sentence encoder needs the `models` extra. In Undertold\'s folder, run: pip install ".[models]"'
        )
    return find_encoder(name) or obtain_model(name, encoder.FILES, download=download, progress=progress)


def add_demo_runs(draft: Draft, study: Path, *, seed: int) -> None:
    """Validate two models on synthetic interviews. Their file stays in the study, for trying others."""
    table = pa.Table.from_pandas(labelled.generate_interviews(seed=seed), preserve_index=False)
    pq.write_table(table.replace_schema_metadata({SYNTHETIC_MARK: b"no real people"}), study / EXAMPLE_FILE)

    def make(out: Path) -> None:
        shared: dict[str, Any] = {"label": labelled.LABEL, "later": ("year", labelled.LAST_YEAR), "seed": seed}
        for choices in (
            ValidationChoices(model="multitask", tiers=labelled.TIERS, tune=False, **shared),
            ValidationChoices(model="tfidf", **shared),
        ):
            run = run_validation(LabelledFile(study / EXAMPLE_FILE), choices, policy=draft.settings.policy)
            write_run(replace(run, id=f"example-{choices.model}"), out)

    draft.stage(RUNS, [seed, draft.settings.policy.model_dump()], make)


def _origin(sources: list[Labelled]) -> dict[str, Any]:
    """Describe the inputs while they are still there: an upload may be gone by the end of a long fit."""
    versions, synthetic = zip(*(one.provenance() for one in sources), strict=True)
    return {
        "source": " and ".join(one.name for one in sources),
        "synthetic": "Synthetic data: no real people" if any(synthetic) else "",
        "inputs": [{"name": one.name, "version": told} for one, told in zip(sources, versions, strict=True)],
    }


def _sets(examples: Examples) -> dict[str, np.ndarray]:
    return {INTERNAL: ~examples.external} | ({EXTERNAL: examples.external} if examples.external.any() else {})


def _digest(examples: Examples, marked: np.ndarray) -> str:
    digest = hashlib.sha256(examples.labels[marked].tobytes())
    digest.update(pd.factorize(examples.clusters[marked])[0].astype("<i8").tobytes())
    for place in np.flatnonzero(marked[examples.owners]):
        digest.update(" ".join(examples.texts[place].split()).encode() + b"\n")
    return digest.hexdigest()


def _common(levels: pd.Series, clusters: np.ndarray, policy: Policy) -> pd.Series:
    """Gather the levels that few people have as "Other", since such a level's very name can point to someone."""
    people = pd.Series(clusters).groupby(levels, observed=True).nunique().nlargest(_MOST_LEVELS)
    named = [level for level in levels.cat.categories if people.get(level, 0) >= policy.min_count or level == UNKNOWN]
    return (
        levels.cat.set_categories(list(dict.fromkeys([*named, "Other"]))).fillna("Other").cat.remove_unused_categories()
    )


def _nameable(policy: Policy, mask: Collection[str]) -> words.Nameable:
    hidden = {word for entry in mask for word in written_words(entry)}
    hidden |= {stem for word in hidden for stem in porter()(word)}

    def allowed(term: str) -> bool:
        # Numbers are dates, ages and addresses.
        parts = written_words(term)
        return bool(parts) and all(part.isalpha() and part not in hidden and not is_slur(part) for part in parts)

    return words.Nameable(policy.min_word_records, allowed)


def _words(
    models: Models,
    examples: Examples,
    found: Validated,
    choices: ValidationChoices,
    threshold: float,
    nameable: words.Nameable,
) -> dict[str, Any]:
    """List the top features, the marks of true positives and negatives in each set, and the drift between sets."""
    labels, clusters, development = examples.labels, examples.clusters, ~examples.external
    grams, weighted = models.shared_grams, found.weights is not None and choices.model in ("tfidf", "ngram-svm")
    featured = models.stems if weighted and choices.model == "ngram-svm" else grams
    values = found.weights if weighted else words.score_correlations(grams, found.chances, development)
    lists: dict[str, Any] = {
        "weighted": weighted,
        "features": nameable.extremes(
            featured, np.asarray(values), users(featured.counts[development], clusters[development])
        ),
        "markers": {},
    }
    single = models.grams.only(models.grams.parts[:, 1] == 0)
    for kind, marked in _sets(examples).items():
        right = marked & ((found.chances >= threshold) == labels)
        gaps = words.contrast(single, right & labels, right & ~labels)
        lists["markers"][kind] = nameable.extremes(single, gaps, users(single.counts[right], clusters[right]))
    if examples.external.any():
        drift = words.drift(single.counts, examples.external, clusters)
        using = {INTERNAL: drift.development, EXTERNAL: drift.external}
        lists["drift"] = nameable.extremes(single, drift.keyness, users(single.counts, clusters), **using)
        lists |= {"unseen": drift.unseen, "unseen_expected": drift.unseen_expected, "divergence": drift.divergence}
    return lists
