"""What is in this study?"""

import numpy as np
import pandas as pd

from ..disclosure.gate import masked_counts, release_parts, release_public
from ..released import SHOWN, WITHHELD, Released
from ..study.factors import Where
from ..study.narratives import Narratives
from ..study.published import Published
from ..study.study import Study
from .heatmap import MAX_GROUPS
from .wording import percent

_EMBEDDINGS = {"pmi": "learned from pointwise mutual information", "word2vec": "learned by word2vec", "file": "given"}


def groupings(study: Study, *, where: Where = ()) -> dict[str, str]:
    """Title the columns that make sensible groups, by name; the first is the one that pages open on.

    A filter matters only to a published study, which offers the columns that a table crosses with it.
    """
    if study.published:
        published = study.part(Published)
        selection = published.select(where)
        free = (factor for factor in published.factors.values() if factor not in selection.allowed)
        return {factor.name: factor.title for factor in free if published.crosses(selection, factor.name)}
    factors = sorted(study.part(Narratives).factors.values(), key=lambda factor: factor.lopsided)
    return {factor.name: factor.title for factor in factors if 1 < len(factor.levels) <= MAX_GROUPS}


def contents(study: Study, *, where: Where = ()) -> Released:
    """Count the records by the study's first grouping, and sum up the rest in `details["summary"]`."""
    if study.published:
        return _published_contents(study, where)
    narratives, policy = study.part(Narratives), study.policy
    selection, first = narratives.select_enough(where), next(iter(groupings(study)), None)
    total, with_narrative = int(np.count_nonzero(selection.matched)), int(np.count_nonzero(selection.counted))
    table, by = pd.DataFrame({"group": ["All"], "records": [total]}), ""
    if first:
        factor = narratives.factors[first]
        counts = np.bincount(factor.codes[selection.matched], minlength=len(factor.levels))
        codes = selection.levels_of(factor)
        table = pd.DataFrame({"group": [factor.levels[code] for code in codes], "records": counts[codes]})
        by = f" by {factor.title.lower()}"

    written = percent(with_narrative / total)
    summary = {
        narratives.noun.capitalize(): f"{total:,}",
        "With a narrative": "Nearly all" if policy.is_small(total - with_narrative) else written,
        "Median words": f"{np.median(narratives.total_lengths[selection.counted]):,.0f}",
        "Topics": f"{narratives.n_topics:,}",
    }
    if year := narratives.factors.get("year"):
        sizes = np.bincount(year.codes[selection.matched], minlength=len(year.levels))
        years = [year.levels[code] for code in np.flatnonzero(sizes * year.known)]
        summary |= {"Years": "–".join(dict.fromkeys([years[0], years[-1]]))} if years else {}

    parts = release_parts(table, selection.source, policy, count="records")
    why = f"{policy.sentence}, and so is a larger one if the total would give a small one away."
    return parts.described(
        title=f"{narratives.noun.capitalize()}{by}",
        notes=(why,) if (parts.table["status"] == WITHHELD).any() else (),
        method=model_in_words(narratives),
        figure="overview.count_bars",
        summary=summary,
    )


def _published_contents(study: Study, where: Where) -> Released:
    published = study.part(Published)
    selection, factor = published.select(where), published.factor(next(iter(groupings(study, where=where)), None))
    total, counts = (published.counts(selection, by, [], adjusted=False).records for by in ([], [factor]))
    columns = {"records": masked_counts(counts, counts < 0), "status": np.where(counts < 0, WITHHELD, SHOWN)}
    noun, topics = published.noun.capitalize(), published.top_words
    summary = {
        f"{noun} with a narrative": f"{total.item():,}" if total >= 0 else "Withheld",
        "Topics": f"{len(topics):,}",
    }
    summary |= {"Tables": f"{len(published.tables):,}"}
    if span := published.saved["span"]:
        summary["Years"] = "–".join(published.factors["year"].levels[span["years"][end]] for end in (0, -1))
    return release_public(pd.DataFrame({"group": factor.levels, **columns}), selection.source).described(
        title=f"{noun} with a narrative" + f", by {factor.title.lower()}" * bool(factor.title),
        method=published.saved["model"],
        figure="overview.count_bars",
        summary=summary,
    )


def model_in_words(narratives: Narratives) -> str:
    """Describe the topic model, with none of its words."""
    vocabulary, vectors, atoms = (narratives.stages[name].facts for name in ("vocabulary", "vectors", "atoms"))
    return (
        f"The {atoms['topics']} topics are discourse atoms (Arseniev-Koehler et al. 2022), found without any list of "
        f"themes. The vocabulary has {vocabulary['terms']:,} words and phrases, each used in at least "
        f"{vocabulary['floor']} records. Their {vectors['dimensions']}-dimensional vectors were "
        f"{_EMBEDDINGS[vectors['embedding']]}, with seed {vectors['seed']}.\n\n"
        f"Coherence, the mean cosine between a topic's words, is {atoms['coherence']:.2f}. Diversity, the share of all "
        f"topics' words that are distinct, is {atoms['diversity']:.2f}. Coverage, the share of the word vectors' "
        f"variance that the topics explain, is {atoms['coverage']:.2f}."
    )
