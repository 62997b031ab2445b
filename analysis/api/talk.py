"""Listing a study's talk."""

from ..released import Released
from ..study.study import StudyLike, open_study
from ..views.talk import scene_list


def talk(study: StudyLike) -> Released:
    """List the talk's scenes, each with its finding and the speaker's notes; the suggested ones, if none is saved."""
    return scene_list(open_study(study))
