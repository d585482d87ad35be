"""Telling a reader's own failure from damage to a file."""

from __future__ import annotations

import json
import os

from dejavu._base.errors import reason

#: How the report of a reader's failure starts.
READER_FAULT = "a fault in dejavu kept it from reading a well-formed record"


def is_bad_json(error: Exception) -> bool:
    """JSON that is nested beyond what Python can decode counts as bad."""
    is_from_msgspec = type(error).__module__.startswith("msgspec")
    return is_from_msgspec or isinstance(error, (json.JSONDecodeError, UnicodeDecodeError, RecursionError))


def describe(error: Exception) -> str:
    return reason(error) if is_bad_json(error) else reader_fault(error)


def reader_fault(error: Exception) -> str:
    """Names the place in our code. The error's own message is left out, since it can quote the history."""
    place = ""
    step = error.__traceback__
    while step:
        folder, name = os.path.split(step.tb_frame.f_code.co_filename)
        place = f" in {os.path.basename(folder)}/{name}:{step.tb_lineno}"
        step = step.tb_next
    return f"{READER_FAULT} ({type(error).__name__}{place})"
