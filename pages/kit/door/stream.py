"""The websocket of anyone who lacks some rights.

Streamlit serves every download to whoever has its address, tells each browser where the app is installed, and lets
any of them empty the caches. This watches the messages so that none of that holds for an audience.
"""

from collections import OrderedDict
from collections.abc import Iterator

from google.protobuf.message import DecodeError
from google.protobuf.message import Message as Proto
from starlette.types import Message, Receive, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from analysis.assets import ROOT

from .visitors import Visitor

MEDIA = "/media/"
_MOST_REMEMBERED = 50_000
_LONGEST_REQUEST = 1_000_000
_FOR_DEVELOPERS = ("clear_cache", "load_git_info", "set_run_on_save")
_SCRIPT = str(ROOT / "app.py").encode()
_offered: OrderedDict[tuple[str, str], None] = OrderedDict()


def was_offered(visitor: Visitor, path: str) -> bool:
    """Say whether a page has offered this file to a visitor of this kind."""
    return (visitor.kind, path) in _offered


def watched(visitor: Visitor, receive: Receive, send: Send) -> tuple[Receive, Send]:
    """Wrap a websocket's two directions."""

    async def receive_allowed() -> Message:
        while not _is_allowed(message := await receive()):
            pass
        return message

    async def send_noted(message: Message) -> None:
        data = message.get("bytes") or b""
        if MEDIA.encode() in data or _SCRIPT in data:
            sent = ForwardMsg.FromString(data)
            for path in _media(sent):
                _offered[visitor.kind, path] = None
                _offered.move_to_end((visitor.kind, path))
            while len(_offered) > _MOST_REMEMBERED:
                _offered.popitem(last=False)
            if sent.HasField("new_session"):
                sent.new_session.main_script_path = "app.py"
                message = {**message, "bytes": sent.SerializeToString()}
        await send(message)

    return receive_allowed, send_noted


def _is_allowed(message: Message) -> bool:
    data = message.get("bytes") or b""
    try:
        return len(data) <= _LONGEST_REQUEST and BackMsg.FromString(data).WhichOneof("type") not in _FOR_DEVELOPERS
    except DecodeError:
        return False


def _media(sent: Proto) -> Iterator[str]:
    # Only address fields count. A visitor can get any text of their own repeated in a label or a sentence.
    for field, value in sent.ListFields():
        if isinstance(value, str):
            if field.name in ("url", "image", "icon_image", "favicon") and value.startswith(MEDIA):
                yield value
        elif field.message_type:
            for part in [value] if isinstance(value, Proto) else value:
                if isinstance(part, Proto):
                    yield from _media(part)
