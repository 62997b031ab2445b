"""The real models, against figures worked out independently."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import undertold
from analysis.bias.pronouns import models
from analysis.bias.pronouns.grammar import PRONOUN_OF
from analysis.bias.pronouns.masked import DEFAULT_MODEL
from analysis.bias.pronouns.resolver import ENCODER
from analysis.errors import InputError
from analysis.views.pronouns.texts import PROBE_EXAMPLES

pytestmark = pytest.mark.models


@pytest.mark.parametrize("model", [DEFAULT_MODEL, ENCODER, "distilbert/distilbert-base-uncased"])
def test_the_alex_probe_matches_the_reference(public_data, model):
    expected = json.loads((public_data / "bias/expected.json").read_text())["masked_pronoun"]["models"][model]
    table = undertold.pronoun_probe(PROBE_EXAMPLES["Five pronouns"], model=model, download=True).table
    checked = [row for row in table.itertuples() if row.word in expected[row.context]]
    assert len(checked) == 17
    for row in checked:
        assert row.probability == pytest.approx(expected[row.context][row.word], rel=5e-3)
        if row.pronoun == PRONOUN_OF[row.context] and "pieces" in expected[row.context]:
            assert row.pieces == len(expected[row.context]["pieces"])


def test_augmentation_closes_the_gap_on_winobias_type_1(public_data):
    folder = public_data / "bias"
    files = [*folder.glob("winobias/*_type1.txt.test"), *folder.glob("winogender/[to]*.tsv")]
    result = undertold.audit(*files, train=folder / "winobias/pro_stereotyped_type1.txt.dev", download=True)
    winobias, winogender = (rows.set_index("group") for _, rows in result.table.groupby("sentences", sort=False))
    assert winobias.loc["gap", "before"] > 0.5
    assert abs(winobias.loc["gap", "after"]) < 0.1
    assert winobias.loc["gap", "p"] < 0.001
    assert winobias.loc[["pro-stereotyped", "anti-stereotyped"], "after"].min() >= 0.7
    for rows in (winobias, winogender):
        assert rows.loc[["they", "xe", "ze"], "after_low"].min() > 0.5


def test_a_probe_does_not_wait_for_the_mock_audit_which_improves_same_gender_couples():
    undertold.pronoun_probe("[MASK] came.", download=True)
    worker, started = models._WORKER.process, threading.Event()
    models.locate(ENCODER, download=True)
    with ThreadPoolExecutor() as viewer:
        running = viewer.submit(undertold.audit, progress=lambda step, fraction: started.set())
        running.add_done_callback(lambda _: started.set())
        started.wait()
        undertold.pronoun_probe("[MASK] went.")
        assert not running.done()
        rows = running.result().table.set_index("group")
    assert models._WORKER.process is worker
    assert rows.loc["same-gender", "after"] > rows.loc["same-gender", "before"]
    assert rows.loc["gap", "after"] < rows.loc["gap", "before"]


@pytest.mark.parametrize(
    ("text", "people"),
    [
        (
            "The victim was a man. The victim's partner said that he and the victim had been together for years.",
            ["partner"],
        ),
        ("V's mother, Lin, said she had called V. Police came and they searched the house.", ["mother", "Police"]),
        ("His wife said he left at noon.", ["someone not named"] * 2),
    ],
)
def test_the_resolver_links_narrative_sentences(text, people):
    assert list(undertold.resolve(text, download=True).table["person"]) == people


def test_more_pieces_than_the_model_reads_is_refused():
    with pytest.raises(InputError, match="the model reads 512"):
        undertold.pronoun_probe("[MASK] " + "? " * 600, download=True)


@pytest.mark.parametrize("lacks", ["weights", "vocabulary"])
def test_a_folder_that_lacks_a_part_is_refused(tmp_path, lacks):
    source = models.locate(DEFAULT_MODEL, download=True)
    shutil.copy(source / "config.json", tmp_path)
    if lacks == "weights":
        shutil.copy(source / "vocab.txt", tmp_path)
        (tmp_path / "pytorch_model.bin").write_bytes(b"never opened")
    else:
        (tmp_path / "model.safetensors").symlink_to(source / "model.safetensors")
    with pytest.raises(InputError, match="safetensors"):
        undertold.pronoun_probe("[MASK] left.", model=tmp_path)


def test_a_worker_that_died_is_replaced_and_a_folder_serves_as_a_model():
    by_name = undertold.pronoun_probe("[MASK] left.", download=True).table["probability"]
    models._WORKER.process.kill()
    models._WORKER.process.communicate()
    models.fill.cache_clear()
    by_folder = undertold.pronoun_probe("[MASK] left.", model=models.locate(DEFAULT_MODEL)).table["probability"]
    assert list(by_folder) == pytest.approx(list(by_name))
