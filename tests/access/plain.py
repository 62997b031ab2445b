"""Talking to the server without a browser."""

import http.client
from contextlib import closing, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str


def ask(server, path, method="GET", **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", urlsplit(server.url).port, timeout=60)) as connection:
        connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        answer = connection.getresponse()
        return Answer(answer.status, answer.headers, answer.read().decode(errors="replace"))


def cookie(server):
    return ask(server, f"/?token={server.token}").headers["Set-Cookie"].partition(";")[0]


@contextmanager
def socket(server, *, resume=None, **headers):
    address, protocols = f"{server.url.replace('http', 'ws')}/_stcore/stream", ["streamlit", "none"]
    protocols += [resume] if resume else []
    with connect(address, subprotocols=protocols, additional_headers=headers, proxy=None, max_size=None) as opened:
        yield opened


def draw(opened, page="", query=""):
    """Ask for a page, and give the messages that draw it."""
    request, messages = BackMsg(), []
    request.rerun_script.page_name, request.rerun_script.query_string = page, query
    opened.send(request.SerializeToString())
    while True:
        messages.append(message := ForwardMsg.FromString(opened.recv(60)))
        if message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            return messages


def read(server, page="", query="", **headers):
    """Give all that is sent to draw a page, as text."""
    with socket(server, **headers) as opened:
        return "".join(map(str, draw(opened, page, query)))
