from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from analysis.stats.directions import unit
from analysis.text.passes import count_tokens
from analysis.text.stream import Stream
from analysis.topics import ksvd, pmi, words
from analysis.topics.assignment import assign, common_component, word_weights
from analysis.topics.filler import BOILERPLATE, FUNCTION_WORDS, filler_kinds, stock_shares
from analysis.topics.presence import length_bands, pack_presence
from analysis.topics.settings import CENTRED, PUBLISHED, default_dimensions, default_topics
from analysis.topics.stability import matched_overlaps
from analysis.topics.strips import ROWS, Strip, StripMatrix
from tests.topics import plain

SIZE = 120


def stream_of(narratives, columns=2):
    bounds = np.cumsum([0, *map(len, narratives)])
    offsets = np.column_stack([bounds[:-1].reshape(-1, columns), bounds[columns::columns]])
    return Stream(tuple(map(str, range(SIZE))), np.concatenate(narratives).astype(np.int32), offsets)


@pytest.fixture(scope="module")
def narratives():
    rng = np.random.default_rng(0)
    lengths = [0, 1, 2, 9, 10, 11, 0, 0, *rng.integers(0, 70, 192)]
    return [(rng.integers(0, 12) * 10 + rng.zipf(1.6, length)) % SIZE for length in lengths]


def vectors_and_atoms(seed, k=12):
    rng = np.random.default_rng(seed)
    return (unit(rng.standard_normal((rows, 24))).astype(np.float32) for rows in (SIZE, k))


@pytest.mark.parametrize("density", [0, 0.005, 0.3, 1])
def test_products_in_strips_match_scipys(density):
    rng = np.random.default_rng(0)
    matrix = scipy.sparse.random_array((ROWS + 41, 3 * ROWS + 7), density=density, dtype=np.float32, rng=rng).tocsr()
    strips = StripMatrix([Strip.of(part) for part in (matrix[:1], matrix[1:41], matrix[41:])])
    left, right = (rng.standard_normal((size, 19), np.float32) for size in matrix.shape)
    assert strips.times(right) == pytest.approx(matrix @ right, abs=1e-3)
    assert strips.transposed_times(left) == pytest.approx(matrix.T @ left, abs=1e-3)


def test_pmi_and_its_singular_vectors_match_a_dense_computation(narratives):
    expected = plain.positive_pmi(narratives, SIZE, reach=pmi.REACH, smoothing=pmi.SMOOTHING)
    matrix = pmi.positive_pmi(stream_of(narratives))
    assert matrix.times(np.eye(SIZE, dtype=np.float32)) == pytest.approx(expected, abs=1e-5)
    left, values, _ = np.linalg.svd(expected)
    exact = unit(left[:, :10] * np.sqrt(values[:10]))
    exact = unit(exact - exact.mean(axis=0))
    fast = pmi.pmi_vectors(stream_of(narratives), dimensions=10, seed=0)
    assert fast @ fast.T == pytest.approx(exact @ exact.T, abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_ksvd_matches_the_plain_one(seed):
    vectors, _ = vectors_and_atoms(seed)
    importance = np.random.default_rng(seed).uniform(1, 5, SIZE).astype(np.float32)
    start = ksvd.starting_atoms(vectors, importance, 12)
    assert start == pytest.approx(vectors[plain.starting_words(vectors, importance, 12)], abs=1e-6)
    expected = plain.ksvd(vectors, importance, start, sparsity=ksvd.SPARSITY, rounds=ksvd.ROUNDS)
    assert ksvd.fit_atoms(vectors, importance, start) == pytest.approx(expected, abs=1e-3)


def test_an_unused_atom_is_restarted_and_none_points_away_from_its_words():
    vectors, start = map(np.abs, vectors_and_atoms(0))
    start[3] *= -1
    atoms = ksvd.fit_atoms(vectors, np.ones(SIZE, np.float32), start, rounds=1)
    assert atoms == pytest.approx(plain.ksvd(vectors, np.ones(SIZE), start, sparsity=5, rounds=1), abs=1e-4)
    codes = ksvd.pursue(vectors, atoms)
    assert set(codes.atoms.ravel()) >= set(range(12))
    assert codes.amounts.min() >= 0


@pytest.mark.parametrize("window", [CENTRED, PUBLISHED, replace(CENTRED, least_cosine=0.3)])
def test_assignment_matches_a_loop_over_windows(narratives, window):
    vectors, atoms = vectors_and_atoms(1)
    vectors = unit(vectors + 0.2)
    vectors[narratives[1][0]] = 0
    stream = stream_of(narratives)
    weighted = vectors * word_weights(count_tokens(stream)[0])[:, None]
    common = common_component(stream, weighted, window, seed=0)
    every_window = replace(window, whole=False)
    means = [
        np.average(weighted[inside], 0, shares)
        for text in narratives
        for _, inside, shares in plain.windows(text, every_window)
    ]
    assert abs(np.linalg.svd(means, full_matrices=False)[2][0] @ common) == pytest.approx(1, abs=1e-5)

    assigned = assign(stream, weighted, common, atoms, window)
    expected = np.array(
        [topic for text in narratives for topic in plain.sequence(text, weighted, common, atoms, window)]
    )
    # Rounding may settle a near tie the other way.
    assert np.mean(assigned.sequence == expected) > 0.999
    assert assigned.sequence[0] == -1
    by_record = np.split(assigned.sequence, stream.record_bounds[1:-1])
    assert assigned.windows.toarray().tolist() == [
        np.bincount(one[one >= 0], minlength=12).tolist() for one in by_record
    ]


@given(st.integers(1, 700), st.integers(1, 90), st.integers(0, 2**16))
def test_packed_presence_counts_what_a_dense_table_does(records, cells, seed):
    rng = np.random.default_rng(seed)
    held, cell = rng.random((records, 7)) < rng.random(7), rng.integers(-1, cells, records)
    presence = pack_presence(scipy.sparse.csr_array(held[:, :6] * 3), [rng.integers(0, 3, records)]).extended(
        [held[:, 6]]
    )
    sizes, counts = presence.count(cell, cells)
    assert sizes.tolist() == [np.sum(cell == one) for one in range(cells)]
    assert counts.T.tolist() == [held[cell == one].sum(axis=0).tolist() for one in range(cells)]
    assert presence.mentions([1, 6], records).tolist() == (held[:, 1] | held[:, 6]).tolist()


def test_counts_do_not_overflow_in_a_large_group():
    presence = pack_presence(scipy.sparse.csr_array(np.ones((70_000, 2), np.int32)), [np.zeros(70_000)])
    assert presence.count(np.zeros(70_000, np.int32), 1)[1].tolist() == [[70_000], [70_000]]


def test_length_bands_are_deciles_of_the_records_that_have_a_narrative():
    assert np.bincount(length_bands(np.arange(1001)) + 1).tolist() == [1, *[100] * 10]
    assert length_bands(np.array([3] * 90 + [8] * 10)).tolist() == [0] * 90 + [1] * 10


def test_quality_measures():
    vectors, _ = vectors_and_atoms(0)
    top = np.array([np.arange(25), np.arange(20, 45)])
    assert words.coherence(vectors, top) == pytest.approx(
        [1 - pdist(vectors[row], "cosine").mean() for row in top], abs=1e-6
    )
    assert words.diversity(top) == 45 / 50
    assert words.coverage(vectors, (vectors - vectors.mean(axis=0)) / 2) == pytest.approx(0.75)
    assert matched_overlaps(
        [list("abcdefghij"), list("klmnopqrst")], [list("klmnopqrxy"), list("abcdefghij")]
    ) == pytest.approx([1, 8 / 12])


def test_labels_skip_function_words_and_repeats_and_stay_distinct():
    top = [["the", "pill", "pills", "pill_bottle", "pharmacy", "refill", "dose"]] * 2
    assert words.automatic_labels(top) == ["pill, pharmacy, refill", "pill, pharmacy, refill, dose"]


def test_filler_is_recognised():
    rng = np.random.default_rng(0)
    stream = stream_of([np.concatenate([rng.integers(20, SIZE, 15), np.arange(12)]) for _ in range(100)])
    stock = stock_shares(stream, (stream.ids < 20).astype(np.int16), 3)
    top = [
        ["right", "hand", "finger", "his", "the", "of", "was"],
        ["report", "form"],
        ["the", "monday", "two_days", "dog"],
    ]
    assert filler_kinds(top, stock) == ["", BOILERPLATE, FUNCTION_WORDS]


def test_defaults_follow_the_vocabulary():
    assert [default_topics(terms) for terms in (20, 400, 50_000)] == [4, 40, 225]
    assert [default_dimensions(terms) for terms in (20, 400, 50_000)] == [6, 100, 300]
