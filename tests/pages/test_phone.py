"""Charts at a phone's width."""

import pytest

pytestmark = pytest.mark.browser

MARKS = """plot => {
    const edges = [...plot.querySelectorAll('.point, .js-line, .hm image, .ytick text, .y2tick text, .annotation text')]
        .map(mark => mark.getBoundingClientRect()).filter(box => box.width)
    return {
        traces: plot.data.length, width: plot._fullLayout._size.w,
        left: Math.min(...edges.map(box => box.left)), right: Math.max(...edges.map(box => box.right)),
    }
}"""


def test_rows_panels_and_scatters_keep_their_marks_and_names_in_view(visit, demo_server):
    tab = visit(demo_server, wait=False)
    for path in ("regression", "heatmap", "word-probes?probe=Removing+bias", "regression?question=Every+topic"):
        tab.page.set_viewport_size({"width": 1280, "height": 720})
        plot = tab.open(path).page.locator(".ut-plot").first
        wide = plot.evaluate(MARKS)
        tab.page.set_viewport_size({"width": 390, "height": 720})
        tab.page.wait_for_function("() => document.querySelector('.ut-plot')._fullLayout.width < 390")
        narrow = tab.settle().page.locator(".ut-plot").first.evaluate(MARKS)
        assert 0 <= narrow["left"] < narrow["right"] <= 390, path
        assert narrow["width"] > 250, path
        assert narrow["traces"] == wide["traces"] - (path == "heatmap"), "Only the rows' dendrogram is left out."
    tab.assert_clean()
