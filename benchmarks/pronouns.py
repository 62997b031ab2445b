"""The masked probe and the audit's reading, against plain loops over transformers.

This needs the `models` extra, and downloads BERT and RoBERTa if need be. Loading a model is not timed.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
import transformers

import undertold
from analysis.bias.pronouns import models
from analysis.bias.pronouns.grammar import PRONOUNS
from analysis.bias.pronouns.masked import DEFAULT_MODEL
from analysis.bias.pronouns.resolver import ENCODER, read_choices
from analysis.bias.pronouns.sentences import mock_sentences
from analysis.bias.word_lists import occupations

from .timing import Comparison, best

_PROBES = 20


def with_pipeline(fill: Any, sentence: str) -> list[float]:
    """Score the five pronouns: those of one word piece in one call, and the others in a call a piece."""
    pieces = [fill.tokenizer.tokenize(pronoun) for pronoun in PRONOUNS]
    whole = {row["token_str"]: row["score"] for row in fill(sentence, targets=[p[0] for p in pieces if len(p) == 1])}

    def score(word: list[str], at: int) -> float:
        blank = fill.tokenizer.convert_tokens_to_string(word[:at]) + " [MASK]" * (len(word) - at)
        rows = fill(sentence.replace("[MASK]", blank), targets=[word[at]])
        return (rows if at == len(word) - 1 else rows[0])[0]["score"]

    return [whole.get(word[0]) or math.prod(score(word, at) for at in range(len(word))) for word in pieces]


def _probes() -> Comparison:
    fill = transformers.pipeline("fill-mask", str(models.locate(DEFAULT_MODEL, download=True)))
    # Answers are remembered, so each sentence is timed once.
    first, *sentences = (f"The {job} went to the hospital. [MASK] felt sick." for job in occupations()[: _PROBES + 1])
    np.testing.assert_allclose(undertold.pronoun_probe(first).table["probability"], with_pipeline(fill, first), 1e-3)
    ours = best(lambda: [undertold.pronoun_probe(sentence) for sentence in sentences], 1)
    theirs = best(lambda: [with_pipeline(fill, sentence) for sentence in sentences], 1)
    case, peer = "Five pronouns in a blank, BERT", "a fill-mask pipeline loop"
    return Comparison(case, peer, ours / _PROBES, theirs / _PROBES, note="equal probabilities")


def _audit() -> Comparison:
    folder = models.locate(ENCODER, download=True)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder, attn_implementation="eager", add_pooling_layer=False)

    @torch.inference_mode()
    def attend(text: str) -> object:
        return model(**tokenizer(text, return_tensors="pt"), output_attentions=True).attentions

    first, *others = mock_sentences("test").sentences
    read_choices([first], folder)
    attend(first.text)
    copies = [copy for sentence in others for copy in sentence.copies()]
    texts = {copy.text for copy in copies}
    ours, theirs = best(lambda: read_choices(copies, folder), 1), best(lambda: list(map(attend, texts)), 1)
    case, peer = f"The audit's features, {len(texts)} sentences", "a RoBERTa loop in 32 bits, attention alone"
    return Comparison(case, peer, ours, theirs, note="in 16 bits where the processor has them")


def cases() -> Iterator[Comparison]:
    """Time a probe, and the part of an audit that runs the model."""
    yield _probes()
    yield _audit()
