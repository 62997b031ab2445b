"""The command that opens the dashboard."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from ..assets import ROOT
from ..errors import InputError
from ..study.home import STUDY_VARIABLE, URL_VARIABLE

Port = Annotated[int | None, Parameter(validator=validators.Number(gte=1, lte=65_535))]


def serve(
    study: Path | None = None,
    /,
    *,
    port: Port = None,
    host: Annotated[str | None, Parameter(alias="--address")] = None,
    url: str | None = None,
    sign_in: Path | None = None,
) -> None:
    """Open the dashboard, and print the link that opens it.

    Args:
        study: The study's folder; without one, the demo.
        port: Where to listen. The default is 8501, or the next that is free.
        host: The address to listen on, such as 0.0.0.0 for every network. The default is this computer only.
        url: The address that people type, if it is a proxy's or another name for this computer.
        sign_in: A TOML file of sign-in settings and who is allowed. A restricted study needs one to leave this
            computer.
    """
    environment = os.environ | {STUDY_VARIABLE: ""}
    if study:
        from ..study.study import open_study  # It brings in pandas, which the demo's start needn't wait for twice.

        environment[STUDY_VARIABLE] = str(open_study(study).folder)
    environment |= {URL_VARIABLE: url} if url else {}
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(ROOT / "app.py")]
    command += ["--server.port", str(port)] if port else []
    command += [f"--server.address={host}"] if host else []
    if sign_in:
        from ..study.settings import read_toml

        if not read_toml(sign_in).get("undertold") or sign_in.suffix != ".toml":
            raise InputError(
                "The sign-in file must end in .toml and have an [undertold] table: see docs/deployment.md."
            )
        command += [f"--secrets.files={sign_in.resolve()}"]
    # A process of its own, since the server imports the library under another name than a wheel's command does.
    if os.name == "posix":
        os.execve(sys.executable, command, environment)
    sys.exit(subprocess.call(command, env=environment))
