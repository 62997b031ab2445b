"""The owner's rules on what may be shown."""

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, Field


class Policy(BaseModel):
    """The `[policy]` table of study.toml. No widget, option or URL can change it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    min_count: int = Field(default=10, ge=1)
    """Counts from 1 to one less than this are withheld."""
    min_reliable: int = Field(default=20, ge=0)
    """Rates and odds ratios on fewer events are flagged."""
    min_word_records: int = Field(default=10, ge=1)
    """A word that fewer records use never enters the vocabulary."""

    @property
    def sentence(self) -> str:
        """The rule as exports state it."""
        return f"Counts of 1 to {self.min_count - 1} are withheld" if self.min_count > 1 else "No count is withheld"

    def is_small(self, counts: ArrayLike) -> np.ndarray:
        """Mark the counts that can't be shown."""
        values = np.asarray(counts)
        return (values > 0) & (values < self.min_count)

    def hides_share(self, events: ArrayLike, totals: ArrayLike) -> np.ndarray:
        """Mark the shares whose count, complement or denominator is too small to show."""
        rest = np.asarray(totals) - np.asarray(events)
        return self.is_small(events) | self.is_small(rest) | (np.asarray(totals) < self.min_count)

    def supports_odds(self, events: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """Mark the levels with enough events and non-events for an odds ratio."""
        return np.minimum(events, totals - events) >= self.min_count

    def count_in_words(self, count: int) -> str:
        """Write a count for a sentence."""
        return f"fewer than {self.min_count}" if self.is_small(count) else f"{count:,}"

    def part_in_words(self, part: int, whole: int) -> str:
        """Write a count for a sentence that may stand beside its total."""
        if self.is_small(whole - part) and not self.is_small(part):
            return f"all but fewer than {self.min_count}"
        return self.count_in_words(part)
