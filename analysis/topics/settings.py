"""The choices that define a topic model, and the defaults that follow from a corpus's size."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from ..errors import InputError
from ..text.spelling import is_one_piece

MAX_TOPICS = 1_000
MIN_RECORDS = 50
MIN_TERMS = 20
Embedding = Literal["pmi", "word2vec"]


@dataclass(frozen=True)
class Window:
    """The terms that are read together around each term."""

    before: int
    centre: int
    """How many times the term itself counts."""
    after: int
    whole: bool = False
    """Skip windows that an end of the narrative cuts short, unless it is too short for any other."""
    least_cosine: float = 0.0
    """A window whose words have a lower mean cosine than this with every atom takes no topic."""


CENTRED = Window(before=4, centre=6, after=4, least_cosine=0.15)
PUBLISHED = Window(before=4, centre=1, after=5, whole=True)


class ModelSettings(BaseModel):
    """The `[model]` table of study.toml."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    topics: int | None = Field(default=None, ge=2, le=MAX_TOPICS)
    dimensions: int | None = Field(default=None, ge=2, le=1_000)
    embedding: Embedding = "pmi"
    seed: int = Field(default=0, ge=0, lt=2**32)
    mask: tuple[str, ...] = ()
    """Words that the model must not see."""
    abbreviations: dict[str, str] = {}
    vectors: Path | None = None
    """Word vectors made elsewhere, to use instead of learning them."""
    atoms: Path | None = None
    """Atoms made elsewhere from those same vectors."""

    @field_validator("abbreviations")
    @classmethod
    def _single_words(cls, abbreviations: dict[str, str]) -> dict[str, str]:
        trimmed = {short.strip().rstrip("."): long for short, long in abbreviations.items()}
        if not all(map(is_one_piece, trimmed)):
            raise ValueError("each abbreviation must be one word, such as gsw or y/o")
        return trimmed

    @property
    def window(self) -> Window:
        """The paper's vectors go with the paper's window."""
        return PUBLISHED if self.embedding == "word2vec" else CENTRED


def check_topics(topics: int | None, terms: int) -> None:
    """Refuse more topics than there are terms to make them of."""
    if topics and topics > terms:
        raise InputError(
            f"{topics:,} topics are more than the {terms:,} terms in this vocabulary. "
            f"Ask for fewer; {default_topics(terms)} would suit it."
        )


def default_topics(terms: int) -> int:
    """Grow with the root of the vocabulary, up to the paper's 225, keeping five terms or more to a topic."""
    return max(2, min(225, terms // 5, round(2 * terms**0.5)))


def default_dimensions(terms: int) -> int:
    """Grow with the vocabulary up to 300; more would fit the noise of a small corpus."""
    return max(2, min(300, terms // 3, round(5 * terms**0.5)))
