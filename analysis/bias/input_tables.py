"""General word vectors from a language model's input table, read without torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..text.vector_files import MAX_NUMBERS, WordVectors
from .hub import WEIGHTS

FILES = (WEIGHTS, "tokenizer.json")
GENERAL_MODELS = {"FacebookAI/roberta-base": "RoBERTa", "google-bert/bert-base-uncased": "BERT"}
"""The models that are offered by name, the better one first."""

_TABLES = ("word_embeddings.weight", "wte.weight", "embed_tokens.weight", "shared.weight", "embedding.weight")


def is_model_folder(folder: Path) -> bool:
    """Say whether a folder holds a model in the Hugging Face layout."""
    return any((folder / file).is_file() for file in (*FILES, "config.json"))


def read_input_table(folder: Path, name: str) -> WordVectors:
    """Read the rows of the word pieces that begin a word, which for common words is all of it."""
    from safetensors import SafetensorError, safe_open

    if lacking := [file for file in FILES if not (folder / file).is_file()]:
        raise InputError(f"{name} has no {lacking[0]}. Weights in other formats are pickles, which are never loaded.")
    try:
        rows = _whole_words(json.loads((folder / FILES[1]).read_bytes())["model"])
        with safe_open(folder / WEIGHTS, framework="numpy") as weights:
            key = next((key for key in weights.keys() if key.endswith(_TABLES) or key == "embeddings"), "")  # noqa: SIM118
            if not key or not rows:
                raise InputError(
                    f"{name} has no table of word vectors. Choose a text model, like {next(iter(GENERAL_MODELS))}."
                )
            stored = weights.get_slice(key)
            if stored.get_dtype() not in ("F16", "F32", "F64") or np.prod(stored.get_shape()) > MAX_NUMBERS:
                raise InputError(
                    f"The table in {name} is too large, or not of 16, 32 or 64-bit floats. Choose another model."
                )
            table = weights.get_tensor(key)[list(rows.values())].astype(np.float32, copy=False)
    except (SafetensorError, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{name} is cut short or damaged. Delete it and download it again.") from error
    if table.ndim != 2 or not np.isfinite(table).all():
        raise InputError(f"The table in {name} has missing or infinite numbers. Choose another model.")
    return WordVectors(tuple(rows), table)


def _whole_words(tokenizer: dict[str, Any]) -> dict[str, int]:
    """Map words to rows. Byte-level pieces mark a word's start with Ġ, SentencePiece with ▁, WordPiece not at all."""
    vocabulary = tokenizer["vocab"]
    pieces = vocabulary if isinstance(vocabulary, dict) else {piece: row for row, (piece, _) in enumerate(vocabulary)}
    mark = next((mark for mark in "Ġ▁" if sum(piece.startswith(mark) for piece in pieces) > len(pieces) / 20), "")
    words = {piece.removeprefix(mark): row for piece, row in pieces.items() if piece.startswith(mark)}
    return {
        word: row
        for word, row in sorted(words.items(), key=lambda entry: entry[1])
        # Byte-level pieces spell letters outside ASCII in a code of their own.
        if word.isalpha() and (len(word) > 1 or word in "aiI") and (mark != "Ġ" or word.isascii())
    }
