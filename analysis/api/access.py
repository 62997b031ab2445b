"""Who has read or exported records."""

from ..released import Released
from ..study.study import StudyLike, open_study
from ..views import access_log as views


def access_log(study: StudyLike) -> Released:
    """List who opened passages, read narratives or exported records, newest first. Times are in UTC."""
    return views.access_log(open_study(study))
