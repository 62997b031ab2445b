"""What the server does around the pages: whom it answers, what browsers may load, and the files that it serves."""

import gc
import gzip
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module
from importlib.resources import files
from mimetypes import guess_type
from pathlib import Path
from threading import Thread

from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from analysis.assets import ASSETS

from .door.middleware import Door
from .door.stream import MEDIA

_PLOTLY = Path(str(files("plotly"))) / "package_data" / "plotly.min.js"
_FIRST_NEEDED = ("pages.kit.frame", "pages.kit.choose", "analysis.views.headlines", "analysis.figures.heatmap")
_HEADERS = {
    # Whatever ends up in a page, the browser can't fetch from or send to anywhere else.
    "Content-Security-Policy": (
        "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' blob:; "
        "style-src 'self' 'unsafe-inline'; form-action 'self'; frame-ancestors 'self'; base-uri 'self'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class SafeHeaders:
    """Add our headers to every answer, refusals included."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass the request on, and add to what comes back."""

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                # A download must not linger in a proxy's cache, or on the disk of a shared computer.
                private = {"Cache-Control": "no-store"} if scope["path"].startswith(MEDIA) else {}
                MutableHeaders(scope=message).update(_HEADERS | private)
            await send(message)

        return await self.app(scope, receive, send_with_headers)


def _public_file(url: str, path: Path) -> Route:
    def answer(request: Request) -> Response:
        headers = {"Cache-Control": "max-age=86400", "Vary": "Accept-Encoding"}
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return FileResponse(path, headers=headers)
        return Response(_packed(path), headers=headers | {"Content-Encoding": "gzip"}, media_type=guess_type(path)[0])

    return Route(url, answer)


@cache
def _packed(path: Path) -> bytes:
    """Compress a file once. Streamlit would do it for each viewer, which costs as much as four of their clicks."""
    return gzip.compress(path.read_bytes(), 5)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Get ready for the first page while the browser is still starting."""
    Thread(target=_warm_up, daemon=True).start()
    yield


def _warm_up() -> None:
    # What is imported lasts. Left to the collector, it is walked again and again, now and in the middle of clicks.
    gc.disable()
    try:
        for module in _FIRST_NEEDED:
            import_module(module)
        gc.freeze()
    finally:
        gc.enable()
    _packed(_PLOTLY)


MIDDLEWARE = [Middleware(SafeHeaders), Middleware(Door)]
ROUTES = [
    # Streamlit gives the first page no address but the root.
    Route("/overview", lambda request: RedirectResponse(f"/?{request.url.query}".rstrip("?"))),
    _public_file("/assets/plotly.min.js", _PLOTLY),
    _public_file("/places/shapes.json", ASSETS / "places" / "shapes.json"),
]
