"""The audit, against exact integer programmes on the table of every column by every other."""

import shutil
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, milp

import undertold
from analysis.disclosure import audit
from analysis.disclosure.margins import Pooled, margins_of
from analysis.disclosure.policy import Policy
from analysis.errors import InputError
from analysis.publishing import counts
from tests.publishing import attack

SIZES = {"a": 3, "b": 2, "c": 3, "d": 2}
GRID = dict(zip(SIZES, np.indices(SIZES.values()).reshape(len(SIZES), -1), strict=True))


def adding_up(tables):
    """(cells, joint cells) ones where a joint cell is in a table's cell."""
    rows = []
    for table in tables:
        shape = [SIZES[name] for name in table]
        cell = np.ravel_multi_index([GRID[name] for name in table], shape) if table else 0 * GRID["a"]
        rows.append(cell == np.arange(np.prod(shape, dtype=int))[:, None])
    return np.vstack(rows).astype(int)


def audited(tables, records, mentions):
    margins = margins_of(tables, SIZES, {})
    parts, worth = adding_up(margins.blocks), np.ones(margins.sums.shape[0])
    assert not (margins.links @ parts).any()
    assert (margins.sums @ parts == adding_up(tables)).all()
    families = [[row] for row in range(len(mentions))]
    return audit.audit(margins, parts @ records, mentions @ parts.T, Policy(), worth=worth, families=families)


def can_differ(sums, truth, hidden, cell, total=(0, np.inf)):
    """Is there a table of whole counts that has every shown cell, and another value in this one?"""
    shown = LinearConstraint(sums[~hidden], *[sums[~hidden] @ truth] * 2)
    value = sums[cell] @ truth
    others = (LinearConstraint(sums[cell], *ends) for ends in ((value + 1, np.inf), (-1, value - 1)))
    return any(
        milp(0 * truth, integrality=1, constraints=[shown, LinearConstraint(sums[0], *total), one]).success
        for one in others
    )


@settings(max_examples=12)
@given(
    st.sets(st.sampled_from(list(combinations(SIZES, 2))), max_size=5), st.integers(0, 999), st.sampled_from([2, 30])
)
def test_every_withheld_count_could_have_been_another(pairs, seed, scale):
    rng, tables = np.random.default_rng(seed), [(), *((name,) for name in SIZES), *sorted(pairs)]
    records = rng.poisson(scale * rng.gamma(0.4, size=36))
    mentions = np.array([rng.binomial(records, chance) for chance in (0, 0.03, 0.4, 1)])
    withheld, sums = audited(tables, records, mentions), adding_up(tables)
    ruled = audit.by_rule(Policy(), sums @ records, mentions @ sums.T)
    assert (withheld.mentions >= ruled.mentions | withheld.records).all()
    assert (withheld.records >= ruled.records).all()
    for cell in np.flatnonzero(withheld.records):
        assert can_differ(sums, records, withheld.records, cell)
    for truth, hidden in zip(mentions, withheld.mentions, strict=True):
        # The unknowns are the records with a mention and those without. This reader even knows every denominator.
        both, split = np.block([[sums, 0 * sums], [sums, sums]]), np.concatenate([truth, records - truth])
        unknown = np.concatenate([hidden, np.zeros_like(hidden)])
        total = audit.total_range(truth.sum(), records.sum(), Policy())
        assert all(can_differ(both, split, unknown, cell, total) for cell in np.flatnonzero(hidden))


def one_way(records, mentions):
    margins = margins_of([(), ("a",)], {"a": len(records)}, {})
    worth = np.array([1e6, *records], float)
    return audit.audit(margins, np.array(records), np.array([mentions]), Policy(), worth=worth, families=[[0]])


def test_nothing_more_is_withheld_than_it_takes():
    assert not one_way([500, 400, 300], [50, 0, 30]).mentions.any()
    assert one_way([500, 400, 300], [50, 40, 3]).mentions.tolist() == [[False, False, True, True]]
    assert one_way([500, 400, 300], [50, 4, 3]).mentions.tolist() == [[False, False, True, True]]


@pytest.mark.parametrize("count", [1, 9])
def test_two_counts_that_the_rule_itself_would_give_away_take_a_third(count):
    assert one_way([500, 400, 300, 200], [50, 40, count, count]).mentions.tolist() == [[False, False, True, True, True]]


def test_the_number_of_records_is_never_the_cover_for_a_small_group():
    margins, records = margins_of([(), ("a",)], {"a": 3}, {}), np.array([500, 400, 7])
    withheld = audit.audit(
        margins, records, records[None] // 2, Policy(), worth=np.array([1, 900, 800, 1]), families=[[0]]
    )
    assert withheld.records.tolist() == [False, False, True, True]


@given(st.integers(10, 3000), st.sampled_from([1, 10, 16, 50]))
def test_every_total_in_a_range_gives_that_range(records, least):
    ranges = [audit.total_range(total, records, Policy(min_count=least)) for total in range(records + 1)]
    for low, high in set(ranges):
        assert high - low >= 9
        assert set(ranges[low : high + 1]) == {(low, high)}


def test_a_family_loses_the_same_cells():
    margins, records = margins_of([(), ("a",)], {"a": 3}, {}), np.array([500, 400, 300])
    mentions, worth = np.array([[50, 40, 3], [50, 40, 30], [50, 40, 30]]), np.array([1e6, *records])
    withheld = audit.audit(margins, records, mentions, Policy(), worth=worth, families=[[0, 1], [2]]).mentions
    assert withheld.sum(axis=1).tolist() == [2, 2, 0]


def test_periods_are_sums_of_their_years():
    margins = margins_of([("year",), ("period",)], {"year": 5}, {"period": Pooled("year", np.array([0, 0, -1, 1, 1]))})
    assert (margins.sums @ np.array([1, 2, 4, 8, 16])).tolist() == [1, 2, 4, 8, 16, 3, 24]


def test_tables_too_fine_to_audit_are_refused():
    with pytest.raises(InputError, match="1,000,000 combinations"):
        margins_of([("a", "b"), ("b", "c"), ("a", "c")], dict.fromkeys("abc", 100), {})


def test_subtraction_pins_nothing_in_cook_county_and_plenty_with_the_audit_off(cook_study, tmp_path, monkeypatch):
    cook_study = undertold.open_study(shutil.copytree(cook_study.folder, tmp_path / "cook"))
    undertold.publish(cook_study, tmp_path / "audited")
    published = attack.read_counts(tmp_path / "audited")
    assert published["mentions"].isna().sum() > 2000
    assert attack.pinned(published) == []
    for by, where in (("manner", {}), ("manner", {"sex": "Female"}), ("sex", {"manner": "Undetermined"})):
        ours, exact = (
            undertold.prevalence(one, by=by, where=where).table
            for one in (tmp_path / "audited", unprotected(cook_study))
        )
        ours, exact = (table.groupby("topic")["overall"].first() for table in (ours, exact))
        # It is off by no more than half a range: five mentions, or a twentieth.
        assert ours.notna().sum() > 5
        assert not (abs(ours - exact) > np.maximum(0.05 * exact, 5 / 57_280)).any()
    assert attack.pinned(published, attack.by_programme, subjects=["sedatives"]) == []

    def rules_alone(margins, records, mentions, policy, **_):
        return audit.by_rule(policy, margins.sums @ records, mentions @ margins.sums.T)

    monkeypatch.setattr(counts, "audit", rules_alone)
    undertold.publish(cook_study, tmp_path / "unaudited", again=True)
    found = attack.pinned(attack.read_counts(tmp_path / "unaudited"))
    assert len(found) > 200
    # What the attack finds is the truth.
    exact = undertold.prevalence(unprotected(cook_study), by="sex").table.set_index(["topic", "group"])["mentions"]
    by_sex = {(int(topic), cell): n for topic, table, cell, n in found if table == "sex" and str(topic).isdecimal()}
    assert len(by_sex) > 5
    assert all(exact[cell] == n for cell, n in by_sex.items())


def unprotected(study):
    settings = study.settings.model_copy(update={"policy": Policy(min_count=1)})
    return type(study)(study.folder, settings, study.build)
