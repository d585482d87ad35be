"""All of history's text passes through here on its way into a page, before it is cut or coloured."""

from __future__ import annotations

import re

from dejavu._base.credentials.masker import Masker
from dejavu._base.text.inert import inert, one_line

#: A session may come from another machine, whose home only its folder shows.
_HOME = re.compile(r"(?:/Users|(?:/var)?/home|(?:/mnt/\w|[A-Za-z]:)[\\/]Users)[\\/][^\\/]+")


class Veil:
    """Masks credentials, disarms controls, and keeps the sender's home folder, which is their name, to itself."""

    def __init__(self, masker: Masker, folder: str, home: str) -> None:
        self._masker = masker
        homes = [it.rstrip("/\\") for it in (home, *_HOME.findall(folder)[:1]) if it.rstrip("/\\")]
        self._home = re.compile("|".join(map(_pattern_of, homes)) or "(?!)")
        project = self.text(folder).rstrip("/\\")
        self._project = re.compile(rf"(?<![\w.~/-]){re.escape(project)}[\\/](?=[\w.])" if project else "(?!)")

    def text(self, text: str) -> str:
        return self._home.sub("~", inert(self._masker.text(text)))

    def line(self, text: str) -> str:
        """For a heading or a summary: one line, with paths relative to the session's folder."""
        return one_line(self._project.sub("", self.text(text)))


def _pattern_of(home: str) -> str:
    """As a path, also within JSON, and with the dashes of the folder that Claude Code names after a project."""
    names = re.split(r"[\\/]", home)
    path = r"(?:/|\\{1,2})".join(map(re.escape, names))
    # Whatever stands before a longer one, it gives the name away. `/root` alone is also the end of many other paths.
    start = r"(?<![\w.~-])" if len(names) <= 2 else ""
    return rf"{start}{path}(?![\w-]|\.\w)|(?<=[\\/]){re.sub('[^A-Za-z0-9]', '-', home)}(?=-)"
