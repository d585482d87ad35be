"""Builds aider histories. A session has no id of its own: its project and start make one."""

import json
import time
from pathlib import Path

from dejavu._sources.database import join_locator
from stores.writing import START, write_json, write_text

HISTORY = ".aider.chat.history.md"
_MARKS = {"user": "#### ", "tool": "> "}


def write_session(home, turns, cwd=None, start=START):
    """Append a session to the history in `cwd`, a real folder, and list that folder in config.json."""
    folder, config = Path(cwd or Path(home, "app")), Path(home, ".config/dejavu/config.json")
    settings = json.loads(config.read_text("utf-8")) if config.exists() else {}
    settings.setdefault("aider", {"folders": []})["folders"].append(str(folder))
    write_json(config, settings)
    path, started = folder / HISTORY, time.localtime(start)
    text = path.read_text("utf-8") if path.exists() else ""
    text += time.strftime("\n# aider chat started at %Y-%m-%d %H:%M:%S\n\n", started)
    for role, said in turns:
        marked = "".join(f"{_MARKS[role]}{line}  \n" for line in said.split("\n")) if role in _MARKS else f"{said}\n\n"
        text += marked if role == "tool" else f"\n{marked}"
    write_text(path, text)
    return join_locator("aider", str(path), time.strftime(f"{folder.name}-%Y%m%d-%H%M%S", started))
