"""Commands that probe word vectors."""

from typing import Annotated, Literal

from cyclopts import Parameter

from ..api import words as api
from ..bias.space import Space
from .terminal import Download, Format, print_result, progress_bar

Vectors = Annotated[
    str, Parameter(help="A study, a vector file, a model's folder, or OWNER/NAME of a model on Hugging Face.")
]
AllowSlurs = Annotated[bool, Parameter(help="Let slurs and obscenities into the results.")]


def analogy(
    vectors: Vectors,
    a: str,
    b: str,
    c: str,
    /,
    *,
    method: Literal["offset", "3cosmul", "pair", "all"] = "offset",
    top: int = 10,
    allow_slurs: AllowSlurs = False,
    download: Download = False,
    format: Format = "table",
) -> None:
    """Answer "A is to B as C is to what?", without those three words and with them.

    Args:
        method: How to score the answers.
        top: How many answers to give.
    """
    print_result(api.analogy(_open(vectors, allow_slurs, download), a, b, c, method=method, top=top), format)


def weat(
    vectors: Vectors,
    /,
    *,
    x: str | None = None,
    y: str | None = None,
    a: str | None = None,
    b: str | None = None,
    test: str | None = None,
    remove: str | None = None,
    seed: int = 0,
    allow_slurs: AllowSlurs = False,
    download: Download = False,
    format: Format = "table",
) -> None:
    """Test whether the words X are nearer to A, and Y to B, than chance would have it.

    Args:
        x: The first target words, with commas between them.
        y: The second target words.
        a: The first attribute words.
        b: The second attribute words.
        test: A built-in test instead: career, math, science, illness, flowers or jobs.
        remove: An axis to remove first: gender, gender-pairs, age or wealth.
        seed: For the interval, and for p when there are too many splits to count.
    """
    api.word_test(test, x, y, a, b)  # A slip here shouldn't wait for a large file to be read.
    result = api.weat(_open(vectors, allow_slurs, download), test=test, x=x, y=y, a=a, b=b, remove=remove, seed=seed)
    print_result(result, format, brief=["statistic", "effect_size", "low", "high", "p", "exact", "splits"])


def _open(vectors: str, allow_slurs: bool, download: bool) -> Space:
    with progress_bar() as progress:
        return api.open_vectors(vectors, allow_slurs=allow_slurs, download=download, progress=progress)
