"""How do the topics relate, and how far can each be trusted?"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..disclosure.gate import release_public
from ..errors import MissingPartError, NoAnswerError
from ..released import WITHHELD, Released
from ..study.builds import Stage
from ..study.factors import Where
from ..study.labels import hidden_topics, topic_labels
from ..study.narratives import Narratives
from ..study.published import Published, catalogue
from ..study.study import PUBLISHED, Study
from ..topics.settings import MAX_TOPICS
from .one_site import from_one_site
from .prevalence import prevalence
from .subjects import in_brief
from .wording import group_in_words, length_clause, percent

SWEEP = "topic sweep"
_RELATED = 5
_STABLE, _SHAKY = 0.6, 0.3
_MAP_METHOD = (
    "Topics are placed by UMAP, so that those with similar words lie together. Only nearness means anything: the axes, "
    "and the distance between clusters, do not. A circle's area is the share of narratives that mention the topic. Its "
    "colour is the chosen group's share over that overall share, both adjusted for narrative length."
)
_STABILITY_METHOD = (
    "Stability: the model is fitted again three times, each on nine records in ten, and topics are matched one to one. "
    "A topic's stability is the mean Jaccard overlap of its first ten words with its match's: 1 is the same ten words, "
    "and 0.67 is eight of them."
)


def has_atlas(study: Study) -> bool:
    """Say whether the build has the layout and stability that a quick build leaves out."""
    return study.build.stages[PUBLISHED].facts["atlas"] if study.published else "atlas" in study.build.stages


def atlas(study: Study, *, by: str | None = None, level: str | None = None, where: Where = ()) -> Released:
    """Give each topic that isn't folded away its place, share, stability and, for `level` of `by`, its ratio."""
    narratives, stage = catalogue(study), _stage(study)
    factor = narratives.factor(by)
    shares = prevalence(study, by=by, where=where, adjust_length=True)
    group = shares.details["groups"][0] if level is None else factor.levels[factor.code(level)]
    if group not in shares.details["groups"]:
        raise NoAnswerError(
            f"The filters leave no {group_in_words(factor, group, narratives.noun)}. Choose another group."
        )
    places, shown = stage.array("places"), ~hidden_topics(study)

    def arrange(table: pd.DataFrame) -> pd.DataFrame:
        rows = table[table["group"] == group].reset_index(drop=True)
        return rows.assign(
            ratio=rows["adjusted_share"] / rows["overall"].where(rows["overall"] > 0) if by else np.nan,
            stability=stage.array("stability"),
            words=[in_brief(words) for words in narratives.top_words],
        )[shown].assign(x=_spread(places[shown, 0]), y=_spread(places[shown, 1]))

    result = shares.derive(arrange)
    table = result.table
    finding = (
        f"{(table['stability'] >= _STABLE).sum()} of these {len(table)} topics come back with nearly the same words "
        "when a tenth of the records is left out."
    )
    if by and (clear := table[(table["status"] != WITHHELD) & (table["adjusted_low"] > table["overall"])]).size:
        top = clear.loc[(clear["adjusted_low"] / clear["overall"]).idxmax()]
        finding = (
            f"“{top['label']}” leans furthest toward {group_in_words(factor, group, narratives.noun)}: "
            f"{percent(top['adjusted_share'])} of their narratives mention it, against {percent(top['overall'])} "
            f"overall{length_clause(True)}."
        )
    folded = (f"{(~shown).sum()} topics are folded away, as filler or by choice. Pick one by name to show it.",)
    return result.described(
        title="Topic atlas",
        finding=finding,
        notes=() if shown.all() else folded,
        method=f"{_MAP_METHOD}\n\n{_STABILITY_METHOD}",
        figure="atlas.topic_map",
        contrast=f"{factor.title}: {group}" if by else "",
    )


def topic_profile(study: Study, *, topic: int) -> Released:
    """Give a topic's words with their cosines and places, and its relatives and standing in `details`."""
    if study.published:
        return _published_profile(study, topic)
    narratives, labels = study.part(Narratives), topic_labels(study)
    place = narratives.check_topic(topic)
    words, number = narratives.top_words[place], narratives.term_numbers
    vectors, atom = narratives.vectors[[number[word] for word in words]], narratives.atoms[place]
    cosines = vectors @ atom / np.maximum(np.linalg.norm(vectors, axis=1), 1e-12)
    table = pd.DataFrame(
        {"rank": range(1, len(words) + 1), "word": [word.replace("_", " ") for word in words], "cosine": cosines}
    )
    standing = [
        f"Recognised as {kind}, so it is folded away unless someone names or shows it."
        for kind in narratives.filler[place : place + 1]
        if kind
    ]
    if has_atlas(study):
        table["x"], table["y"] = map(_spread, _stage(study).array("word_places")[place].T)
        standing.append(_stability_in_words(study, place))
    if local := [word.replace("_", " ") for word in filter(from_one_site(narratives), words)]:
        standing.append(f"Mostly from one site, so perhaps a name or place; check before showing: {', '.join(local)}.")
    drawn: dict[str, Any] = {"figure": "atlas.word_map"} if has_atlas(study) else {}
    return release_public(table, narratives.source()).described(
        title=f"The words of “{labels[place]}”",
        method=(
            "Words are placed by UMAP, so that those used alike lie together; larger ones rank higher.\n\n"
            f"{_STABILITY_METHOD}"
        ),
        **drawn,
        label=labels[place],
        words=in_brief(words),
        standing=tuple(standing),
        related={other + 1: labels[other] for other in related_topics(study, place)},
    )


def related_topics(study: Study, place: int) -> list[int]:
    """Give the places of the topics nearest to one, leaving out those that are folded away."""
    atoms, hidden = study.part(Narratives).atoms, hidden_topics(study)
    ranked = np.argsort(-(atoms @ atoms[place])).tolist()
    return [other for other in ranked if other != place and not hidden[other]][:_RELATED]


def _published_profile(study: Study, topic: int) -> Released:
    published, labels = study.part(Published), topic_labels(study)
    place = published.check_topic(topic)
    words = published.top_words[place]
    table = pd.DataFrame({"rank": range(1, len(words) + 1), "word": [word.replace("_", " ") for word in words]})
    return release_public(table, published.source()).described(
        title=f"The words of “{labels[place]}”",
        label=labels[place],
        words=in_brief(words) or "This topic is published by number only: its words have not been approved.",
        standing=(_stability_in_words(study, place),) if has_atlas(study) else (),
        related={other + 1: labels[other] for other in published.subjects[place]["related"]},
    )


def _stability_in_words(study: Study, place: int) -> str:
    stability = float(_stage(study).array("stability")[place])
    reading = (
        "it comes back in refits"
        if stability >= _STABLE
        else "its words shift between refits"
        if stability >= _SHAKY
        else "refits seldom find it, so don't rest a finding on it"
    )
    return f"Stability {stability:.2f}: {reading}."


def sweep_sizes(study: Study) -> list[int]:
    """Suggest numbers of topics to try, around the study's own."""
    narratives = study.part(Narratives)
    most = min(MAX_TOPICS, max(narratives.n_topics, len(narratives.terms) // 3))
    return sorted({min(most, max(2, round(narratives.n_topics * times))) for times in (0.25, 0.5, 0.75, 1, 1.5, 2)})


def save_sweep(study: Study, rows: Sequence[dict[str, float]]) -> None:
    """Keep a sweep's results. They hold for any model on the same word vectors."""
    study.workspace.save(SWEEP, study.part(Narratives).stages["vectors"].key, list(rows))


def sweep(study: Study) -> Released:
    """Give the measures of each number of topics that was tried."""
    narratives = study.part(Narratives)
    if not (rows := study.workspace.current(SWEEP).get(narratives.stages["vectors"].key)):
        raise MissingPartError("No other numbers of topics have been tried for this study yet.")
    table = pd.DataFrame(rows)
    sound = table[table["stability"] >= table["stability"].max() - 0.05]
    best = sound.loc[sound["topics"].idxmax()]
    return release_public(table, narratives.source()).described(
        title="Models with other numbers of topics",
        finding=(
            f"{best['topics']:.0f} topics is the most that stays within 0.05 of the best stability; this study has "
            f"{narratives.n_topics}."
        ),
        method=(
            "Coherence is the mean cosine between a topic's 25 words, diversity the share of all topics' words that "
            "are distinct, and coverage the share of the word vectors' variance that the topics explain. More topics "
            "nearly always cover more and repeat more, so no number is right: read the topics too.\n\n"
            f"{_STABILITY_METHOD}"
        ),
        figure="atlas.sweep_lines",
        current=narratives.n_topics,
    )


def _spread(places: np.ndarray) -> np.ndarray:
    """Move places along one axis most of the way to even spacing, which keeps their order and makes room for names."""
    if len(places) < 2:
        return np.full(len(places), 0.5)
    return 0.3 * (places - places.min()) / max(np.ptp(places), 1e-9) + 0.7 * places.argsort().argsort() / (
        len(places) - 1
    )


def _stage(study: Study) -> Stage:
    if study.published and not has_atlas(study):
        raise MissingPartError("This study was published from a quick build, which has no map of its topics.")
    if not has_atlas(study):
        raise MissingPartError("This build was quick and has no atlas. Add one with `undertold atlas STUDY`.")
    return study.build.stages[PUBLISHED if study.published else "atlas"]
