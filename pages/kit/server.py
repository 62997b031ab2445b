"""What the server does around the pages: whom it answers, what browsers may load, and the files that it serves."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.responses import FileResponse, PlainTextResponse, RedirectResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from analysis.assets import ASSETS

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_HEADERS = {
    # Whatever ends up in a page, the browser can't fetch from or send to anywhere else.
    "Content-Security-Policy": (
        "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' blob:; "
        "style-src 'self' 'unsafe-inline'; form-action 'self'; frame-ancestors 'self'; base-uri 'self'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class LocalOnly:
    """Answer only this computer's browser, on pages that we served.

    Streamlit checks the Host of websockets alone, and on seeing an unknown Origin it looks up the machine's public
    address over the internet. Refusing both here stops DNS rebinding on every route, and that look-up.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Refuse the request, or pass it on and add our headers to the answer."""
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        if _hostname(host) not in LOOPBACK or origin not in (None, f"http://{host}", f"https://{host}"):
            refusal = WebSocketClose(1008) if scope["type"] == "websocket" else PlainTextResponse("Forbidden", 403)
            return await refusal(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        return await self.app(scope, receive, send_with_headers)


def _hostname(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _public_file(url: str, path: Path) -> Route:
    return Route(url, lambda _: FileResponse(path, headers={"Cache-Control": "max-age=86400"}))


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Import what the first page needs while the browser is still starting."""
    Thread(target=import_module, args=["pages.kit.frame"], daemon=True).start()
    yield


MIDDLEWARE = [Middleware(LocalOnly)]
ROUTES = [
    # Streamlit gives the first page no address but the root.
    Route("/overview", lambda request: RedirectResponse(f"/?{request.url.query}".rstrip("?"))),
    _public_file("/assets/plotly.min.js", Path(str(files("plotly"))) / "package_data" / "plotly.min.js"),
    _public_file("/places/shapes.json", ASSETS / "places" / "shapes.json"),
]
