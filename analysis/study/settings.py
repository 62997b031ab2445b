"""study.toml: the owner's policy, and the choices from which one command rebuilds the study."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ..disclosure.policy import Policy
from ..errors import InputError, StudyError
from .files import write_whole

FORMAT = 1
SETTINGS = "study.toml"
M = TypeVar("M", bound=BaseModel)

_TEMPLATE = """\
format = {format}
title = ""
crisis_line = {crisis_line!r}

# Your data use agreement decides these. A new min_word_records takes effect at the next build.
[policy]
min_count = {policy.min_count}
min_reliable = {policy.min_reliable}
min_word_records = {policy.min_word_records}
"""


class Settings(BaseModel):
    """What every part of a study shares. Each part reads its own table with `section`."""

    model_config = ConfigDict(frozen=True, extra="allow")

    format: int = FORMAT
    title: str = ""
    crisis_line: str = "In the United States, call or text 988 to reach the Suicide and Crisis Lifeline."
    policy: Policy = Policy()

    def section(self, name: str) -> Any:
        """Give a table of study.toml as it was written, or None."""
        return (self.model_extra or {}).get(name)


def validated(model: type[M], values: Mapping[str, Any], *, where: str = "") -> M:
    """Check choices against their model, and name the first that is wrong."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        name = ".".join(map(str, problem["loc"]))
        reason = (
            problem["msg"].removeprefix("Value error, ").replace("Extra inputs are not permitted", "no such setting")
        )
        raise InputError(f"Check `{name}`{f' in {where}' if where else ''}: {reason[0].lower()}{reason[1:]}.") from None


def read_toml(path: Path) -> dict[str, Any]:
    """Read a TOML file, even one that Notepad saved."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path.name} is not valid TOML in UTF-8: {error}.") from None


def read_settings(folder: Path) -> Settings:
    """Read a study's settings; a study that has none yet gets the defaults."""
    if not (folder / SETTINGS).is_file():
        return Settings()
    values = read_toml(folder / SETTINGS)
    check_format(values.get("format", FORMAT))
    settings = validated(Settings, values, where=SETTINGS)
    # A rule written above `[policy]`, or under a misspelt heading, would silently leave the default in force.
    for name, value in (settings.model_extra or {}).items():
        if not isinstance(value, dict | list) or (isinstance(value, dict) and value.keys() & Policy.model_fields):
            raise InputError(f"Check `{name}` in {SETTINGS}: no such setting. Disclosure rules go under [policy].")
    return settings


def check_format(version: object) -> None:
    """Refuse a study that a later release stored."""
    if version != FORMAT:
        raise StudyError(
            f"This study is stored in format {version}, and this release of Undertold reads format {FORMAT}. "
            "Upgrade Undertold to open it; nothing has been changed."
        )


def write_settings(folder: Path, changes: Mapping[str, Any]) -> None:
    """Replace these keys or tables, keeping the rest of the file and its comments. None removes one."""
    import tomlkit

    path = folder / SETTINGS
    text = path.read_text(encoding="utf-8-sig") if path.is_file() else _TEMPLATE.format(**dict(Settings()))
    document = tomlkit.parse(text)
    for name, value in changes.items():
        plain = value.model_dump(mode="json", exclude_none=True) if isinstance(value, BaseModel) else value
        if plain is None:
            document.pop(name, None)
        elif document.unwrap().get(name) != plain:
            document[name] = plain
    write_whole(path, tomlkit.dumps(document))
