"""The command that opens the dashboard."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from ..assets import ROOT
from ..study.home import STUDY_VARIABLE
from ..study.study import open_study

Port = Annotated[int | None, Parameter(validator=validators.Number(gte=1, lte=65_535))]


def serve(study: Path | None = None, /, *, port: Port = None) -> None:
    """Open the dashboard, on this computer only.

    Args:
        study: The study's folder; without one, the demo.
        port: Where to listen. The default is 8501, or the next that is free.
    """
    environment = os.environ | {STUDY_VARIABLE: str(open_study(study).folder) if study else ""}
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(ROOT / "app.py")]
    command += ["--server.port", str(port)] if port else []
    # A process of its own, since the server imports the library under another name than a wheel's command does.
    if os.name == "posix":
        os.execve(sys.executable, command, environment)
    sys.exit(subprocess.call(command, env=environment))
