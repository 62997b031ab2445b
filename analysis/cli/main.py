"""The list of commands, and how every one of them ends."""

import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from cyclopts import App, CycloptsError, Group, Parameter

from .. import jobs
from ..errors import UndertoldError, describe_fault

BAD_INPUT = 2

# A command's module is imported only when that command runs.
_COMMANDS: dict[str, dict[str, tuple[str, ...]]] = {
    "Studies": {
        "serve": ("serve",),
        "building": ("demo", "build", "apply", "atlas", "sweep", "export_model"),
        "history": ("builds",),
        "intake": ("quality", "data_statement"),
        "access": ("access_log",),
    },
    "Narratives": {
        "narratives": ("topics", "label", "weights", "prevalence", "regress"),
        "changes": ("differences", "paperwork", "trend", "movers"),
        "concepts": ("concepts", "define"),
    },
    "Places": {"places": ("segregation", "lasso", "sensitivity", "add_places", "covid_study")},
    "Bias": {"words": ("analogy", "weat"), "pronouns": ("pronoun_probe", "resolve", "audit", "augment")},
    "Evidence": {
        "coding": ("agreement", "count", "codebook", "answers"),
        "validation": ("validate", "runs"),
        "comparison": ("compare", "replicability"),
        "speech": ("speech",),
    },
    "Share": {"publishing": ("approve", "publish"), "talk": ("talk",), "reports": ("report", "verify", "ask")},
}


def run(arguments: Sequence[str]) -> int:
    """Run one command and give its exit status."""
    try:
        status = _app()(arguments, exit_on_error=False, print_error=False, result_action="return_value")
        return status if isinstance(status, int) else 0
    except CycloptsError as error:
        error.verbose = False
        return _fail(f"{error} See --help.", BAD_INPUT)
    except UndertoldError as error:
        return _fail(str(error), BAD_INPUT)
    except KeyboardInterrupt:
        return _fail("Stopped.", 130)
    except BrokenPipeError:
        # The reader has had enough, as `head` does; Python must not complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else "it can't be read or written"
        return _fail(f"{error.filename or 'A file or the output'}: {reason}.", BAD_INPUT)
    except MemoryError:
        return _fail("This computer ran out of memory. Close other programs, or use fewer records.", 1)
    except Exception as error:
        return _fail(f"This is a fault in Undertold, not in your data: {describe_fault(error)}", 1)
    return 0


def _app() -> App:
    app = App(
        name="undertold",
        help="Findings from death narratives and county data that a health department can defend and safely show.",
        version=lambda: version("undertold"),
        default_parameter=Parameter(negative=()),
        suppress_keyboard_interrupt=False,
    )
    for title, modules in _COMMANDS.items():
        group = Group.create_ordered(title)
        for module, functions in modules.items():
            for function in functions:
                app.command(f"{__package__}.{module}:{function}", name=function.replace("_", "-"), group=group)
    return app


def _fail(message: str, status: int) -> int:
    sys.stderr.write(f"undertold: {message}\n")
    jobs.tell_page(failure=message.partition("\n")[0])
    return status
