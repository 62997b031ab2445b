"""The plain pages that stand in for the dashboard. None says anything about the study."""

from html import escape
from string import Template

from starlette.responses import HTMLResponse

from analysis.assets import ASSETS

SIGN_IN = "/sign-in"
_FIND_THE_LINK = (
    "<p>Go to the window where Undertold was started, and open the link that it printed. It ends in "
    "<code>?token=</code> and a long code.</p>"
)
_ASK = "<p class=aside>If someone else runs this dashboard, ask them for access.</p>"


def needs_token() -> HTMLResponse:
    """Say where the link is."""
    lost = "<p>If you can't find it, stop Undertold and start it again. Nothing that was saved is lost.</p>"
    return _notice("Open this with your link", _FIND_THE_LINK + lost + _ASK)


def stale_token(*, onward: str | None) -> HTMLResponse:
    """Say that a link no longer works, with a way `onward` if there is one without it."""
    why = "<p>Undertold makes a new link each time it starts. Or part of this one was lost in copying.</p>"
    return _notice(
        "This link no longer works", why + _FIND_THE_LINK + (_button("Go on without it", onward) if onward else _ASK)
    )


def needs_sign_in() -> HTMLResponse:
    """Offer to sign in."""
    why = "<p>This study is restricted. It is open to the people on its list, and reading its records is logged.</p>"
    return _notice("Sign in to continue", why + _button("Sign in", SIGN_IN))


def not_listed(email: str) -> HTMLResponse:
    """Say that signing in was not enough."""
    who = (
        f"<p>You signed in as <b>{escape(email)}</b>. That address is not on this study's list, or your provider has "
        "not verified it. Ask whoever runs this dashboard to add you.</p>"
    )
    return _notice("You don't have access yet", who + _button("Use another account", SIGN_IN))


def not_from_here() -> HTMLResponse:
    """Say that a study can't be opened over a network as things stand."""
    why = "<p>It opens only on the computer that runs it, until its owner sets up sign-in or publishes it.</p>"
    return _notice("This study is restricted", why + _ASK)


def not_yours() -> HTMLResponse:
    """Refuse a route that isn't for everyone."""
    return _notice("This isn't available to you", "<p>If it was a download, go back and ask for it again.</p>")


def unknown_address() -> HTMLResponse:
    """Refuse another host name, or another site's page."""
    how = "<p>Use the address that it printed. To serve it under another, start it with <code>--url</code>.</p>"
    return _notice("Undertold doesn't answer at this address", how)


def _button(label: str, address: str) -> str:
    return f'<p><a class=button href="{escape(address)}">{label}</a></p>'


def _notice(title: str, body: str) -> HTMLResponse:
    page, logo = ((ASSETS / name).read_text(encoding="utf-8") for name in ("notice.html", "logo.svg"))
    return HTMLResponse(
        Template(page).substitute(title=title, body=body, logo=logo), 403, {"Cache-Control": "no-store"}
    )
