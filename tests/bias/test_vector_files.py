import gzip
import json
import pickle

import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from analysis.errors import InputError
from analysis.text.vector_files import WordVectors, read_vectors, write_vectors

WORDS = ("the", "café", '"', "3.5", "NaN", "heart_disease")
SAMPLE = WordVectors(WORDS, np.random.default_rng(0).normal(size=(6, 5)).astype(np.float32))
PLAIN = b"she 1 0 0.5\nhe 0 1 -0.25\n"


def same(read, expected):
    return (
        read.words == expected.words and read.vectors.dtype == np.float32 and (read.vectors == expected.vectors).all()
    )


@pytest.mark.parametrize("name", ["v.txt", "v.vec", "v.txt.gz", "v.bin", "v.bin.gz", "v.npy"])
@given(table=arrays(np.float32, (6, 3), elements=st.floats(-(2.0**100), 2.0**100, width=32)))
def test_a_round_trip_is_exact(tmp_path_factory, name, table):
    path = tmp_path_factory.getbasetemp() / name
    write_vectors(WordVectors(WORDS, table), path)
    assert same(read_vectors(path), WordVectors(WORDS, table))


@pytest.mark.parametrize(("name", "binary"), [("v.txt", False), ("v.bin", True), ("v.bin.gz", True)])
def test_gensim_and_we_read_each_others_files(tmp_path, name, binary):
    write_vectors(SAMPLE, tmp_path / name)
    theirs = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format(tmp_path / name, binary=binary)
    assert same(WordVectors(tuple(theirs.index_to_key), theirs.vectors), SAMPLE)
    theirs.save_word2vec_format(str(tmp_path / name), binary=binary)
    assert same(read_vectors((tmp_path / name).rename(tmp_path / "no suffix")), SAMPLE)


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN,
        b"2 3\n" + PLAIN.replace(b"\n", b" \n"),
        b"\xef\xbb\xbf2 3\r\n" + PLAIN.replace(b"\n", b"\r\n"),
        PLAIN.replace(b" ", b"\t"),
        PLAIN.replace(b" ", b"  ") + b"\n\n",
        PLAIN.rstrip(),
        PLAIN + b"she 9 9 9\n",
        gzip.compress(PLAIN, mtime=0),  # The bytes name the test, and every worker must collect the same names.
    ],
)
def test_text_as_people_save_it(tmp_path, saved):
    (tmp_path / "v.txt").write_bytes(saved)
    assert same(read_vectors(tmp_path / "v.txt"), WordVectors(("she", "he"), np.array([[1, 0, 0.5], [0, 1, -0.25]])))


def test_a_glove_word_may_hold_a_space(tmp_path):
    (tmp_path / "v.txt").write_bytes(PLAIN + b"at home 1 1 1\n")
    assert read_vectors(tmp_path / "v.txt").words[-1] == "at_home"


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"", "is empty"),
        (b"id,text\n1,a\n", "does not begin like"),
        (b"0 3\n", "holds no vectors"),
        (b"3 3\n" + PLAIN, "cut short: it promises 3 words and holds 2"),
        (PLAIN + b"it 1 0", "line 3 has 2 numbers, not 3"),
        (PLAIN + b"it 1 0 0 0\n", "line 3 has 4 numbers, not 3"),
        (PLAIN + b"it 1 nan 0\n", "missing or infinite number in vector 3"),
        (PLAIN + b"it 1 0,5 0\n", "near line 3"),
        (gzip.compress(PLAIN * 99, mtime=0)[:-12], "cut short"),
        (b"900000000 300\n", "the limit"),
        (pickle.dumps(SAMPLE.vectors), "save_word2vec_format"),
        (b"\xba\x16\x4f\x2f\x0c\x00", r"Use the \.vec file"),
    ],
)
def test_unusable_files_say_why(tmp_path, saved, message):
    (tmp_path / "v.txt").write_bytes(saved)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / "v.txt")


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.npy", "v.txt.gz"])
def test_a_truncated_file_is_never_read_as_whole(tmp_path, name):
    path = tmp_path / name
    write_vectors(SAMPLE, path)
    whole = path.read_bytes()
    # In so short a row, a cut inside the very last number looks like text saved without a final line break.
    for size in range(whole.rindex(b" ") + 2 if name == "v.txt" else len(whole) - 1):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError):
            read_vectors(path)


def test_a_cut_inside_the_last_number_is_told_from_a_missing_line_break(tmp_path):
    whole = b"she" + b" 0.123456" * 20 + b"\nhe" + b" -0.654321" * 20
    (tmp_path / "v.txt").write_bytes(whole)
    assert read_vectors(tmp_path / "v.txt").words == ("she", "he")
    (tmp_path / "v.txt").write_bytes(whole[:-1])
    with pytest.raises(InputError, match="inside its last number"):
        read_vectors(tmp_path / "v.txt")


def test_a_numpy_table_needs_its_words_and_holds_no_pickle(tmp_path):
    np.save(tmp_path / "v.npy", SAMPLE.vectors)
    with pytest.raises(InputError, match=r"v\.words\.txt"):
        read_vectors(tmp_path / "v.npy")
    (tmp_path / "v.words.txt").write_text("one\n")
    with pytest.raises(InputError, match="6 rows"):
        read_vectors(tmp_path / "v.npy")
    np.save(tmp_path / "v.npy", np.array([[{}]]), allow_pickle=True)
    with pytest.raises(InputError, match="Pickled"):
        read_vectors(tmp_path / "v.npy")


def save_spacy(folder, keys, table):
    (folder / "vocab").mkdir()
    (folder / "vocab/key2row").write_bytes(msgpack.packb(keys))
    (folder / "vocab/strings.json").write_text(json.dumps([",", ".", "coffee", "the", "unused"]))
    with (folder / "vocab/vectors").open("wb") as file:
        np.save(file, table)


def test_a_spacy_model_is_read_without_spacy(tmp_path):
    # The keys are those that spaCy gives ".", "the" and "coffee".
    save_spacy(tmp_path, {12646065887601541794: 2, 7425985699627899538: 0, 3197928453018144401: 1}, SAMPLE.vectors)
    assert same(read_vectors(tmp_path), WordVectors((".", "the", "coffee"), SAMPLE.vectors[[2, 0, 1]]))


def test_a_spacy_model_whose_words_share_rows_is_refused(tmp_path):
    save_spacy(tmp_path, dict.fromkeys(range(99), 0), SAMPLE.vectors)
    with pytest.raises(InputError, match="same vector"):
        read_vectors(tmp_path)
