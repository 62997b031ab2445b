"""Telling a narrative from a note that there is none."""

import re

import pyarrow as pa
import pyarrow.compute as pc

_LONGEST = 120
_ALONE = re.compile(
    r"(n ?a|nan|none|null|nil|missing|blank|empty|x+|unavailable|(not|none) (available|applicable|provided|on file))?"
)
_REPORT = {"report", "reports", "narrative", "narratives", "record", "records", "information", "info", "data", "text"}
_ABSENT = {"no", "not", "none", "never", "unavailable", "missing", "pending", "awaiting", "na"}
_FILLER = set(
    "a an the this there is was were are has have been be could for from of on in at to by or and as yet time case "  # noqa: SIM905
    "incident file filed available received provided obtained found submitted entered requested released exists "
    "abstraction abstracted victim v le cme me c s law enforcement police sheriff coroner medical examiner autopsy "
    "agency additional further other currently".split()
)
_ONLY_SUCH_WORDS = (
    rf"(?i)^[^\pL\pN]*(?:(?:{'|'.join(sorted(_REPORT | _ABSENT | _FILLER))}|n|nan|null|nil|blank|empty|applicable|x+)"
    r"(?:[^\pL\pN]+|$))*$"
)
"""What Arrow can check quickly, so that few cells reach Python."""


def is_placeholder(text: str) -> bool:
    """Tell whether a cell says only that no report exists. A cause such as "Undetermined" is not a placeholder."""
    words = re.findall(r"[^\W_]+", text.casefold().replace("n/a", "na"))
    if _ALONE.fullmatch(" ".join(words)):
        return True
    used = set(words)
    return used <= _REPORT | _ABSENT | _FILLER and bool(used & _REPORT) and bool(used & _ABSENT)


def without_placeholders(narratives: pa.ChunkedArray) -> pa.ChunkedArray:
    """Null the placeholders, without copying any text."""
    # One search of all the chunks, since Arrow compiles the pattern anew for each.
    short = pc.unique(narratives.filter(pc.less_equal(pc.binary_length(narratives), _LONGEST)))
    likely = short.filter(pc.match_substring_regex(short, _ONLY_SUCH_WORDS)).to_pylist()
    found = pa.array(filter(is_placeholder, likely), narratives.type)
    if not len(found):
        return narratives
    chunks = []
    for chunk in filter(len, narratives.chunks):
        chunk = pa.concat_arrays([chunk]) if chunk.offset else chunk
        kept = pc.and_not(pc.is_valid(chunk), pc.is_in(chunk, found))
        chunks.append(pa.Array.from_buffers(chunk.type, len(chunk), [kept.buffers()[1], *chunk.buffers()[1:]]))
    return pa.chunked_array(chunks, narratives.type)
