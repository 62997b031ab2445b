"""On how many data sets one system is ahead."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...comparison.contest import RESAMPLES, Contest
from ...comparison.metrics import Metric
from ...comparison.replicability import replicability
from ...disclosure.gate import release_public
from ...disclosure.policy import Policy
from ...errors import InputError
from ...released import Released, Source
from ..wording import listed, p_value
from .entries import Entries
from .significance import LEVEL, in_words, metric_title, settle_metric, verdicts

MOST_DATA_SETS = 200
_METHOD = (
    "The counts follow Dror and others (2017). With the N p values in rising order, the claim that at least u data "
    "sets show an effect has the p value (N - u + 1) times the u-th, however the data sets depend on each other. "
    "If they are independent, Fisher's combination of the u-th and those above it has more power. Each is taken as a "
    "running maximum over u, and the count is the last u under 0.05. Holm's method says which data sets."
)


def across(entries: Entries, *, metric: Metric | None = None, resamples: int = RESAMPLES, seed: int = 0) -> Released:
    """Test two systems on each data set, by the test recommended there, and count where the leader is ahead."""
    outputs, sets, metric = entries.outputs, pd.Categorical(entries.data_sets), settle_metric(entries, metric)
    if len(outputs.systems) != 2:
        raise InputError(f"Across data sets, compare two systems at a time. There are {len(outputs.systems)} here.")
    _check_count(len(sets.categories))
    rows = []
    for code, name in enumerate(sets.categories):
        try:
            contest = Contest(outputs.where(sets.codes == code), metric, resamples, seed)
        except InputError as error:
            # A value that few rows share may be a name or a text, from a column chosen by mistake.
            common = (sets.codes == code).sum() >= Policy().min_count
            raise InputError(f"In data set {code + 1}{f', {name[:40]!r}' * int(common)}: {error}") from None
        rows.append(verdicts(contest, contest.tests(())).assign(data_set=name, n=len(contest.outputs.units)))
    table = pd.concat(rows, ignore_index=True)
    # Leads in opposite directions are no replication. The direction is the one with the stronger evidence, and
    # two-sided p values pay for having looked both ways.
    lead = 1 if (table["direction"] * -np.log(table["p"].clip(1e-300))).sum() >= 0 else -1
    p = table["p"].where(table["direction"] == lead, 1.0)
    better = lead * (-1 if metric == "brier" else 1)
    (leader, other), title = outputs.systems[::better], metric_title(entries, metric)
    claim = f"{leader} had a {'lower' if metric == 'brier' else 'higher'} {title} than {other}"
    columns = ["data_set", "n", "test", "metric", "first", "second", "difference", "low", "high", "statistic", "p"]
    shared = len(pd.MultiIndex.from_arrays([outputs.units, sets.codes]).unique()) > outputs.n_units
    return _counted(table[columns], p, entries.source, claim, independent=not shared).described(
        notes=(*entries.notes, *[f"A data set where {other} is ahead counts as p = 1."] * bool((p > table["p"]).any())),
        method=f"Each data set gets the test that Dror's decision tree recommends for it. {_METHOD}",
        figure="comparison.data_sets",
        measure=title,
    )


def from_p_values(p: Mapping[str, float]) -> Released:
    """Count the data sets that show an effect, from one p value each for the same claim."""
    _check_count(len(p))
    table = pd.DataFrame({"data_set": list(p), "p": np.array(list(p.values()), float)})
    if not table["p"].between(0, 1).all():
        raise InputError("Each p value must be a number from 0 to 1.")
    return _counted(table, table["p"], Source("The p values given"), "There is an effect", independent=True)


def by_count(result: Released) -> Released:
    """Put the claims of "at least u data sets" in order, written out for reading."""
    return result.derive(lambda table: in_words(table.sort_values("at_least")))


def _counted(table: pd.DataFrame, p: pd.Series, source: Source, claim: str, *, independent: bool) -> Released:
    found, rank = replicability(p), p.rank(method="first").to_numpy(int)
    fisher = found.fisher if independent else np.full(len(p), np.nan)
    safe, bold = (int((values <= LEVEL).sum()) for values in (found.bonferroni, fisher))
    table = table.assign(p_holm=found.holm, holds=found.holm <= LEVEL, at_least=rank)
    table = table.assign(p_bonferroni=found.bonferroni[rank - 1], p_fisher=fisher[rank - 1])
    table = table.assign(k_bonferroni=safe, k_fisher=pd.array([bold if independent else None] * len(p), "Int64"))
    which = f": {listed(table['data_set'][table['holds']])}" if 0 < safe <= 6 and safe < len(p) else ""
    finding = f"{claim} on at least {safe} of {len(p)} data sets{which}."
    if not safe:
        finding = f"Allowing for all {len(p)} data sets, none shows a clear difference."
    if bold > safe:
        finding += f" If the data sets are independent, the count is at least {bold}."
    notes = (
        ()
        if independent
        else ("The data sets share clusters, so Fisher's count, which needs independence, is left out.",)
    )
    return release_public(table, source).described(
        title="Replicability across data sets",
        finding=finding,
        notes=notes,
        method=_METHOD,
        labels=[p_value(value) for value in found.holm],
    )


def _check_count(count: int) -> None:
    if not 2 <= count <= MOST_DATA_SETS:
        raise InputError(f"A count across data sets needs 2 to {MOST_DATA_SETS} of them, and there are {count:,}.")
