"""What the browser remembers from one run to the next. The user's config.json is never written."""

from __future__ import annotations

import os

import msgspec

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.files import write_private

FILE_NAME = "browser.json"
VERSION = 1


class Preferences(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel"):
    version: int
    theme: str = ""
    #: The list's part of the width that it shares with the reader; 0 if the divider was never moved.
    list_percent: int = 0


class _Versioned(msgspec.Struct):
    version: int = 0


def _path(env: Environment) -> str:
    return os.path.join(env.state_folder, FILE_NAME)


def read_preferences(env: Environment) -> Preferences:
    """Of a newer format only the version is read. A missing or damaged file gives the defaults."""
    try:
        with open(_path(env), "rb") as file:
            data = file.read()
        version = msgspec.json.decode(data, type=_Versioned).version
        return msgspec.json.decode(data, type=Preferences) if version == VERSION else Preferences(version)
    except (OSError, ValueError, msgspec.DecodeError):
        return Preferences(VERSION)


def remember(env: Environment, **changes: str | int) -> None:
    """The file is read again first, since another browser may be open."""
    known = read_preferences(env)
    if known.version > VERSION:
        raise DejavuError(f"this is not remembered: {_path(env)} was written by a newer dejavu")
    try:
        write_private(_path(env), msgspec.json.encode(msgspec.structs.replace(known, version=VERSION, **changes)))
    except OSError as error:
        raise DejavuError(f"this is not remembered: {reason(error)}") from error
