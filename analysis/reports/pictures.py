"""Pictures of figures for slides, taken by the Chrome or Edge that is on this computer.

The browser opens one local file, in a profile that is thrown away, with every host name made unresolvable.
"""

import io
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image, ImageChops

from ..errors import UndertoldError
from . import charts

BROWSER = "UNDERTOLD_BROWSER"
DENSITY = 2
TALLEST = 4_000
"""In CSS pixels. A screenshot can have little more than 16,000 of its own."""

_COMMANDS = ("google-chrome", "google-chrome-stable", "microsoft-edge", "chromium", "chromium-browser")
_ON_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
_ON_MAC = ("Google Chrome", "Microsoft Edge", "Chromium")
_OPTIONS = (
    "--headless",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-breakpad",
    "--no-first-run",
    "--no-default-browser-check",
    "--use-mock-keychain",
    "--password-store=basic",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
    "--force-color-profile=srgb",
    f"--force-device-scale-factor={DENSITY}",
    "--virtual-time-budget=20000",
)
_PATIENCE = 180
_STRIP, _DONE = 8, (0, 255, 0)
"""`pictures.html` opens with a strip, which turns this colour once every figure is drawn."""
_WINDOW_FRAME = 200


class NoPicturesError(UndertoldError):
    """There is no browser, or it drew nothing."""


@dataclass(frozen=True)
class Frame:
    """A chart, and the room for it in CSS pixels."""

    chart: dict[str, Any]
    width: int
    height: int


def find_browser() -> str | None:
    """Give the program that `UNDERTOLD_BROWSER` names, or else an installed Chrome, Edge or Chromium."""
    if named := os.environ.get(BROWSER):
        return shutil.which(named)
    homes = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    places = [str(Path(home, program)) for home in homes for program in _ON_WINDOWS]
    places += [f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _ON_MAC]
    return next(filter(None, map(shutil.which, [*_COMMANDS, *places])), None)


def take(frames: Sequence[Frame]) -> list[Image.Image]:
    """Draw each frame, `DENSITY` pixels to a CSS pixel, without the blank below it."""
    if frames and not find_browser():
        raise NoPicturesError(f"No Chrome or Edge was found. Install one, or set {BROWSER} to its program.")
    sheets: list[list[Frame]] = []
    for frame in frames:
        if not sheets or sum(one.height for one in sheets[-1]) + frame.height > 2 * TALLEST - _WINDOW_FRAME:
            sheets.append([])
        sheets[-1].append(frame)
    return [picture for sheet in sheets for picture in _cut(_screenshot(sheet), sheet)]


def _screenshot(frames: Sequence[Frame]) -> Image.Image:
    width, height = max(frame.width for frame in frames), _STRIP + sum(frame.height for frame in frames)
    html = charts.page("pictures.html", [frame.chart for frame in frames], frames=frames, strip=_STRIP)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        page, shot = Path(folder, "figures.html"), Path(folder, "figures.png")
        page.write_bytes(html.encode())
        # Chrome refuses to start as root, as in a container, unless it is told that it has no sandbox.
        as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
        size = f"--window-size={width + 40},{height + _WINDOW_FRAME}"
        files = [f"--user-data-dir={Path(folder, 'profile')}", f"--screenshot={shot}", page.as_uri()]
        quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        try:
            subprocess.run([str(find_browser()), *_OPTIONS, *as_root, size, *files], timeout=_PATIENCE, **quiet)
            sheet = Image.open(io.BytesIO(shot.read_bytes())).convert("RGB")
        except (OSError, subprocess.TimeoutExpired):
            sheet = None
    if sheet is None or sheet.getpixel((2, 2)) != _DONE or sheet.height < DENSITY * height:
        raise NoPicturesError(f"The browser did not draw the figures. Set {BROWSER} to another Chrome or Edge.")
    return sheet


def _cut(sheet: Image.Image, frames: Sequence[Frame]) -> list[Image.Image]:
    pictures = []
    for frame, top in zip(frames, accumulate((frame.height for frame in frames), initial=_STRIP), strict=False):
        whole = sheet.crop((0, DENSITY * top, DENSITY * frame.width, DENSITY * (top + frame.height)))
        paper = Image.new("RGB", whole.size, whole.getpixel((whole.width - 1, whole.height - 1)))
        inked = ImageChops.difference(whole, paper).getbbox()
        pictures.append(whole.crop((0, 0, whole.width, min(inked[3] + 8, whole.height))) if inked else whole)
    return pictures
