"""Telling a file that is just as we wrote it from one that someone has worked on since.

Each file holds a digest of the rest. That is no signature: it guards against accidents, not against forgers.
"""

import hashlib
import io
import re
import zipfile
import zlib

BLANK = "undertold-seal:" + "0" * 64
LARGEST = 300 * 10**6
"""Bytes of a report to read, packed or unpacked."""
UNPACKING = (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, EOFError)

_SEAL = re.compile(rb"undertold-seal:[0-9a-f]{64}")
_TAIL = 200
_PROPERTIES = "docProps/"


def sealed(data: bytes) -> bytes:
    """Fill in the `BLANK` near the end of a text file."""
    before, _, after = data.rpartition(BLANK.encode())
    return before + _seal([data]) + after


def sealed_office(data: bytes) -> bytes:
    """Fill in the `BLANK` among an Office file's properties."""
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _filled(_parts(data)).items():
            archive.writestr(name, content)
    return file.getvalue()


def is_untouched(data: bytes) -> bool:
    """Say whether Undertold wrote exactly this."""
    if not data.startswith(b"PK"):
        return data == sealed(data[:-_TAIL] + _SEAL.sub(BLANK.encode(), data[-_TAIL:]))
    try:
        parts = _parts(data)
    except UNPACKING:
        return False
    blank = _stamped(parts, BLANK.encode())
    return parts != blank and parts == _filled(blank)


def unpacked_size(archive: zipfile.ZipFile) -> int:
    """Add up an archive's files without reading them."""
    return sum(member.file_size for member in archive.infolist())


def _parts(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()} if unpacked_size(archive) <= LARGEST else {}


def _filled(parts: dict[str, bytes]) -> dict[str, bytes]:
    return _stamped(parts, _seal(list(parts.values())))


def _stamped(parts: dict[str, bytes], seal: bytes) -> dict[str, bytes]:
    return {name: _SEAL.sub(seal, part) if name.startswith(_PROPERTIES) else part for name, part in parts.items()}


def _seal(parts: list[bytes]) -> bytes:
    return f"undertold-seal:{hashlib.sha256(b''.join(parts)).hexdigest()}".encode()
