"""Reading config.json. Each feature checks its own section."""

from __future__ import annotations

import os

from dejavu._base.errors import DejavuError, reason

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def version_of(path: str) -> tuple[int, ...]:
    """Changes when the file does, so that a browser or server follows an edit. Empty if there is no file."""
    try:
        info = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return ()
    except OSError as error:
        return (error.errno or 0,)
    return info.st_size, info.st_mtime_ns, info.st_ctime_ns, info.st_ino


def read_config(path: str) -> dict[str, Any]:
    import json

    try:
        config = json.loads(_bytes_of(path))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise DejavuError(f"cannot read {path}: {reason(error)}") from error
    except UnicodeDecodeError as error:
        raise DejavuError(f"{path} is not Unicode text (at byte {error.start}): save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise DejavuError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(config, dict):
        raise DejavuError(f"{path} must hold a JSON object")
    return config


def may_set(path: str, key: str) -> bool:
    """Whether a file that `read_config` refuses could be meant to set the key."""
    try:
        return key.encode() in _bytes_of(path).replace(b"\0", b"")  # UTF-16 and UTF-32 pad ASCII with zeros.
    except OSError:
        return os.path.isfile(path)


def _bytes_of(path: str) -> bytes:
    if os.path.exists(path) and not os.path.isfile(path):  # Opening a FIFO would hang.
        raise OSError("not a regular file")
    with open(path, "rb") as file:
        return file.read()
