"""Claude Code deletes old transcripts when it starts, going by each file's time."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator

from dejavu._base.config import may_set, read_config
from dejavu._base.disk import names_in, side_bytes, subfolders
from dejavu._base.errors import DejavuError
from dejavu._sources.content import fields_of, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.retention import Retention

_SETTING = "cleanupPeriodDays"
_DEFAULT_DAYS = 30
_PROJECT_SETTINGS = ("settings.json", "settings.local.json")
_HEAD_BYTES = 256 << 10


def retention_in(folder: str, name: str = "settings.json") -> Retention:
    path = os.path.join(folder, name)
    remedy = f'set "{_SETTING}": 3650 in {path}'
    try:
        days = read_config(path).get(_SETTING)
    except DejavuError:
        return Retention(0 if may_set(path, _SETTING) else _DEFAULT_DAYS, False, remedy)
    if isinstance(days, (int, float)) and not isinstance(days, bool) and days >= 0:
        return Retention(days, True, remedy)
    return Retention(_DEFAULT_DAYS, False, remedy)


def shortest_in_projects(store: str) -> float:
    """Whichever project it starts in, it cleans up all of them."""
    folders = (os.path.join(project, ".claude") for project in set(_projects(store)))
    found = (retention_in(folder, name) for folder in folders for name in _PROJECT_SETTINGS)
    return min((it.days for it in found if it.is_chosen), default=math.inf)


def _projects(store: str) -> Iterator[str]:
    for key in subfolders(store):
        folder = os.path.join(store, key)
        heads = (side_bytes(os.path.join(folder, name), _HEAD_BYTES) for name in names_in(folder, ".jsonl"))
        rows = (parsed_if_json(line.decode("utf-8", "replace")) for head in heads for line in head.split(b"\n"))
        if project := next(filter(None, (text_of(fields_of(row).get("cwd")) for row in rows)), ""):
            yield project
