"""Telling a file that is just as we wrote it from one that someone has worked on since.

Each file ends with a digest of the rest. That is no signature: it guards against accidents, not against forgers.
"""

import hashlib
import io
import re
import zipfile

BLANK = "undertold-seal:" + "0" * 64
_SEAL = re.compile(rb"undertold-seal:[0-9a-f]{64}")
_TAIL = 200


def sealed(data: bytes) -> bytes:
    """Fill in the `BLANK` near the end of a file."""
    before, _, after = data.rpartition(BLANK.encode())
    return before + f"undertold-seal:{hashlib.sha256(data).hexdigest()}".encode() + after


def sealed_zip(file: io.BytesIO) -> bytes:
    """Seal an Office file in its archive's comment, which every editor drops when it saves."""
    with zipfile.ZipFile(file, "a") as archive:
        archive.comment = BLANK.encode()
    return sealed(file.getvalue())


def is_untouched(data: bytes) -> bool:
    """Say whether Undertold wrote exactly these bytes."""
    return data == sealed(data[:-_TAIL] + _SEAL.sub(BLANK.encode(), data[-_TAIL:]))
