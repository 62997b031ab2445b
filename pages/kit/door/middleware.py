"""The one check that every request passes, whatever its route."""

import sys
from urllib.parse import quote, unquote

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from analysis.errors import UndertoldError
from analysis.study.home import served_folder

from . import address, notices, sign_in, start, stream, token, visitors
from .visitors import Visitor

_HEALTH = "/_stcore/health"
_SIGNING_IN = ("/auth/login", "/auth/logout", "/oauth2callback")
_STREAMLITS_OWN = ("/_stcore/", "/component/", "/app/static/")
_FOR_PAGES = ("/_stcore/stream", "/_stcore/host-config")
"""All that a page needs of those. The rest, such as uploads, metrics and whatever is added later, is the owner's."""
_RETURN_COOKIE = "undertold-return"


class Door:
    """Let a request through only to what its sender may see."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.address: address.Address | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer the request here, or pass it on."""
        if scope["type"] == "lifespan":
            return await self._start(scope, receive, send)
        offered, request = _take_token(scope), HTTPConnection(scope)
        self.address = self.address or start.checked()  # Mounted in another app, we get no lifespan.
        visitor = Visitor(
            token.is_cookie(request.cookies.get(_cookie_name(request), "")),
            address.is_local(request),
            sign_in.claims(request.cookies),
        )
        if not self.address.answers(request):
            answer: Response | None = notices.unknown_address()
        elif offered is not None:
            secure = scope["scheme"] == "https" or (self.address.public.startswith("https:") and not visitor.is_local)
            answer = await _exchange(request, visitor, offered, secure=secure)
        else:
            answer = await _instead(request, visitor)
        if scope["type"] == "http":
            return await (answer or self.app)(scope, receive, send)
        if answer:
            return await WebSocketClose(1008)(scope, receive, send)
        return await self._connect(visitor, scope, receive, send)

    async def _start(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            self.address = start.checked()
        except UndertoldError as error:
            await receive()
            sys.stderr.write(f"undertold: {error}\n")
            return await send({"type": "lifespan.startup.failed"})
        start.announce(self.address)
        return await self.app(scope, receive, send)

    async def _connect(self, visitor: Visitor, scope: Scope, receive: Receive, send: Send) -> None:
        with visitors.connected(visitor) as key:
            # Streamlit resumes a session only for the same kind: see trustedUserHeaders in its config.toml.
            ours = {visitors.KEY_HEADER.encode(): key.encode(), visitors.KIND_HEADER.encode(): visitor.kind.encode()}
            headers = [*(header for header in scope["headers"] if header[0].lower() not in ours), *ours.items()]
            if not visitor.has_every_right:
                receive, send = stream.watched(visitor, receive, send)
            await self.app({**scope, "headers": headers}, receive, send)


def _take_token(scope: Scope) -> str | None:
    """Remove the token from the request itself, which is what the server's own access log reads."""
    parts = scope["query_string"].split(b"&")
    offered = [part.removeprefix(b"token=") for part in parts if part.startswith(b"token=")]
    scope["query_string"] = b"&".join(part for part in parts if not part.startswith(b"token="))
    return unquote(offered[-1]) if offered else None


async def _exchange(request: HTTPConnection, visitor: Visitor, offered: str, *, secure: bool) -> Response:
    """Swap a link's token for a cookie, and move to the same address without it."""
    if not token.redeem(offered) and not visitor.has_token:
        can_go_on = sign_in.is_on() or await _may_enter(visitor)
        return notices.stale_token(onward=_here(request) if can_go_on else None)
    answer = _redirect(_here(request))
    answer.set_cookie(_cookie_name(request), token.cookie(), httponly=True, samesite="lax", secure=secure)
    return answer


async def _instead(request: HTTPConnection, visitor: Visitor) -> Response | None:
    """Give the answer that replaces the app's, if any does."""
    path = _route(request)
    if path == _HEALTH or (sign_in.is_on() and path in _SIGNING_IN):
        return None
    if path == notices.SIGN_IN and sign_in.is_on():
        return _redirect(sign_in.start())
    if not await _may_enter(visitor):
        return _refusal(request, visitor)
    if visitor.email and _is_visit(request) and (wanted := request.cookies.get(_RETURN_COOKIE)):
        # Streamlit ends every sign-in at the first page.
        answer = _redirect(_on_this_server(unquote(wanted)) if path == "/" else _here(request))
        answer.delete_cookie(_RETURN_COOKIE)
        return answer
    if visitor.has_every_right:
        return None
    if path.startswith(stream.MEDIA):
        allowed = stream.was_offered(visitor, path)
    else:
        allowed = path in _FOR_PAGES or not path.startswith(_STREAMLITS_OWN)
    return None if allowed and request.scope.get("method", "GET") in ("GET", "HEAD") else notices.not_yours()


async def _may_enter(visitor: Visitor) -> bool:
    return visitor.is_cleared or await run_in_threadpool(visitor.may_open, served_folder())


def _refusal(request: HTTPConnection, visitor: Visitor) -> Response:
    if not sign_in.is_on():
        return notices.needs_token() if visitor.is_local else notices.not_from_here()
    if email := sign_in.email(visitor.claims):
        return notices.not_listed(email)
    answer = notices.needs_sign_in()
    if _is_visit(request):
        answer.set_cookie(_RETURN_COOKIE, quote(_here(request), safe=""), max_age=600, httponly=True, samesite="lax")
    return answer


def _is_visit(request: HTTPConnection) -> bool:
    return "text/html" in request.headers.get("accept", "")


def _route(request: HTTPConnection) -> str:
    """Give the path as Streamlit's routes are named, without any prefix that the app is served under."""
    path = request.scope["path"]
    for prefix in (request.scope.get("root_path", ""), "/" + st.get_option("server.baseUrlPath").strip("/")):
        if path.startswith(f"{prefix}/"):
            path = path.removeprefix(prefix)
    return path


def _cookie_name(request: HTTPConnection) -> str:
    # Browsers share cookies between ports, so two dashboards would otherwise sign each other out.
    return f"undertold-{(request.scope.get('server') or ('', ''))[1]}"


def _here(request: HTTPConnection) -> str:
    query = request.scope["query_string"].decode("latin-1")
    return _on_this_server(quote(request.scope["path"]) + f"?{query}" * bool(query))


def _on_this_server(address: str) -> str:
    # To a browser, two leading slashes name another site.
    return "/" + address.lstrip("/\\")


def _redirect(to: str) -> Response:
    return RedirectResponse(to, 303, {"Cache-Control": "no-store"})
