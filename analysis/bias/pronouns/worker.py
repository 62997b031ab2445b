"""The process that holds the language models. It alone imports torch and transformers.

It answers one line of JSON with another until its input closes, and never uses the network.
"""

import base64
import json
import math
import os
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import torch
import transformers

from ...errors import InputError

_MODELS_HELD = 4
_NOT_MASKED = (
    "This model could not be loaded as a masked language model. It must be whole, have safetensors weights and "
    "need no code of its own, like google-bert/bert-base-uncased."
)


@lru_cache(maxsize=_MODELS_HELD)
def _load(folder: str, layers: int | None = None) -> tuple[Any, Any]:
    """Load a whole masked model or, for attention, only its first layers."""
    safely = {"local_files_only": True, "trust_remote_code": False}
    options: dict[str, Any] = {"dtype": torch.float32}
    if layers:
        # Where the processor has 16-bit arithmetic it is several times faster, and elsewhere far slower.
        has_16_bits = hasattr(torch.cpu, "get_capabilities") and torch.cpu.get_capabilities().get("avx512_bf16")
        options = {"dtype": torch.bfloat16 if has_16_bits else torch.float32}
        options |= {"num_hidden_layers": layers, "attn_implementation": "eager"}
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
        model, loading = transformers.AutoModelForMaskedLM.from_pretrained(
            folder, use_safetensors=True, output_loading_info=True, **options, **safely
        )
    except Exception as error:
        raise InputError(_NOT_MASKED) from error
    # Missing weights are filled at random, and a missing vocabulary is left empty: both give confident nonsense.
    if loading["missing_keys"] or tokenizer.mask_token is None or len(tokenizer) == len(tokenizer.all_special_ids):
        raise InputError(_NOT_MASKED)
    return tokenizer, model.eval()


def _check_length(pieces: int, tokenizer: Any, model: Any) -> None:
    limit = min(tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 512))
    if pieces > limit:
        raise InputError(
            f"The text is too long: it makes {pieces:,} word pieces and the model reads {limit:,}. Shorten it."
        )


def fill(folder: str, before: str, after: str, words: list[str], top: int) -> dict[str, Any]:
    """Score words in the blank between two texts, and list the model's own best guesses."""
    tokenizer, model = _load(folder)
    mask = tokenizer.mask_token_id
    alone = tokenizer(before + tokenizer.mask_token + after)["input_ids"]
    questions = {(tuple(alone), alone.index(mask)): 0}
    # Each word is cut into pieces where it stands, then revealed one piece at a time, left to right.
    steps: list[list[tuple[int, int]]] = []
    for word in words:
        encoded = tokenizer(before + word + after, return_offsets_mapping=True)
        ids = encoded["input_ids"]
        _check_length(len(ids), tokenizer, model)
        places = _pieces(encoded["offset_mapping"], len(before), len(before) + len(word))
        end = places[-1] + 1
        asked = [((*ids[:place], *[mask] * (end - place), *ids[end:]), place) for place in places]
        steps.append([(questions.setdefault(question, len(questions)), ids[question[1]]) for question in asked])
    chances = _predict(tokenizer, model, list(questions))
    best, pieces = chances[0].topk(top)
    return {
        "chances": [
            None
            if any(piece == tokenizer.unk_token_id for _, piece in word)
            else math.prod(chances[step].item() for step in word)
            for word in steps
        ],
        "pieces": list(map(len, steps)),
        "top": [
            (tokenizer.decode([piece]).strip(), chance)
            for piece, chance in zip(pieces.tolist(), best.tolist(), strict=True)
        ],
    }


def _predict(tokenizer: Any, model: Any, questions: list[tuple[tuple[int, ...], int]]) -> Any:
    """Give the probability of every piece in the vocabulary, at one place in each sequence."""
    sequences, places = zip(*questions, strict=True)
    batch = tokenizer.pad({"input_ids": list(map(list, sequences))}, padding_side="right", return_tensors="pt")

    # The last layer is as wide as the vocabulary, so it is shown only the places in question.
    def narrow(_module: Any, _inputs: Any, output: Any) -> None:
        output.last_hidden_state = output.last_hidden_state[range(len(places)), places][:, None]

    with model.base_model.register_forward_hook(narrow):
        return model(**batch).logits[:, 0].double().softmax(-1)


def _pieces(offsets: list[tuple[int, int]], start: int, end: int) -> list[int]:
    return [place for place, (first, last) in enumerate(offsets) if first < end and last > start]


def attend(folder: str, texts: list[str], spans: list[list[tuple[int, int]]], layers: int) -> list[str]:
    """Measure attention between spans of each text: float32 of shape (from, to, layers x heads), in base 64."""
    tokenizer, model = _load(folder, layers)
    batch = tokenizer(texts, padding=True, return_offsets_mapping=True, return_tensors="pt")
    offsets = batch.pop("offset_mapping").tolist()
    _check_length(len(offsets[0]), tokenizer, model)
    attention = torch.cat(model.base_model(**batch, output_attentions=True).attentions, dim=1).float()
    answers = []
    for heads, pieces, wanted in zip(attention, offsets, spans, strict=True):
        within = torch.zeros(len(wanted), len(pieces))
        for row, span in zip(within, wanted, strict=True):
            row[_pieces(pieces, *span)] = 1
        # A word gives the mean of its pieces' attention and receives their sum.
        between = (within / within.sum(1, keepdim=True)) @ heads @ within.T
        answers.append(base64.b64encode(between.permute(1, 2, 0).numpy().tobytes()).decode())
    return answers


def main() -> None:
    """Answer requests, on a copy of standard output that no library can print to."""
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    if hasattr(os, "nice"):
        os.nice(5)  # Pages come first.
    jobs: dict[str, Callable[..., Any]] = {"fill": fill, "attend": attend}
    for line in sys.stdin:
        request = json.loads(line)
        try:
            with torch.inference_mode():
                reply = {"answer": jobs[request.pop("job")](**request)}
        except InputError as error:
            reply = {"refusal": str(error)}
        except Exception as error:  # Any model may be named, and its message could quote the text.
            reply = {"refusal": f"The model could not read this text ({type(error).__name__}). Try another of either."}
        replies.write(json.dumps(reply) + "\n")
        replies.flush()


if __name__ == "__main__":
    main()
