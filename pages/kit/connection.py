"""What a browser does when it loses the server."""

from . import components

_watcher = components.declare("connection")


def watch() -> None:
    """Have this browser say when the server is gone, and run the page again when it is back."""
    _watcher(key="connection", on_back_change=lambda: None)
