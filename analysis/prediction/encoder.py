"""Text as the vectors of a frozen sentence encoder, pooled so that no part of a long text is cut off."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..progress import Progress, silent
from ..stats.directions import unit

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
FILES = ("config.json", "tokenizer.json", "model.safetensors")
CHUNK_TOKENS = 126
"""With its two markers, the length that the common sentence encoders were trained on."""
_BATCH_TOKENS = 2048


def encode(texts: Sequence[str], folder: Path, *, progress: Progress = silent) -> np.ndarray:
    """Give (texts, dimensions) unit vectors: the mean over every token, read in chunks of even length."""
    progress("Loading the sentence encoder", 0.0)
    import torch
    import transformers
    from tokenizers import Tokenizer

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        options = {"local_files_only": True, "use_safetensors": True, "trust_remote_code": False}
        model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32, **options).eval()
        model(input_ids=torch.zeros((1, CHUNK_TOKENS + 2), dtype=torch.long))
    except Exception:  # Each library has errors of its own for a file or an architecture that it can't use.
        raise InputError(f"That is not a usable sentence encoder. Its folder needs {', '.join(FILES)}.") from None
    tokenizer.no_truncation()
    tokenizer.no_padding()

    chunks, owners = [], []
    for place, encoding in enumerate(tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)):
        parts = max(-(-len(encoding) // CHUNK_TOKENS), 1)
        encoding.truncate(max(-(-len(encoding) // parts), 1))
        for part in (encoding, *encoding.overflowing):
            chunks.append(tokenizer.post_process(part).ids)
            owners.append(place)

    # Chunks of one length go together, so there is no padding to compute on.
    lengths = np.array([len(chunk) for chunk in chunks])
    sums, done = np.zeros((len(texts), model.config.hidden_size), np.float32), 0
    with torch.inference_mode():
        for length in np.unique(lengths):
            alike, size = np.flatnonzero(lengths == length), _BATCH_TOKENS // length
            for batch in (alike[start : start + size] for start in range(0, len(alike), size)):
                states = model(input_ids=torch.tensor([chunks[one] for one in batch])).last_hidden_state
                np.add.at(sums, [owners[one] for one in batch], states.sum(dim=1).numpy())
                done += length * len(batch)
                progress("Reading the texts with the sentence encoder", done / lengths.sum())
    return unit(sums)
