"""Seeing a study's builds, and removing earlier ones."""

import pandas as pd

from ..disclosure.gate import release_public
from ..errors import InputError
from ..released import Released, Source
from ..study.history import kept_builds, remove_builds
from ..study.study import StudyLike, open_study
from .questions import Names, as_names

_KEPT = (
    "Each earlier build holds the records as they were, and lets the reports made from it be verified. "
    "Removing one can't be undone."
)
_REMOVED = (
    "A dashboard that is running may hold removed records in memory until it is stopped. "
    "The files that they were built from, and any copies in the study's uploads/, are still there."
)


def builds(study: StudyLike, *, remove: Names = (), remove_earlier: bool = False) -> Released:
    """List a study's builds, after removing those that `remove` names, or with `remove_earlier` all but the current."""
    opened, ids = open_study(study), as_names(remove)
    if ids and remove_earlier:
        raise InputError("Either name the builds to remove, or remove all the earlier ones.")
    removed = remove_builds(opened.folder, ids or None) if ids or remove_earlier else 0
    kept = kept_builds(opened.folder)
    table = pd.DataFrame(
        {
            "build": [build.id for build in kept],
            "current": [build.is_current for build in kept],
            "records": pd.array([build.records for build in kept], dtype="Int64"),
            "megabytes": [round(build.size / 1e6, 1) for build in kept],
        }
    )
    earlier = [build.size for build in kept if not build.is_current]
    finding = f"Earlier builds kept: {len(earlier):,}, in {sum(earlier) / 1e6:,.1f} MB."
    return release_public(table, Source(opened.title)).described(
        title="Builds",
        finding=f"Builds removed: {removed:,}. {finding}" if removed else finding,
        notes=(*[_REMOVED] * bool(removed), *[_KEPT] * bool(earlier)),
    )
