"""What is asked of a run, and what all of its views share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...disclosure.gate import release_counts, release_public
from ...disclosure.policy import Policy
from ...errors import InputError, NoAnswerError
from ...released import SHOWN, WITHHELD, Released, Source
from ...study.runs import EXTERNAL, Run

SetName = Literal["internal", "external"]


@dataclass(frozen=True, eq=False)
class Question:
    """A run, the policy to show it under, and the reader's choices. None takes the run's own value."""

    run: Run
    policy: Policy
    validation: SetName | None = None
    prevalence: float | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        check_shares(self.prevalence, self.threshold)
        if self.validation and self.validation not in self.sets:
            raise NoAnswerError(f"This run has no {self.validation} set.")

    @property
    def sets(self) -> list[str]:
        """The run's sets: internal, then external if it has one."""
        return list(self.run.facts["digests"])

    @property
    def chosen(self) -> str:
        """The set that a result about one set describes: the external one, unless another was asked for."""
        return self.validation or self.sets[-1]

    @cached_property
    def rows(self) -> pd.DataFrame:
        """That set's items."""
        return self.run.rows(self.chosen)

    @property
    def cut(self) -> float:
        """The probability from which an item is called a case."""
        return self.threshold or self.run.facts["threshold"]

    @property
    def noun(self) -> str:
        """What the items are."""
        return "people" if self.run.facts["choices"]["pool"] else "texts"

    @property
    def place(self) -> str:
        """The chosen set, as a sentence begins."""
        return "In the external set" if self.chosen == EXTERNAL else "In cross-validation"

    def release(self, table: pd.DataFrame, *rules: tuple[ArrayLike, ArrayLike, list[str]]) -> Released:
        """Pass a table through the gate. A rule (part, whole, columns) withholds columns that reveal a small count.

        That count may be the part or the rest of the whole.
        """
        facts = self.run.facts
        source = Source(facts["source"], facts["synthetic"], self.policy.sentence)
        whole_numbers, withheld = table.select_dtypes("integer").columns, np.zeros(len(table), bool)
        for part, whole, columns in rules:
            for count in (np.asarray(part), np.asarray(whole) - np.asarray(part)):
                gated = release_counts(table.assign(_count=count), source, self.policy, count="_count", derived=columns)
                withheld |= (gated.table["status"] == WITHHELD).to_numpy()
                table = gated.table.drop(columns=["_count", "status"])
        table = table.astype(dict.fromkeys(whole_numbers, "Int64"))
        return release_public(table.assign(status=np.where(withheld, WITHHELD, SHOWN)) if rules else table, source)


def check_shares(prevalence: float | None, threshold: float | None) -> None:
    """Refuse a percentage where a share belongs."""
    for name, share in (("prevalence", prevalence), ("threshold", threshold)):
        if share is not None and not 0 < share < 1:
            raise InputError(f"Give the {name} as a share between 0 and 1, such as 0.05 for 5%.")
