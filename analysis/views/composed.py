"""Results that their pages reach in two steps, as one question to a study, so that they can be stored."""

from typing import Literal

from ..comparison.metrics import Metric
from ..errors import InputError, NoAnswerError
from ..released import Released
from ..study.study import Study


def agreement(study: Study, *, code: str | None = None, batch: int | None = None, by: tuple[str, ...] = ()) -> Released:
    """Give the agreement between the study's own coders."""
    from .coding import agreement, team

    return agreement.agreement(team.study_ratings(study, code=code, batch=batch), by=by)


def comparison(
    study: Study,
    *,
    runs: tuple[str, ...] = (),
    example: str | None = None,
    metric: Metric | None = None,
) -> Released:
    """Compare the study's stored runs, or the systems of a synthetic example."""
    from .comparison import across, entries, significance

    if example is not None and example not in entries.EXAMPLES:
        raise InputError(f"The examples are {', '.join(entries.EXAMPLES)}.")
    compared = entries.example(example) if example else entries.from_runs(study, keys=runs)
    if compared.data_sets is not None:
        return across.across(compared, metric=metric)
    view = significance.scores if len(compared.outputs.systems) == 1 else significance.significance
    return view(compared, metric=metric)


def speech(study: Study, *, run: str, part: Literal["markers", "content", "holdout", "model"] = "markers") -> Released:
    """Give one part of a stored analysis of speech."""
    from .speech.results import stored

    if not (found := getattr(stored(study, run_id=run), part)):
        raise NoAnswerError("This analysis is of ratings. Latent content and the model need two groups of speakers.")
    return found
