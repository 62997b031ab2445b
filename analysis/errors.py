"""The failures that a user can put right.

Each message says what to change and never quotes a record, so pages and the command line show it as it is.
"""

import os
import traceback
from tokenize import TokenError

BAD_NPY = (ValueError, EOFError, TypeError, SyntaxError, OverflowError, TokenError)
"""What NumPy raises for a damaged file, whose header it reads as Python."""


class UndertoldError(Exception):
    """Base of every failure whose message is safe to show."""


class InputError(UndertoldError):
    """A file, column or option can't be used as given."""


class StudyError(UndertoldError):
    """A study folder is missing, busy, damaged or from a newer release."""


class DamagedError(StudyError):
    """A build's file is missing or can't be read; building again mends it."""


class MissingPartError(StudyError):
    """The study lacks the part that a question needs; the message says what to supply."""


class NoAnswerError(UndertoldError):
    """The question is valid but the data can't answer it, as when a filter matches nothing."""


class DownloadError(UndertoldError):
    """A download that the user asked for did not arrive whole."""


def system_reason(error: OSError) -> str:
    """Say why the system refused, without any words that a library added. NumPy's short writes have no code."""
    return os.strerror(error.errno) if error.errno else "the disk may be full"


def describe_fault(error: BaseException) -> str:
    """Say where an unforeseen error arose, without its message, which could quote a record."""
    frames = traceback.extract_tb(error.__traceback__)
    places = "\n".join(f"  {frame.filename}:{frame.lineno} in {frame.name}" for frame in frames)
    return f"{type(error).__name__} (its message is left out, since it could quote a record) at\n{places}"
