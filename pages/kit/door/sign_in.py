"""OpenID Connect sign-in, and the list of who is allowed.

Streamlit does the signing in. `st.login` and `st.user` work only inside a page, which a stranger must never reach, so
this starts the same flow and reads the same cookie from outside one.
"""

import json
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from streamlit.errors import StreamlitAuthError

from analysis.errors import InputError

HOURS = 12
"""Streamlit's cookie lasts a month, long after a provider has closed someone's account."""
_SHORTEST_SECRET = 32


def is_on() -> bool:
    """Say whether Undertold has sign-in settings. An `[auth]` table alone may be another app's."""
    return bool(_table("undertold"))


def origin() -> str:
    """Give the address that people sign in at."""
    parts = urlsplit(str(_table("auth").get("redirect_uri", "")))
    return f"{parts.scheme}://{parts.netloc}"


def check(loopback: tuple[str, ...]) -> None:
    """Refuse settings that wouldn't work, or that would let the wrong person in."""
    from streamlit.auth_util import validate_auth_credentials

    auth = _table("auth")
    if not (allowed := _allowed()) or not all(address.partition("@")[0] and "@" in address for address in allowed):
        raise InputError('Under [undertold], list whole email addresses: allow = ["name@agency.example"].')
    try:
        validate_auth_credentials("default")
    except StreamlitAuthError:
        raise InputError(
            "Sign-in needs redirect_uri, cookie_secret, client_id, client_secret and server_metadata_url under [auth]."
        ) from None
    if len(str(auth["cookie_secret"])) < _SHORTEST_SECRET:
        raise InputError(f"cookie_secret must be {_SHORTEST_SECRET} or more random characters.")
    urls = {name: urlsplit(str(auth.get(name))) for name in ("redirect_uri", "server_metadata_url")}
    for name, url in urls.items():
        if url.scheme != "https" and url.hostname not in loopback:
            raise InputError(f"{name} must start with https://, so that nobody on the network can listen in.")
    if urls["redirect_uri"].path != "/oauth2callback":
        raise InputError("redirect_uri must be the dashboard's address followed by /oauth2callback.")
    if urls["server_metadata_url"].path.lower().startswith(("/common/", "/organizations/")):
        raise InputError("server_metadata_url must name your own tenant: any other can claim your people's addresses.")


def start() -> str:
    """Give the address that sends a browser to the provider."""
    from streamlit.user_info import generate_login_redirect_url

    return generate_login_redirect_url("default")


def claims(cookies: dict[str, str]) -> Mapping[str, Any]:
    """Give what the provider said of whoever signed in with this browser; nothing if nobody did."""
    if not is_on():
        return {}
    from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME
    from streamlit.web.server.starlette.starlette_websocket import _get_signed_cookie_with_chunks

    try:
        found = json.loads(_get_signed_cookie_with_chunks(cookies, USER_COOKIE_NAME) or "{}")
    except ValueError:
        return {}
    return found if found.get("is_logged_in") and found.get("origin") == origin() else {}


def email(said: Mapping[str, Any]) -> str:
    """Give who signed in, if that was recent enough."""
    return _plain(said.get("email", "")) if time.time() - said.get("iat", 0) < HOURS * 3600 else ""


def allowed_email(said: Mapping[str, Any]) -> str:
    """Give who signed in, if they are on the list as it stands now."""
    verified = str(said.get("email_verified", True)).lower() == "true"
    return email(said) if verified and email(said) in _allowed() else ""


def _allowed() -> list[str]:
    listed = _table("undertold").get("allow")
    return list(map(_plain, listed)) if isinstance(listed, list) else []


def _plain(address: object) -> str:
    # Only ASCII is lowered: Unicode's rules would turn a Kelvin sign into someone else's k.
    return str(address).strip().encode(errors="replace").lower().decode()


def _table(name: str) -> Mapping[str, Any]:
    try:
        table = st.secrets.get(name)
    except FileNotFoundError:
        return {}
    return table if isinstance(table, Mapping) else {}
