"""How the tables of shares and of odds ratios are headed and formatted. A table shows those that it has."""

from typing import Any

from streamlit.column_config import NumberColumn


def _percent(title: str, why: str | None = None) -> Any:
    return NumberColumn(title, format="percent", step=0.001, help=why)


def _ratio(title: str, why: str | None = None) -> Any:
    return NumberColumn(title, format="%.2f", help=why)


_LOW, _HIGH = "The 95% interval's lower end.", "The 95% interval's upper end."

SHARES = {
    "topic": "Topic",
    "label": "Label",
    "year": "Year",
    "group": "Group",
    "records": NumberColumn("Records", format="localized"),
    "mentions": NumberColumn("Mentions", format="localized"),
    "share": _percent("Share"),
    "low": _percent("Low", _LOW),
    "high": _percent("High", _HIGH),
    "adjusted_share": _percent("Adjusted", "The share adjusted for narrative length."),
    "stability": _ratio("Stability"),
    "status": "Status",
    "words": "Words",
}
ODDS = {
    "topic": "Topic",
    "label": "Label",
    "step": "Adjusted for",
    "term": "Column",
    "level": "Level",
    "records": NumberColumn("Records", format="localized"),
    "events": NumberColumn("Mentions", format="localized"),
    "odds_ratio": _ratio("Odds ratio", "Adjusted for the other columns in the model."),
    "low": _ratio("Low", _LOW),
    "high": _ratio("High", _HIGH),
    "p": NumberColumn("p", format="%.2g"),
    "q": NumberColumn("q", format="%.2g", help="p adjusted for the number of tests."),
    "unadjusted_odds_ratio": _ratio("Unadjusted", "The odds ratio ignoring the other columns."),
    "unadjusted_low": _ratio("Its low", _LOW),
    "unadjusted_high": _ratio("Its high", _HIGH),
    "adjusted_share": _percent("Adjusted share"),
    "points": NumberColumn(
        "Points", format="%+.1f", help="The adjusted share less the reference's, in percentage points."
    ),
    "status": "Status",
}
