"""An invented history, for trying dejavu, for the manual's examples and for the screenshots."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dejavu._base.environment import NO_AUTO_ARCHIVE, Environment
from dejavu._features.memory.corpus import wiki_folder
from dejavu._features.setup.demo.errands import ERRANDS
from dejavu._features.setup.demo.feature import FEATURE
from dejavu._features.setup.demo.long_story import LONG_STORY
from dejavu._features.setup.demo.notes import NOTES, PAGES
from dejavu._features.setup.demo.stories import STORIES
from dejavu._features.setup.demo.story import Story
from dejavu._sources.writers import WRITERS, write_claude_note
from dejavu._sources.writers.script import Script

#: What the terminal and the clipboard need. No variable that names a store, an index or a key gets into the demo.
_KEPT_VARIABLES = (
    "PATH", "PATHEXT", "SYSTEMROOT", "SHELL", "MSYSTEM", "LANG", "LC_ALL", "TERM", "COLORFGBG", "NO_COLOR", "TMUX",
    "DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "WSL_DISTRO_NAME", "SSH_CONNECTION", "SSH_TTY",
    "DEJAVU_TRACEBACK",
)  # fmt: skip
_HOUR_SECONDS = 3600


def write_demo(home: str | os.PathLike[str], now: float) -> None:
    """Fill an empty folder with the demo's home. Its newest session ends shortly before `now`, in epoch seconds."""
    home = os.fspath(home)
    for story in (*STORIES, LONG_STORY, *FEATURE, *ERRANDS):
        script = _script(home, story, now)
        Path(script.cwd, ".git").mkdir(parents=True, exist_ok=True)
        WRITERS[story.source](home, script)
    for project, name, hours_ago, text in NOTES:
        write_claude_note(home, _folder(home, project), name, text, now - hours_ago * _HOUR_SECONDS)
    pages = Path(wiki_folder(Environment({"HOME": str(home)})))
    pages.mkdir(parents=True, exist_ok=True)
    for name, text in PAGES.items():
        (pages / name).write_text(text, encoding="utf-8")


@contextmanager
def demo_environment(real: Environment) -> Iterator[Environment]:
    """An environment that sees only the demo, in a temporary home that is removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="dejavu-demo-", ignore_cleanup_errors=True) as folder:
        home = os.path.realpath(folder)
        write_demo(home, real.clock())
        kept = {name: real.variables[name] for name in _KEPT_VARIABLES if name in real.variables}
        cwd = _folder(home, STORIES[0].project)
        looks = {"ui": real.setting("ui") or {}}
        yield Environment({**kept, "HOME": home, NO_AUTO_ARCHIVE: "1"}, cwd=cwd, clock=real.clock, config=looks)


def _folder(home: str, project: str) -> str:
    return os.path.join(home, "work", project)


def _script(home: str, story: Story, now: float) -> Script:
    origin = _script(home, story.fork_of, now) if story.fork_of else None
    start = now - story.hours_ago * _HOUR_SECONDS
    return Script(story.title, _folder(home, story.project), story.branch, start, story.steps, origin)
