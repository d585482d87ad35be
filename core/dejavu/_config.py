"""Reading config.json. Each feature checks its own section."""

from __future__ import annotations

from dejavu._errors import DejavuError, reason

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def read_config(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            data = file.read()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise DejavuError(f"cannot read {path}: {reason(error)}") from error

    import json

    try:
        config = json.loads(data)  # Given bytes, json detects a BOM and UTF-16 itself.
    except (ValueError, RecursionError) as error:
        raise DejavuError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(config, dict):
        raise DejavuError(f"{path} must hold a JSON object")
    return config
