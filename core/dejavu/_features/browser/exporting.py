"""Exporting sessions to files whose names tell the format."""

import os
import re

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._features.export import export, format_of, save

_ID_CHARS = 13


def file_stem(session: Session) -> str:
    """Not from the title, which can hold a credential."""
    return re.sub(r"[^\w-]", "-", f"{session.source}-{session.id[:_ID_CHARS]}")


def export_to(env: Environment, session: Session, path: str, overwrite: bool) -> str:
    if not (form := format_of(path)):
        raise DejavuError(f"{path} must end in .html, .md or .json")
    return save(env, session, export(env, session, form)[1], path, overwrite)


def export_each(env: Environment, sessions: list[Session], pattern: str) -> str:
    """Each session's name takes the place of the `*`. Returns the folder."""
    folder, name = os.path.split(env.expand(pattern))
    if not format_of(name) or "*" not in name:
        raise DejavuError(f"{pattern} must end in *.html, *.md or *.json")
    os.makedirs(folder, exist_ok=True)
    for number, session in enumerate(sessions, 1):
        export_to(env, session, os.path.join(folder, name.replace("*", f"{number}-{file_stem(session)}")), False)
    return folder
