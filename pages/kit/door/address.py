"""Where the server listens, the names that it answers to, and whether a request comes from this computer."""

import os
import socket
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

import click
import streamlit as st
from starlette.requests import HTTPConnection

from analysis.errors import InputError
from analysis.study.home import URL_VARIABLE

from . import sign_in

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_EVERY_INTERFACE = ("0.0.0.0", "::", "")
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")


@dataclass(frozen=True)
class Address:
    """How browsers reach the server."""

    host: str
    port: int
    secure: bool
    public: str = ""
    """The address in people's browsers, where that is a proxy's or a name for this computer."""

    @property
    def is_exposed(self) -> bool:
        """Whether other computers are meant to reach it."""
        return not _is_loopback(self.host) or (bool(self.public) and not _is_loopback(urlsplit(self.public).hostname))

    @property
    def url(self) -> str:
        """The address to give the token's holder."""
        host = "127.0.0.1" if self.host in _EVERY_INTERFACE else f"[{self.host}]" if ":" in self.host else self.host
        return self.public or f"http{'s' * self.secure}://{host}:{self.port}"

    @property
    def url_for_others(self) -> str:
        """The address to give an audience."""
        everywhere = self.host in _EVERY_INTERFACE and not self.public
        return self.url.replace("127.0.0.1", socket.gethostname()) if everywhere else self.url

    def answers(self, request: HTTPConnection) -> bool:
        """Say whether a request names this server, and comes from no other site's page.

        Streamlit checks the Host of websockets alone, and on seeing an unknown Origin it looks up the machine's public
        address over the internet. Refusing both first stops DNS rebinding on every route, and that look-up.
        """
        host, name = request.headers.get("host", ""), _hostname(request)
        known = name in (*LOOPBACK, self.host.lower()) or (bool(self.public) and name == urlsplit(self.public).hostname)
        if not known and name and self.host in _EVERY_INTERFACE:
            # Rebinding needs a name that the attacker controls, which a number is not.
            known = _number(name) is not None or name == socket.gethostname().lower()
        return known and request.headers.get("origin") in (None, f"http://{host}", f"https://{host}")


def find() -> Address:
    """Work out the address from however the server was launched."""
    command = click.get_current_context(silent=True)
    options = command.params if command else {}
    if "host" in options:  # Uvicorn's own command, which ignores Streamlit's settings.
        host, port, certificate = options["host"], options.get("port", 0), options.get("ssl_certfile")
    else:
        host, port, certificate = (st.get_option(f"server.{name}") for name in ("address", "port", "sslCertFile"))
    public = os.environ.get(URL_VARIABLE, "").rstrip("/") or (sign_in.origin() if sign_in.is_on() else "")
    try:
        parts = urlsplit(public)
        usable = parts.scheme in ("http", "https") and parts.hostname and public.endswith(f"//{parts.netloc}")
    except ValueError:
        usable = False
    if public and not usable:
        raise InputError("Give the dashboard's address with no path, such as https://undertold.agency.example.")
    if sign_in.is_on() and public != sign_in.origin():
        raise InputError("The dashboard's address and the start of redirect_uri must be the same.")
    return Address(host or "", port, bool(certificate), public)


def is_local(request: HTTPConnection) -> bool:
    """Say whether a request was made on this computer, and not passed on by a proxy that runs here."""
    ends = [request.scope.get(end) for end in ("client", "server")]
    direct = not any(header in request.headers for header in _PROXY_HEADERS)
    return direct and _is_loopback(_hostname(request)) and all(end and _is_loopback(end[0]) for end in ends)


def _hostname(request: HTTPConnection) -> str | None:
    try:
        return urlsplit(f"//{request.headers.get('host', '')}").hostname
    except ValueError:
        return None


def _number(name: str) -> IPv4Address | IPv6Address | None:
    try:
        number = ip_address(name)
    except ValueError:
        return None
    return getattr(number, "ipv4_mapped", None) or number


def _is_loopback(name: str | None) -> bool:
    number = _number(name or "")
    return name == "localhost" or (number is not None and number.is_loopback)
