"""What is in this study?"""

import numpy as np
import pandas as pd

from ..disclosure.gate import release_parts
from ..released import Released
from ..study.factors import Where
from ..study.narratives import Narratives
from ..study.study import Study
from ..text.cells import UNKNOWN
from .heatmap import MAX_GROUPS
from .wording import percent

_EMBEDDINGS = {"pmi": "learned from pointwise mutual information", "word2vec": "learned by word2vec", "file": "given"}


def groupings(study: Study) -> dict[str, str]:
    """Title the columns that make sensible groups, by name; the first is the one that pages open on."""
    factors = study.part(Narratives).factors.values()
    return {factor.name: factor.title for factor in factors if 1 < len(factor.levels) <= MAX_GROUPS}


def contents(study: Study, *, where: Where = ()) -> Released:
    """Count the records by the study's first grouping, and sum up the rest in `details["summary"]`."""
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
        "Median words": f"{np.median(narratives.lengths[selection.counted].sum(axis=1)):,.0f}",
        "Topics": f"{narratives.n_topics:,}",
    }
    if year := narratives.factors.get("year"):
        years = [year.levels[code] for code in selection.levels_of(year) if year.levels[code] != UNKNOWN]
        summary |= {"Years": "–".join(dict.fromkeys([years[0], years[-1]]))} if years else {}

    return release_parts(table, selection.source, policy, count="records").described(
        title=f"{narratives.noun.capitalize()}{by}",
        method=_model_in_words(narratives),
        figure="overview.count_bars",
        summary=summary,
    )


def _model_in_words(narratives: Narratives) -> str:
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
