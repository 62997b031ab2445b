"""Whether systems differ on one data set."""

from typing import Any

import pandas as pd

from ...comparison.contest import RESAMPLES, Contest
from ...comparison.metrics import Metric
from ...comparison.tree import ENOUGH_FOR_BOOTSTRAP, TestName
from ...disclosure.gate import release_public
from ...errors import InputError
from ...released import Released
from ..wording import listed, p_value
from .entries import Entries

LEVEL = 0.05
METRICS: dict[Metric, str] = {
    "auc": "AUC",
    "accuracy": "accuracy",
    "f1": "F1",
    "brier": "Brier score",
    "mean": "mean score",
}
TESTS: dict[TestName, str] = {
    "delong": "DeLong's test",
    "paired_t": "paired t test",
    "mcnemar": "McNemar's test",
    "sign": "sign test",
    "wilcoxon": "Wilcoxon's test",
    "permutation": "permutation test",
    "bootstrap": "paired bootstrap",
    "cochran_q": "Cochran's Q",
}
_SCORES_METHOD = (
    "Each system's 95% interval is DeLong's for AUC, Clopper and Pearson's for accuracy and Student's for a mean. "
    "For F1, and for an average over items that share a source, it is the bootstrap's percentile interval."
)
_METHOD = (
    "The test is chosen by the decision tree of Dror and others (2018). All tests are paired and two-sided. The "
    "permutation test swaps the two systems' outputs item by item, or cluster by cluster, and the bootstrap draws "
    "items or clusters with replacement; both work the metric out again each time ({resamples:,} resamples, seed "
    "{seed}). With three or more systems, Holm's method adjusts p for the number of pairs.\n\nA difference's interval "
    "is the recommended test's own, or else the bootstrap's, and is not adjusted. " + _SCORES_METHOD + " Two "
    "systems' own intervals can overlap though the paired test tells them apart.\n\nThe tests cover chance in the "
    "choice of test items. They don't cover chance in training, or show that a difference is large enough to matter."
)


def metric_title(entries: Entries, metric: Metric, *, capital: bool = False) -> str:
    """Name a metric, as a sentence would."""
    labels = entries.outputs.labels
    title = "macro F1" if metric == "f1" and labels is not None and labels.max() > 1 else METRICS[metric]
    return title[0].upper() + title[1:] if capital else title


def slow_tests(entries: Entries, metric: Metric) -> tuple[TestName, ...]:
    """Name every test that applies, if some are too slow to run unless named; otherwise none."""
    contest = Contest(entries.outputs, metric)
    return () if contest.resamples_by_default else tuple(contest.applicable)


def settle_metric(entries: Entries, metric: Metric | None) -> Metric:
    """Give the metric asked for, if the outputs allow it, or else their natural one."""
    allowed = entries.outputs.metrics
    if metric is not None and metric not in allowed:
        raise InputError(
            f"These outputs can be compared on {listed(allowed, 'or')}, and not on {metric}. AUC needs labels and "
            "scores, the Brier score needs probabilities, and accuracy and F1 need classes or a threshold."
        )
    return metric or allowed[0]


def scores(entries: Entries, *, metric: Metric | None = None, resamples: int = RESAMPLES, seed: int = 0) -> Released:
    """Give each system's metric, with its interval."""
    contest = Contest(entries.outputs, settle_metric(entries, metric), resamples, seed)
    table, title = contest.scores().assign(n=len(entries.outputs.units)), metric_title(entries, contest.metric)
    each = (f"{row.estimate:.3f} for {row.system} ({row.low:.3f} to {row.high:.3f})" for row in table.itertuples())
    return release_public(table, entries.source).described(
        title="Each system's score",
        finding=f"On {_size(entries)}, the {title} was {listed(each)}.",
        notes=entries.notes,
        method=_SCORES_METHOD,
        figure="comparison.contest",
        measure=title,
        systems=table,
    )


def significance(
    entries: Entries,
    *,
    metric: Metric | None = None,
    names: tuple[TestName, ...] | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Released:
    """Run the recommended test on each pair of systems, and beside it those named, or every one that applies."""
    if len(entries.outputs.systems) < 2:
        raise InputError("A comparison needs two or more systems. Name a column, or a file, for each.")
    contest = Contest(entries.outputs, settle_metric(entries, metric), resamples, seed)
    if unfit := [name for name in names or () if name not in contest.applicable]:
        raise InputError(f"{unfit[0]} doesn't apply to these outputs. These do: {', '.join(contest.applicable)}.")
    table, systems = contest.tests(names).assign(n=len(entries.outputs.units)), contest.scores()
    pairs, title = verdicts(contest, table), metric_title(entries, contest.metric)
    finding, leaders = _finding(entries, systems, pairs, title)
    overall = []
    if (table["test"][table["recommended"]] == "cochran_q").any():
        overall.append(f"With three or more systems, Cochran's Q first asks if any differ ({p_value(table['p'][0])}).")
    choices = {
        (row.first, row.second): (
            TESTS[choice.test],
            [why.replace("clusters", entries.clusters) for why in (*overall, *choice.reasons)],
        )
        for row, choice in zip(pairs.itertuples(), contest.choices.values(), strict=True)
    }
    return release_public(table, entries.source).described(
        title="Tests of the difference between systems",
        finding=finding,
        notes=(*entries.notes, *_cautions(contest, table, names)),
        method=_METHOD.format(resamples=resamples, seed=seed),
        figure="comparison.contest",
        measure=title,
        systems=systems,
        pairs=pairs.assign(label=[p_value(p) for p in pairs["p_holm"]], clear=pairs["p_holm"] < LEVEL),
        # Each pair's test and the reasons for it, starting with the pair in the finding.
        choices={leaders: choices[leaders]} | choices,
    )


def of_pair(result: Released, pair: tuple[str, str]) -> Released:
    """Keep one pair's tests, and any of all the systems, written out for reading."""

    def change(table: pd.DataFrame) -> pd.DataFrame:
        rows = table[table["first"].isna() | ((table["first"] == pair[0]) & (table["second"] == pair[1]))]
        titles = [TESTS[name][0].upper() + TESTS[name][1:] for name in rows["test"]]
        rows = rows.assign(test=titles, metric=rows["metric"].map(METRICS))
        return in_words(rows.assign(test=rows["test"].mask(rows["recommended"], rows["test"] + " (recommended)")))

    return result.derive(change)


def in_words(table: pd.DataFrame) -> pd.DataFrame:
    """Write a table's p values as its sentence does."""
    columns = table.filter(regex="^p(_|$)").items()
    return table.assign(**{name: p.map(lambda p: p_value(p).lstrip("p ="), na_action="ignore") for name, p in columns})


def verdicts(contest: Contest, table: pd.DataFrame) -> pd.DataFrame:
    """Give each pair's recommended row, with an interval and the direction that its test found."""
    rows = table[table["recommended"] & (table["test"] != "cochran_q")].reset_index(drop=True)
    low, high = zip(*map(contest.interval, contest.pairs), strict=True)
    return rows.assign(low=low, high=high, direction=[contest.direction(pair) for pair in contest.pairs])


def _size(entries: Entries) -> str:
    outputs = entries.outputs
    return (
        f"{len(outputs.units):,} {entries.items}" + f" from {outputs.n_units:,} {entries.clusters}" * outputs.clustered
    )


def _finding(entries: Entries, systems: pd.DataFrame, pairs: pd.DataFrame, title: str) -> tuple[str, tuple[str, str]]:
    """Set the leader against the runner-up, and say which pair that is."""
    lower_wins = systems["metric"][0] == "brier"
    best, second, *rest = systems.sort_values("estimate", ascending=lower_wins, kind="stable").itertuples()
    both = [best.system, second.system]
    row: Any = next(pairs[pairs["first"].isin(both) & pairs["second"].isin(both)].itertuples())
    test = f"{TESTS[row.test]}, {'Holm-adjusted ' * bool(rest)}{p_value(row.p_holm)}"
    if abs(row.difference) <= 1e-12 * abs(best.estimate):
        lead = f"{best.system} and {second.system} had the same {title}, {best.estimate:.3f}"
    else:
        most = ("lowest" if lower_wins else "highest") if rest else ("lower" if lower_wins else "higher")
        lead = f"{best.system} had the {most} {title}, {best.estimate:.3f} against {second.estimate:.3f} for "
        lead += second.system
    if row.p_holm >= LEVEL:
        verdict = "chance alone could explain a gap of that size"
    elif row.direction * row.difference <= 0:
        verdict = "but item by item the lead goes the other way"
    else:
        verdict = "chance alone would seldom give a gap that large"
    return f"On {_size(entries)}, {lead}; {verdict} ({test}).", (row.first, row.second)


def _cautions(contest: Contest, table: pd.DataFrame, names: tuple[TestName, ...] | None) -> list[str]:
    outputs, notes = contest.outputs, []
    if names is None and not contest.resamples_by_default:
        notes.append("The permutation test and the bootstrap are slow on so many items, and run only if named.")
    if outputs.clustered and "accuracy" in outputs.metrics:
        notes.append("McNemar's test and Cochran's Q take items as independent, so they are left out.")
    if outputs.n_units < ENOUGH_FOR_BOOTSTRAP and (table["test"] == "bootstrap").any():
        notes.append("On a set this small, the bootstrap's p tends to be too low and its interval too narrow.")
    return notes
