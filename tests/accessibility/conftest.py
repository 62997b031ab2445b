import os
from pathlib import Path

import pytest

STREAMLITS = {
    "presentation-role-conflict": "section[data-testid=stFileUploaderDropzone]",
}
"""The faults that only Streamlit can mend, as a rule and its element. docs/accessibility.md lists the same."""

_RUN = """async ({ allowed, exclude }) => {
    // Half-way through a fade, nothing has its own colour.
    const fades = document.getAnimations().filter(one => one.effect.getTiming().iterations !== Infinity)
    await Promise.allSettled(fades.map(one => one.finished))
    const { violations } = await axe.run({ exclude }, { resultTypes: ['violations'], elementRef: true })
    return violations.flatMap(({ id, nodes }) => nodes
        .filter(({ element }) => !(id in allowed && element.matches(allowed[id])))
        .map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)} ${failureSummary}`))
}"""


@pytest.fixture(scope="session")
def faults():
    """Run axe-core's WCAG A and AA rules and its best practices on a page, and list what isn't Streamlit's."""
    if not (path := os.environ.get("UNDERTOLD_TEST_AXE")):
        pytest.skip("run `npm install axe-core` somewhere, and set UNDERTOLD_TEST_AXE to its axe.min.js")
    source = Path(path).read_text(encoding="utf-8")

    def audit(page, *, exclude=()):
        if not page.evaluate("'axe' in window"):
            page.evaluate(source)
        return page.evaluate(_RUN, {"allowed": STREAMLITS, "exclude": list(exclude)})

    return audit
