"""The `undertold` command."""

import gc
import os
import sys

from . import _library


def main() -> None:
    """Run the command line."""
    # OpenBLAS's idle threads spin for 2**28 cycles, a tenth of a second, which takes a core from our own threads.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    # Imports make a million lasting objects, which the collector would otherwise go through again and again.
    gc.set_threshold(100_000)
    status = _library("cli.main").run(sys.argv[1:])
    # Nor need it take them apart at exit, which is a quarter of a second after a build.
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()
