"""The token in the link that the server prints, and the cookie that it is exchanged for."""

import hmac
import os
import re
import secrets
import time
from functools import cache

from analysis.errors import InputError

VARIABLE = "UNDERTOLD_TOKEN"
SHORTEST = 32
_SINGLE_USE_SECONDS = 120
_single_use: dict[str, float] = {}


def is_fixed() -> bool:
    """Say whether the owner chose the token, which then outlives a restart."""
    return bool(os.environ.get(VARIABLE))


@cache
def token() -> str:
    """Give this server's token."""
    if not is_fixed():
        return secrets.token_hex(24)
    if not re.fullmatch(rf"[\w.~-]{{{SHORTEST},}}", os.environ[VARIABLE], re.ASCII):
        raise InputError(
            f"{VARIABLE} must be {SHORTEST} or more random letters, digits, hyphens or underscores. Make one with: "
            'python -c "import secrets; print(secrets.token_hex(24))"'
        )
    return os.environ[VARIABLE]


def single_use() -> str:
    """Give a stand-in that works once, for a browser's command line, which the computer's other users can read."""
    _single_use[code := secrets.token_hex(24)] = time.monotonic() + _SINGLE_USE_SECONDS
    return code


def redeem(offered: str) -> bool:
    """Say whether a link's token is right."""
    return _same(offered, token()) or _single_use.pop(offered, 0) > time.monotonic()


def cookie() -> str:
    """Give the cookie's value, from which the token can't be worked out."""
    return hmac.new(token().encode(), b"cookie", "sha256").hexdigest()


def is_cookie(offered: str) -> bool:
    """Say whether a browser's cookie came from this token."""
    return _same(offered, cookie())


def _same(offered: str, right: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), right.encode())
