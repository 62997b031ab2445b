"""Who a browser is, and which studies that opens."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from analysis.study.home import demo_folder, served_folder

from . import sign_in

KEY_HEADER, KIND_HEADER = "x-undertold-key", "x-undertold-kind"
_connected: dict[str, "Visitor"] = {}


@dataclass(frozen=True)
class Visitor:
    """What a request proved. With nothing proved, a member of the public."""

    has_token: bool = False
    is_local: bool = False
    claims: Mapping[str, Any] = field(default_factory=dict)

    @property
    def email(self) -> str:
        """Who they are, if they signed in and are on the list."""
        return sign_in.allowed_email(self.claims) if self.claims else ""

    @property
    def is_cleared(self) -> bool:
        """Whether they may see restricted records. From another computer, a token isn't enough: links get passed on."""
        return (self.has_token and self.is_local) or bool(self.email)

    @property
    def has_every_right(self) -> bool:
        """Whether they may reach whatever the server can."""
        return self.has_token and self.is_cleared

    @property
    def kind(self) -> str:
        """A name that is the same only for visitors who may see the same things."""
        return f"{self.has_token} {self.is_cleared} {self.email!a}"

    def may_open(self, folder: Path, *, build: str | None = None) -> bool:
        """Say whether they may open a study as it is now, and also as one `build` had it."""
        if self.has_every_right:
            return True
        if not self.has_token and folder.resolve() != served_folder():
            return False
        return self.is_cleared or is_open(folder, build=build)


def is_open(folder: Path, *, build: str | None = None) -> bool:
    """Say whether a study needs neither the token nor sign-in. The demo doesn't while it waits to be built."""
    from analysis.study.builds import CURRENT  # These would hold up the server's start.
    from analysis.study.openness import is_public

    if is_public(folder):
        return build is None or is_public(folder, build=build)
    return folder == demo_folder() and build is None and not (folder / CURRENT).exists()


@contextmanager
def connected(visitor: Visitor) -> Iterator[str]:
    """Give a key by which pages can find a websocket's visitor. No header that a browser sends can stand in for it."""
    _connected[key := secrets.token_hex(16)] = visitor
    try:
        yield key
    finally:
        del _connected[key]


def find(key: str | None) -> Visitor:
    """Give the visitor with this key."""
    return _connected.get(key or "", Visitor())
