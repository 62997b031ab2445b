"""What an analysis of speech found, under the policy that holds now."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...disclosure.gate import release_public
from ...disclosure.policy import Policy
from ...errors import NoAnswerError, StudyError
from ...released import Released, Source
from ...speech.sentences import LONGEST
from ...speech.unpacking import MOMENTUM, PRUNING, RANKED, STEPS
from ...study.speech import SpeechRun, read_run, run_ids
from ...study.study import Study
from ..wording import listed, p_value, percent, ratio

MEASURES = {
    "density": "Semantic density",
    "shuffled_density": "Density, words shuffled",
    "density_less_shuffled": "Density less shuffled",
    "density_net_of_length": "Density net of sentence length",
    "vector_length": "Mean vector length",
    "idea_density": "Idea density",
    "sentence_length": "Content words a sentence",
}
MODELS = {
    "both": "Density and content",
    "density": "Semantic density",
    "content": "Latent content",
    "length": "Sentence length only",
}
EXPERIMENTAL = (
    "Semantic density is experimental: it moves with the word vectors and the settings, and is not a clinical measure."
)
_DENSITY = (
    "Following Rezaii, Walker and Wolff (2019), a sentence is the unit sum of its content words' vectors (from "
    "{vectors}). Content words are those not on a list of function words; no part of speech is tagged, and a sentence "
    f"with over {LONGEST} is cut. Gradient descent rebuilds the sum from {{lexicon:,}} words: {STEPS} steps from zero, "
    f"with momentum {MOMENTUM} and a step size of one over the greatest curvature, zeroing weights under step / "
    f"({PRUNING} × {STEPS}). A median of {{survivors:.0f}} weights survived. The {RANKED} heaviest are cut where the F "
    "ratio is greatest. Density is the size of the high group over the number of content words, so it can pass 1, and "
    "a speaker's is the mean.\n\nThe control deals each speaker's words out again between their sentences. A "
    "difference that outlasts it comes from vocabulary or sentence length, not from how words are put together; for a "
    "speaker with one sentence it changes nothing. Density net of length is a sentence's less the mean of all with "
    "as many content words; against ratings, it is the partial correlation. Idea density is "
    "the share of words that are content words. No p here is adjusted for the number of measures."
)
_CONTENT = (
    "The probes are the {probes:,} common words that enough speakers use for them to be shown. A speaker's closeness "
    "to one is the best cosine among {equalised} of their sentences, averaged over every such choice, so saying more "
    "gives no advantage. A probe's contrast is how much closer the cases come than {against}, in standard deviations. "
    "The top probes are clustered by k-means, with k by silhouette, and the cluster that best separates the groups "
    "becomes the content marker. Only the training speakers' labels are used.\n\nThe map is t-SNE: near words are "
    "alike, and longer distances mean little. Some cluster is always chosen, even from noise; the holdout is the test."
)
_MODEL = (
    "A logistic regression on density and latent content, each in standard deviations, is fitted on the training "
    "speakers. Each one's content marker comes from a cluster chosen without their fold. The folds still share "
    "labels, so that term's variance is doubled for its Wald test and interval.\n\nThe holdout, {holdout:.0%} of each "
    "group, plays no part in choosing the cluster or the weights. Content's weight is kept positive there, since its "
    "cluster was chosen for being closer to the cases. The AUC has DeLong's interval. Sensitivity and "
    "specificity are at a probability equal to the share of cases."
)


@dataclass(frozen=True, eq=False)
class SpeechResults:
    """An analysis, part by part. Against ratings there are only `markers`."""

    markers: Released
    content: Released | None = None
    model: Released | None = None
    holdout: Released | None = None
    run: str | None = None
    """Its name in the study, if it was stored."""


def run_titles(study: Study) -> dict[str, str]:
    """Title a study's analyses, newest first. One that is damaged says so when it is opened."""
    titles = {}
    for run_id in run_ids(study):
        try:
            facts = read_run(study, run_id).facts
            titles[run_id] = f"{facts['outcome']} in {facts['source']} ({run_id})"
        except StudyError:
            titles[run_id] = run_id
    return titles


def stored(study: Study, *, run_id: str) -> SpeechResults:
    """Give the results of one of a study's analyses."""
    return results(read_run(study, run_id), study.policy, run_id=run_id)


def results(run: SpeechRun, policy: Policy, *, run_id: str | None = None) -> SpeechResults:
    """Release an analysis."""
    facts, tables = run.facts, run.tables
    groups = [facts["cases"], facts["speakers"] - facts["cases"]] if "cases" in facts else [facts["speakers"]]
    if min(groups) < policy.min_count:
        raise NoAnswerError(f"A group has fewer than {policy.min_count} speakers, so the results are withheld.")
    source = Source(facts["source"], facts["synthetic"], policy.sentence, facts["selection"])
    markers = _markers(release_public(tables["markers"], source), facts, policy)
    if "cases" not in facts:
        return SpeechResults(markers, run=run_id)
    words = tables["content"][tables["content"]["speakers"] >= policy.min_word_records].drop(columns="speakers")
    holdout = _holdout(release_public(_shares(tables["holdout"], policy), source), tables["holdout"], facts, policy)
    model = _model(release_public(tables["model"], source), holdout, facts)
    return SpeechResults(markers, _content(release_public(words, source), facts), model, holdout, run_id)


def _markers(released: Released, facts: Mapping[str, Any], policy: Policy) -> Released:
    table = released.table
    density, shuffled, *_ = table.itertuples()
    if np.isnan(density.p):
        finding = "Semantic density, or what it is compared with, did not vary, so there is nothing to test."
    elif "cases" not in facts:
        finding = (
            f"Across {facts['speakers']:,} speakers or texts, semantic density's rank correlation with "
            f"{facts['outcome']} was {density.rho:.2f} ({density.low:.2f} to {density.high:.2f}; {p_value(density.p)})."
        )
    else:
        finding = (
            f"Semantic density averaged {density.mean_cases:.3f} in {facts['cases']:,} speakers with "
            f"{facts['outcome']} and {density.mean_others:.3f} in {facts['speakers'] - facts['cases']:,} others "
            f"({p_value(density.p)}). "
            f"With their words shuffled, it was {shuffled.mean_cases:.3f} and {shuffled.mean_others:.3f}"
        ) + ("." if np.isnan(shuffled.p) else f" ({p_value(shuffled.p)}).")
    return released.described(
        title="Semantic density and its comparison measures",
        finding=finding,
        notes=(EXPERIMENTAL, *filter(None, [facts.get("outcome_note")]), *_coverage(facts, policy)),
        method=_DENSITY.format_map(facts),
        figure="speech.markers",
        names=[MEASURES[name] for name in table["measure"]],
        labels=["did not vary" if np.isnan(p) else p_value(p) for p in table["p"]],
        outcome=facts["outcome"],
    )


def _coverage(facts: Mapping[str, Any], policy: Policy) -> list[str]:
    reasons = {
        "incomplete": "rows with no text, speaker or outcome",
        "copies": "speakers whose text is a copy of another's",
        "too_short": "speakers with too few usable sentences",
        "unsampled": "speakers not drawn in the sample" + ", which evens up the groups" * ("cases" in facts),
    }
    left_out = [f"{policy.count_in_words(facts[name])} {reason}" for name, reason in reasons.items() if facts[name]]
    drawn = f", drawn from {facts['all_sentences']:,}" * (facts["sentences"] < facts["all_sentences"])
    known = f"The vectors know {percent(facts['known_share'])} of the content words."
    notes = [f"{facts['sentences']:,} sentences were unpacked{drawn}. {known}"]
    if (rho := facts["density_with_length"]) is not None:
        notes[0] += f" Density's rank correlation with sentence length is {rho:.2f}."
    return notes + [f"Left out: {'; '.join(left_out)}."] * bool(left_out)


def _content(released: Released, facts: Mapping[str, Any]) -> Released:
    table = released.table
    chosen = [f"“{word}”" for word in table["word"][table["chosen"]][:4]]
    against = "the other speakers" + (f" and the reference corpus, {facts['reference']}" if facts["reference"] else "")
    finding = "The words of the chosen cluster are used by too few speakers to be shown."
    if chosen:
        finding = (
            f"Of {table['cluster'].nunique()} clusters of words, the one around {listed(chosen)} best marked the "
            f"training speakers with {facts['outcome']}; {facts['agreeing_folds']} of 5 folds chose much the same one."
        )
    return released.described(
        title="Latent content",
        finding=finding,
        notes=("Some cluster is always chosen, even from noise. The holdout says whether this one carries over.",),
        method=_CONTENT.format(against=against, **facts),
        figure="speech.cluster_map",
    )


def _shares(table: pd.DataFrame, policy: Policy) -> pd.DataFrame:
    """Turn the holdout's counts into sensitivity and specificity, where the policy allows them."""
    shares = {
        name: (table[count] / table[total]).mask(policy.hides_share(table[count], table[total]))
        for name, count, total in (
            ("sensitivity", "cases_called", "cases"),
            ("specificity", "others_cleared", "others"),
        )
    }
    # The Brier score of no model gives the share of cases, and so perhaps their count.
    blind = table["no_model_brier"].mask(policy.is_small(table["cases"]) | policy.is_small(table["others"]))
    return table[["model", "auc", "low", "high", "brier"]].assign(no_model_brier=blind, **shares)


def _holdout(released: Released, exact: pd.DataFrame, facts: Mapping[str, Any], policy: Policy) -> Released:
    both, *_, length = released.table.itertuples()
    cases, others = int(exact["cases"][0]), int(exact["others"][0])
    notes = [
        EXPERIMENTAL,
        f"The holdout has {policy.count_in_words(others)} others, and {policy.count_in_words(cases)} cases.",
    ]
    if min(cases, others) < 20:
        notes[1] += " With so few, even its intervals are rough."
    if released.table[["sensitivity", "specificity"]].isna().any(axis=None):
        notes.append("Sensitivity and specificity are withheld where they would reveal a small count.")
    return released.described(
        title="The model on held-out speakers",
        finding=(
            f"On held-out speakers, density and latent content together had an AUC of {both.auc:.2f} ({both.low:.2f} "
            f"to {both.high:.2f}) for {facts['outcome']}; sentence length alone had {length.auc:.2f}."
        ),
        notes=tuple(notes),
        method=_MODEL.format_map(facts["question"]),
        figure="speech.holdout",
        names=[MODELS[name] for name in released.table["model"]],
    )


def _model(released: Released, holdout: Released, facts: Mapping[str, Any]) -> Released:
    table = released.table
    terms = [
        f"{ratio(row.odds_ratio)} for {MODELS[row.term].lower()} ({p_value(row.p)})"
        for row in table.dropna().itertuples()
    ]
    missing = "A marker that doesn't vary, or that separates the groups completely, has no odds ratio or Wald test."
    return released.described(
        title="Wald tests of the two markers",
        finding=f"In training, the odds ratio per standard deviation was {listed(terms)}." if terms else missing,
        notes=(missing,) * (len(terms) == 1),
        method=holdout.method,
        figure="speech.odds",
        names=[MODELS[name] for name in table["term"]],
        labels=["no estimate" if np.isnan(p) else p_value(p) for p in table["p"]],
    )
