"""The `undertold` command."""

import sys

from . import _library


def main() -> None:
    """Run the command line."""
    sys.exit(_library("cli.main").run(sys.argv[1:]))


if __name__ == "__main__":
    main()
