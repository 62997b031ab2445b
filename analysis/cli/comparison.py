"""Commands that compare systems."""

from pathlib import Path

from ..api import comparison as api
from ..comparison.contest import RESAMPLES
from ..comparison.metrics import Metric
from .terminal import Format, print_result, tell


def compare(
    files: list[Path],
    /,
    *,
    scores: str | None = None,
    label: str | None = None,
    positive: str | None = None,
    threshold: float | None = None,
    id: str | None = None,
    cluster: str | None = None,
    by: str | None = None,
    questions: Path | None = None,
    runs: str | None = None,
    metric: Metric | None = None,
    tests: str | None = None,
    each: bool = False,
    resamples: int = RESAMPLES,
    seed: int = 0,
    format: Format = "table",
) -> None:
    """Test whether two or more systems differ on the same items.

    Args:
        files: One file with a column a system, a file for each system, or a study with stored runs.
        scores: The columns of outputs, as A,B,...: scores, predicted classes, or each item's own result.
        label: The column of true classes. Leave it out if the outputs are each item's own result.
        positive: The class that a high score stands for. Of two, the evident one or the one scored higher.
        threshold: A score at or above this calls a case. For probabilities it is 0.5 unless given.
        id: The column that matches rows between files. Otherwise their order does.
        cluster: The column that says which items share a source, such as a person.
        by: The column of data sets. Prints a row for each, with the replicability counts.
        questions: A file of questions in RACE's format, to which the outputs are answers.
        runs: The study's stored runs to compare, as A,B,...
        metric: What to compare on. By default AUC for scores, accuracy for classes, and otherwise the mean.
        tests: Run only these beside the recommended one, as A,B,... of delong, paired_t, sign, wilcoxon, mcnemar,
            cochran_q, permutation and bootstrap.
        each: Print each system's own score and interval instead of the tests.
        resamples: How many times to permute and to bootstrap.
        seed: The seed of the resampling.
    """
    result = api.compare(
        files,
        scores=scores,
        label=label,
        positive=positive,
        threshold=threshold,
        id=id,
        cluster=cluster,
        by=by,
        questions=questions,
        runs=runs,
        metric=metric,
        tests=tests,
        each=each,
        resamples=resamples,
        seed=seed,
    )
    wide = ["metric", "first", "second", "statistic", "k_bonferroni", "k_fisher"] if by else []
    print_result(result, format, brief=result.table.columns.drop(wide))
    if "choices" in result.details:
        test, reasons = next(iter(result.details["choices"].values()))
        tell(f"Recommended: {test}. {' '.join(reasons)}")


def replicability(p: list[float], /, *, format: Format = "table") -> None:
    """Count the data sets that show an effect, from a p value for each.

    Args:
        p: One p value a data set, all for the same claim, with spaces between them.
    """
    print_result(api.replicability(p), format)
