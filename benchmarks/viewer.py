"""A viewer without a browser: it speaks Streamlit's websocket protocol, and keeps widgets' values as a page does."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qs, urlencode

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

PATIENCE = 60
_CHOOSERS = ("selectbox", "multiselect")


@dataclass
class Answer:
    """What came of one rerun."""

    seconds: float = 0
    figures: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    """What the page says where a question has no answer."""
    messages: int = 0
    size: int = 0


@dataclass
class Viewer:
    """One tab on one page."""

    socket: ClientConnection
    url: str
    page: str
    widgets: dict[str, Any] = field(default_factory=dict)
    """The lists that the last answer offered, by key."""
    chosen: dict[str, str | list[str] | None] = field(default_factory=dict)
    levels: dict[str, list[str]] = field(default_factory=dict)
    """Those of each filter that the last answer offered."""
    _page_hash: str = ""
    _address: dict[str, Any] = field(default_factory=dict)

    async def choose(self, key: str, value: str | list[str]) -> Answer:
        """Set the list that has this key, and wait for the page."""
        self.chosen[key] = value
        return await self.rerun()

    async def filter(self, chosen: dict[str, list[str]]) -> Answer:
        """Set these filters and no others, and wait for the page."""
        self._address = {key: value for key, value in self._address.items() if key not in self.levels} | chosen
        return await self.rerun(by_address=True)

    async def rerun(self, *, by_address: bool = False) -> Answer:
        """Ask for the page with the widgets as they stand."""
        start, request = time.perf_counter(), self._request()
        request.rerun_script.is_history_navigation = by_address
        await self.socket.send(request.SerializeToString())
        self.widgets, answer = {}, Answer()
        async with asyncio.timeout(PATIENCE):
            while True:
                message = ForwardMsg.FromString(data := await self.socket.recv(decode=False))
                answer.messages, answer.size = answer.messages + 1, answer.size + len(data)
                if message.HasField("navigation"):
                    self._page_hash = message.navigation.page_script_hash
                elif message.HasField("page_info_changed"):
                    self._address = parse_qs(message.page_info_changed.query_string)
                elif message.delta.HasField("new_element"):
                    self._read(message.delta.new_element, answer)
                elif (
                    message.HasField("script_finished") and message.script_finished != message.FINISHED_EARLY_FOR_RERUN
                ):
                    answer.seconds = time.perf_counter() - start
                    return answer

    def _request(self) -> BackMsg:
        request, address = BackMsg(), dict(self._address)
        state = request.rerun_script
        state.page_script_hash, state.page_name = self._page_hash, "" if self._page_hash else self.page
        state.context_info.url = f"{self.url}/{self.page}"
        for key, value in self.chosen.items():
            if widget := self.widgets.get(key):
                held = {"string_array_value": {"data": value}} if isinstance(value, list) else {"string_value": value}
                state.widget_states.widgets.append(WidgetState(id=widget.id, **held))
                if widget.query_param_key:
                    address[widget.query_param_key] = value or []
        state.query_string = urlencode(address, doseq=True)
        return request

    def _read(self, element: Any, answer: Answer) -> None:
        kind = element.WhichOneof("type")
        part = getattr(element, kind)
        if kind in _CHOOSERS:
            self.widgets[part.id.split("-", 2)[2]] = part
        elif kind == "bidi_component":
            data = json.loads(part.json or "{}")
            if part.component_name == "undertold_filters":
                self.levels = {key: row["levels"] for key, row in data["rows"].items()}
            answer.figures += filter(None, [data.get("figure"), data.get("paint")])
        elif kind == "alert":
            (answer.faults if part.format == Alert.ERROR else answer.notices).append(part.body)
        elif kind == "exception":
            answer.faults.append(part.message)


@asynccontextmanager
async def viewing(port: int, page: str, *, cookie: str = "") -> AsyncIterator[Viewer]:
    """Connect to a server on this computer. The first `rerun` opens the page."""
    url = f"http://127.0.0.1:{port}"
    async with connect(
        f"ws://127.0.0.1:{port}/_stcore/stream",
        additional_headers={"Origin": url} | ({"Cookie": cookie} if cookie else {}),
        subprotocols=["streamlit"],  # type: ignore[list-item]
        proxy=None,
        max_size=None,
        open_timeout=PATIENCE,
        ping_interval=None,
    ) as socket:
        yield Viewer(socket, url, page)
