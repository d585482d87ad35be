"""Builds Kilo's database, which has the tables of OpenCode 1."""

from pathlib import Path

from dejavu._sources import SOURCES
from stores import opencode


def database_path(home):
    return Path(home, ".local/share/kilo/kilo.db")


def write_session(home, id, turns, path=None, **facts):
    path = path or database_path(home)
    opencode.write_session(home, id, turns, path=path, **facts)
    return SOURCES["kilo"].locator(str(path), id)
