"""The user's text editor."""

from __future__ import annotations

import os
import shlex

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.programs import find_program


def editor_command(env: Environment, path: str) -> list[str]:
    """$VISUAL or $EDITOR, which may hold flags, with the file's path. No shell sees it."""
    setting = env.get("VISUAL").strip() or env.get("EDITOR").strip()
    if not setting:
        raise DejavuError("set $EDITOR to open a note")
    try:
        name, *flags = [setting] if os.path.isfile(setting) else shlex.split(setting, posix=os.name != "nt")
    except ValueError as error:
        raise DejavuError(f"cannot read $EDITOR: {error}") from error
    name = name.strip('"')
    program = name if os.path.isabs(name) else find_program(env, name)
    if not program:
        raise DejavuError(f"the editor `{name}` is not on the PATH")
    return [program, *flags, os.path.abspath(path)]
