"""Many viewers at once, on a server that this starts on this computer, with one of them timed in Chromium.

`UNDERTOLD_AUDIENCE_SECONDS` is how long each case lasts: 60 unless it is set, and at most an hour. Whether memory
stays level shows only after some minutes. `python -m benchmarks.audience published` runs one case alone.
"""

import asyncio
import os
import random
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import Error as BrowserError
from websockets.exceptions import WebSocketException

from analysis import jobs
from tests import dashboard

from . import deaths
from .clicks import CHART, click_to_painted, empty_rerun, memory_of
from .timing import Comparison, peak_note
from .viewer import PATIENCE, Answer, Viewer, viewing

PAGES = ("heatmap", "regression", "trends", "overview", "atlas")
_CLICKS_A_VISIT = 20
_LONGEST = 3600


@dataclass(frozen=True)
class Crowd:
    """Who is watching, and what they do."""

    words: str
    study: Callable[[], Path]
    viewers: int
    pause: float
    """The mean seconds from one of a viewer's clicks to the next."""
    is_public: bool = False
    building: bool = False


class Outcome(NamedTuple):
    """What is kept of an answer."""

    seconds: float
    charted: bool
    fault: str
    """Empty if the page had its chart, or said why the question has no answer."""

    @classmethod
    def of(cls, answer: Answer) -> "Outcome":
        """Judge an answer."""
        empty = "" if answer.figures or answer.notices else "The page had no chart."
        return cls(answer.seconds, bool(answer.figures), " ".join(answer.faults) or empty)


CROWDS = {
    "restricted": Crowd("50 viewers of a restricted study, a click every 5 s", deaths.restricted, 50, 5),
    "building": Crowd("The same while a build runs", deaths.restricted, 50, 5, building=True),
    "published": Crowd("300 viewers of a published study, a click every 15 s", deaths.published, 300, 15, True),
}


def cases() -> Iterator[Comparison]:
    """Time every crowd."""
    yield from map(watch, CROWDS.values())


def watch(crowd: Crowd) -> Comparison:
    """Give the 95th percentile of the Chromium viewer's clicks, beside an empty rerun with nobody else there."""
    seconds = min(float(os.environ.get("UNDERTOLD_AUDIENCE_SECONDS", "60")), _LONGEST)
    with dashboard.chromium() as browser, dashboard.serving(crowd.study()) as server:
        tab = dashboard.Visitor(browser, server, token=not crowd.is_public)
        for page in reversed(PAGES):  # Whoever starts a server has looked at it before the audience comes.
            tab.open(page)
        empty = empty_rerun(browser)
        cookie = "; ".join(f"{one['name']}={one['value']}" for one in tab.context.cookies())
        with _builds(crowd.study()) if crowd.building else nullcontext(), ThreadPoolExecutor(1) as others:
            worked, end = _cpu_seconds(server), time.monotonic() + seconds
            answering = others.submit(asyncio.run, _gather(crowd, urlsplit(server.url).port, cookie, end))
            waits, memory, unpainted = [], [], []
            for target in _own_clicks(tab, crowd, end):
                try:
                    waits.append(click_to_painted(tab, target, CHART))
                except BrowserError:
                    waits.append(PATIENCE)
                    unpainted.append("A click in Chromium was not painted.")
                memory.append(memory_of(server, "VmRSS"))
            answers = answering.result()
        tab.assert_clean()
        each, peak = (_cpu_seconds(server) - worked) / (len(answers) + len(waits)), memory_of(server)
    failed = [answer.fault for answer in answers if answer.fault] + unpainted
    sys.stderr.writelines({f"An answer failed: {fault}\n" for fault in failed})
    _, second, _, last = (part.mean() for part in np.array_split(memory, 4))
    notes = (
        f"p95 of {len(waits)} clicks in {seconds:.0f} s, median {1000 * np.median(waits):.0f} ms",
        f"the others' {len(answers):,} answers: p95 {1000 * np.quantile([one.seconds for one in answers], 0.95):.0f} ms"
        f", {np.mean([one.charted for one in answers]):.1%} with a chart, {len(failed)} errors"
        f"{', missed' * bool(failed)}, {1000 * each:.0f} ms of the server's CPU each",
        f"{peak_note(peak, 2 if crowd.is_public else None)}, "
        f"{second:.2f} in the second quarter and {last:.2f} in the last",
    )
    peer = "a lone viewer's empty rerun"
    return Comparison(crowd.words, peer, float(np.quantile(waits, 0.95)), empty, 8, True, "; ".join(notes))


async def _gather(crowd: Crowd, port: int, cookie: str, end: float) -> list[Outcome]:
    answers: list[Outcome] = []

    async def attend(chance: random.Random) -> None:
        due = time.monotonic() + chance.uniform(0, crowd.pause)
        while max(due, time.monotonic()) < end:
            await asyncio.sleep(due - time.monotonic())
            try:
                # Each visit is a new session on another page, so that sessions come and go.
                async with viewing(port, chance.choice(PAGES).replace("overview", ""), cookie=cookie) as viewer:
                    answers.append(Outcome.of(await viewer.rerun()))
                    for _ in range(chance.randrange(2 * _CLICKS_A_VISIT)):
                        # Clicks keep to the clock, so that a slow server gets no fewer of them.
                        if max(due := due + crowd.pause * chance.uniform(0.5, 1.5), time.monotonic()) >= end:
                            return
                        await asyncio.sleep(due - time.monotonic())
                        answers.append(Outcome.of(await (_look if crowd.is_public else _filter)(viewer, chance)))
            except (OSError, WebSocketException) as error:
                answers.append(Outcome(PATIENCE, False, repr(error)))
            due += crowd.pause

    await asyncio.gather(*(attend(random.Random(seed)) for seed in range(crowd.viewers - 1)))
    return answers


async def _filter(viewer: Viewer, chance: random.Random) -> Answer:
    """Filter to some sites and ages, in one of so many ways that hardly any answer is asked for twice."""
    offered = {key: viewer.levels[key] for key in ("age", "site")}
    return await viewer.filter(
        {key: chance.sample(levels, chance.randrange(len(levels) // 3, len(levels))) for key, levels in offered.items()}
    )


async def _look(viewer: Viewer, chance: random.Random) -> Answer:
    """Choose any subject or grouping, or else swap the filter for another."""
    main: list[str] = [key for key in ("_subject", "by") if key in viewer.widgets]
    if not main or chance.random() < 0.5:
        column = chance.choice(sorted(viewer.levels.keys() & {"manner", "sex", "age", "race"}))
        return await viewer.filter({column: [chance.choice(viewer.levels[column])]})
    key = chance.choice(main)
    return await viewer.choose(key, chance.choice(viewer.widgets[key].options))


def _own_clicks(tab: Any, crowd: Crowd, end: float) -> Iterator[Any]:
    """Change the heatmap's filter again and again, faster than the others do so as to have a percentile."""
    key, chance = "age" if crowd.is_public else "site", random.Random(-1)
    field, pause = tab.page.locator(f".ut-filter[data-key={key}] > button"), (end - time.monotonic()) / 200
    offered = tab.page.locator(":popover-open label input:not(:checked)")
    field.scroll_into_view_if_needed()
    while time.monotonic() < end:
        if not tab.settle().page.locator(":popover-open").count():
            field.click()
        offered.first.wait_for()
        if offered.count() < 3:
            tab.page.get_by_role("button", name="Untick all").click()
            continue
        tab.received.clear()
        tab.page.wait_for_timeout(1000 * pause)
        yield offered.nth(chance.randrange(min(offered.count(), 6)))


@contextmanager
def _builds(study: Path) -> Iterator[None]:
    """Build another study from the same records, as a page would, again and again until the block ends."""
    records, ended = next(study.glob("*.parquet")), Event()

    def keep_building(folder: Path) -> None:
        while not ended.is_set():
            job = jobs.start(folder, ["build", str(folder), "--records", str(records), "--quick"])
            while job.status().state == "running" and not ended.wait(0.2):
                pass
            if (status := job.status()).state == "failed":
                raise RuntimeError(status.message)
            job.cancel()
            shutil.rmtree(folder)

    with TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as builder:
        building = builder.submit(keep_building, Path(scratch, "study"))
        try:
            yield
        finally:
            ended.set()
        building.result()


def _cpu_seconds(server: Any) -> float:
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(watch(CROWDS[name]).row, flush=True)
