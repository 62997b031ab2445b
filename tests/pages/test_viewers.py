"""Many viewers, and many clicks, at once."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.viewer import viewing

pytestmark = pytest.mark.browser


def test_viewers_at_once_each_get_their_own_page_and_filter(demo_server):
    async def look(page, place):
        async with viewing(urlsplit(demo_server.url).port, page) as viewer:
            await viewer.rerun()
            age = viewer.levels["age"][place]
            return page, age, await viewer.filter({"age": [age]})

    async def together():
        return await asyncio.gather(*(look(page, place) for page in ("heatmap", "regression") for place in range(1, 6)))

    # Playwright's own event loop may be running in this thread.
    with ThreadPoolExecutor(1) as apart:
        seen = apart.submit(asyncio.run, together()).result()
    for page, age, answer in seen:
        figure = json.loads(answer.figures[0])
        assert answer.faults == []
        assert figure["layout"]["title"]["text"].endswith(f"Age: {age}")
        assert any(trace["type"] == "heatmap" for trace in figure["data"]) == (page == "heatmap")


def test_a_burst_of_clicks_keeps_the_connection(demo_server, visit):
    tab, sockets = visit(demo_server, "heatmap"), []
    tab.page.on("websocket", sockets.append)
    tab.page.evaluate(
        """async () => {
            const buttons = document.querySelectorAll('.st-key-measure button[role=radio]')
            for (let click = 0; click < 23; click++) {
                buttons[click % 3].click()
                await new Promise(done => setTimeout(done, 10 * (click % 7)))
            }
        }"""
    )
    expect(tab.settle().page.locator(".ut-chart")).to_contain_text("Share of narratives")
    assert sockets == []
    tab.assert_clean()
