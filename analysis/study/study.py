"""An open study: one build, with the settings and workspace beside it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar

from ..disclosure.policy import Policy
from ..errors import StudyError
from ..released import Source
from ..workspace import Workspace
from .builds import Build, current_build_id, read_build
from .settings import Settings, read_settings

T = TypeVar("T")
PUBLISHED = "published"


@dataclass(frozen=True, eq=False)
class Study:
    """A study as one build has it. Its numbers don't change, whatever is built afterwards."""

    folder: Path
    settings: Settings = field(repr=False)
    build: Build = field(repr=False)
    _parts: dict[Callable[..., Any], Any] = field(default_factory=dict, repr=False)
    _loading: RLock = field(default_factory=RLock, repr=False)

    @property
    def title(self) -> str:
        """What the owner calls the study."""
        return self.settings.title or self.folder.name

    @property
    def policy(self) -> Policy:
        """The owner's disclosure rules."""
        return self.settings.policy

    @property
    def workspace(self) -> Workspace:
        """What people have typed into the study."""
        return Workspace(self.folder / "workspace.sqlite")

    @property
    def synthetic(self) -> bool:
        """Whether any part of the study is made up, which a stage declares with a `synthetic` fact."""
        return any(stage.facts.get("synthetic") for stage in self.build.stages.values())

    @property
    def published(self) -> bool:
        """Whether the study holds only fixed, audited tables, and no records."""
        return PUBLISHED in self.build.stages

    def part(self, load: Callable[["Study"], T]) -> T:
        """Load a part of the build, such as its narratives, once."""
        with self._loading:
            if load not in self._parts:
                self._parts[load] = load(self)
            return self._parts[load]

    def source(self, *, synthetic: str = "", selection: str = "") -> Source:
        """Describe a result that comes from this study."""
        return Source(self.title, synthetic, self.policy.sentence, selection)


StudyLike = Study | str | PathLike[str]


def folder_of(study: StudyLike) -> Path:
    """Give the folder of a study that may not exist yet."""
    return study.folder if isinstance(study, Study) else Path(study).expanduser().resolve()


def open_study(study: StudyLike, *, build: str | None = None) -> Study:
    """Open a study folder at its current build, or at the one named. An open study is passed through."""
    if isinstance(study, Study) and not build:
        return study
    folder = folder_of(study)
    settings, build_id = read_settings(folder), build or current_build_id(folder)
    if not build_id:
        raise StudyError(f"There is no study in {study}. Make one with `undertold build` or `undertold demo`.")
    return Study(folder, settings, read_build(folder, build_id))
