import json

import numpy as np
import pandas as pd
from streamlit.column_config import NumberColumn

from pages.kit.tables import described


def test_only_the_columns_asked_for_are_sent_with_gaps_and_infinities_kept_apart():
    table = pd.DataFrame(
        {
            "level_name": pd.Categorical(["a", None]),
            "count": pd.array([12, None], "Int64"),
            "high": [np.inf, np.nan],
            "unasked": ["x", "y"],
        }
    )
    columns = {"level_name": None, "absent": "Absent", "count": "Deaths", "high": NumberColumn("High", format="%.2f")}
    sent = json.loads(described(table, columns))
    assert [(one["label"], one["numeric"], one["format"], one["values"]) for one in sent] == [
        ("Level name", False, None, ["a", None]),
        ("Deaths", True, None, [12, None]),
        ("High", True, "%.2f", ["Infinity", None]),
    ]
