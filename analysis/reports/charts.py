"""A result's figure, and the pages that draw figures with the dashboard's own components, offline."""

import base64
import hashlib
import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from ..assets import ASSETS
from ..figures.lookup import figure_of
from ..figures.places.county_map import paint
from ..released import Released

_FOLDER = ASSETS / "report"
_FONTS = {"Source Sans": "SourceSansVF-Upright.*.woff2", "Source Serif": "SourceSerifVariable-Roman.*.woff2"}


def plotted(result: Released, **options: Any) -> go.Figure | None:
    """Draw a result as its page does. None for a plain table, or the county map, which Plotly doesn't draw."""
    return draw(result, **options) if (draw := figure_of(result)) else None


def chart(result: Released, **options: Any) -> dict[str, Any] | None:
    """Give what `draw.js` needs for a result: a Plotly `figure` or a map's `paint`."""
    about = {"title": result.title, "alt": f"{result.title}. {result.finding}".strip()}
    if "shows" in result.details and "fips" in result.table:
        return about | {"paint": paint(result)}
    figure = plotted(result, **options)
    return None if figure is None else about | {"figure": json.loads(figure.to_json(validate=False))}


def page(template: str, charts: list[dict[str, Any] | None], **values: Any) -> str:
    """Fill a template in `assets/report/`. It gets only the scripts that its charts need, and may run no others."""
    kinds = {kind for one in charts for kind in one or ()}
    scripts = {"": get_plotlyjs()} if "figure" in kinds else {}
    scripts["module"] = _module()
    digests = (base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in scripts.values())
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests)
    return render(
        template,
        security=f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; font-src data:; "
        "img-src data: blob:; connect-src blob:; base-uri 'none'; form-action 'none'",
        scripts={kind: Markup(text) for kind, text in scripts.items()},
        shapes=Markup(_read(ASSETS / "places" / "shapes.json")) if "paint" in kinds else "",
        fonts=_fonts(),
        charts=charts,
        **values,
    )


def render(template: str, **values: Any) -> str:
    """Fill a template, escaping every value that isn't `Markup`."""
    return _templates().get_template(template).render(**values)


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(_FOLDER)
    templates = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def _module() -> str:
    """Join the components, each in a scope of its own, to the script that mounts them."""
    scoped = (
        f"const {name} = (() => {{\n{_read(ASSETS / 'components' / file).replace('export default', 'return')}}})();\n"
        for name, file in (("mountChart", "chart.js"), ("mountMap", "county_map.js"))
    )
    return _read(ASSETS / "components" / "narrow.js") + "".join(scoped) + _read(_FOLDER / "draw.js")


@cache
def _fonts() -> dict[str, str]:
    """Borrow the dashboard's open fonts, for which the figures are laid out. Without them the system's serve."""
    package = find_spec("streamlit")
    media = Path(package.origin).parent / "static" / "static" / "media" if package and package.origin else _FOLDER
    return {
        family: base64.b64encode(file.read_bytes()).decode()
        for family, pattern in _FONTS.items()
        for file in media.glob(pattern)
    }


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
