"""The methods paragraph and the policy, written from what a report holds."""

from collections.abc import Sequence
from itertools import groupby

from ..disclosure.policy import Policy
from ..views.wording import listed
from .receipts import Receipt, release

_ANALYSES = {
    ("heatmap", "prevalence", "trend", "atlas", "concept_shares", "code_prevalence"): (
        "Shares have 95% Clopper-Pearson intervals, and are flagged as unreliable by the NCHS standard for proportions"
    ),
    ("regression", "paperwork", "differences", "movers"): (
        "Odds ratios come from logistic regression of whether a narrative mentions the subject"
    ),
    ("differences", "movers"): "Where every topic is tested at once, the false discovery rate is controlled",
    ("county_map", "county_profile"): "Counties are described one by one, with no smoothing between them",
    ("double_lasso", "picked_controls", "specification_curve", "kept_and_dropped", "sensitivity", "impact"): (
        "County models are linear regressions, and the double lasso (Belloni et al. 2014) chooses among their controls"
    ),
    ("sensitivity",): "Sensitivity to an unmeasured confounder follows Cinelli and Hazlett (2020)",
    ("impact",): "The impact threshold for a confounder follows Frank (2000)",
    ("topic_gender", "analogy", "neighbours", "analogy_pairs", "word_axis", "direct_bias", "removal", "association"): (
        "Word probes compare the directions of word vectors, and so describe the writing, not the people"
    ),
    ("agreement",): "Agreement between coders is given raw and corrected for chance",
    ("corrected_count",): "Corrected counts are estimated from a random sample that people reviewed",
    ("validation", "comparison"): "Models are judged by their results on held-out items",
    ("speech",): "Speech markers compare groups, and are experimental",
}


def paragraph(receipts: Sequence[Receipt], *, model: str) -> str:
    """Describe the topic `model`, if a figure rests on it, then each kind of analysis and the figures that use it."""
    sentences = [model] * any(one.data.records for one in receipts)
    for views, sentence in _ANALYSES.items():
        if figures := figures_in_words([one.view in views for one in receipts]):
            sentences.append(f"{sentence} ({figures}).")
    if figures := figures_in_words([one.question.get("adjust_length") is True for one in receipts]):
        sentences.append(f"Longer narratives mention more, so results are adjusted for length in {figures}.")
    sentences.append(f"Everything was computed with Undertold {release()}; each figure has its own method and receipt.")
    return " ".join(filter(None, sentences))


def policy_in_words(policy: Policy) -> str:
    """State every rule of the policy."""
    beside = ", and so are the shares, rates and odds ratios that rest on them" * (policy.min_count > 1)
    return (
        f"{policy.sentence}{beside}. Rates and odds ratios on fewer than {policy.min_reliable} events are flagged as "
        "unreliable. These thresholds are the choice of the study's owner."
    )


def made_up(receipts: Sequence[Receipt]) -> str:
    """Say what is synthetic and, unless it is true of them all, in which figures."""
    marks = ". ".join(dict.fromkeys(part for one in receipts for part in one.synthetic.split(". ") if part))
    marked = [bool(one.synthetic) for one in receipts]
    return f"{figures_in_words(marked).capitalize()}: {marks}" if marks and not all(marked) else marks


def figures_in_words(marked: Sequence[bool]) -> str:
    """Name the marked figures by number, or give nothing."""
    parts: list[str] = []
    for used, run in groupby(enumerate(marked, 1), key=lambda pair: pair[1]):
        numbers = [str(number) for number, _ in run] * used
        parts += [f"{numbers[0]} to {numbers[-1]}"] if len(numbers) > 2 else numbers
    return f"figure{'s' * (sum(marked) > 1)} {listed(parts)}" if parts else ""
