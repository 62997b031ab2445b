"""Starting up: refusing what is unsafe, then printing the link and opening it."""

import sys
import webbrowser
from threading import Thread

import streamlit as st

from analysis.errors import InputError
from analysis.study.home import served_folder

from . import address, sign_in, token, visitors
from .address import Address


def checked() -> Address:
    """Give the server's address, unless it shouldn't start."""
    token.token()
    if sign_in.is_on():
        sign_in.check(address.LOOPBACK)
    found = address.find()
    if found.is_exposed and not sign_in.is_on() and not visitors.is_open(served_folder()):
        raise InputError(
            "This study is restricted, so other computers may reach it only with sign-in and a list of who is allowed. "
            "Set that up with --sign-in (see docs/deployment.md), serve a published study, or stay on 127.0.0.1."
        )
    return found


def announce(found: Address) -> None:
    """Print the link, and open it unless the server is headless."""
    # A fixed token outlives this run, and a service's output is usually kept.
    link = f"{found.url}/?token={f'<{token.VARIABLE}>' if token.is_fixed() else token.token()}"
    lines = ["Undertold is ready. Keep this link to yourself: it is the key to the study.", f"URL: {link}"]
    if sign_in.is_on() or found.is_exposed:
        others = "People on the list sign in at" if sign_in.is_on() else "Others can look, and change nothing, at"
        lines.append(f"{others} {found.url_for_others}")
    sys.stdout.write("".join(f"\n  {line}\n" for line in lines) + "\n")
    sys.stdout.flush()
    if not st.get_option("server.headless") and not found.is_exposed:
        Thread(target=webbrowser.open, args=[f"{found.url}/?token={token.single_use()}"], daemon=True).start()
