"""Claude Code deletes old transcripts when it starts, which few users know until one is gone."""

from __future__ import annotations

import os

from dejavu._base.config import read_config
from dejavu._base.errors import DejavuError

_SETTING = "cleanupPeriodDays"
_DEFAULT_DAYS = 30
_LONG_ENOUGH_DAYS = 365


def cleanup_advice(folder: str) -> list[str]:
    path = os.path.join(folder, "settings.json")
    try:
        days = read_config(path).get(_SETTING)
    except DejavuError:
        days = None
    if not isinstance(days, (int, float)) or isinstance(days, bool):
        days = _DEFAULT_DAYS
    if days >= _LONG_ENOUGH_DAYS:
        return []
    return [
        f"Claude Code deletes transcripts that have been idle for {days:g} days. To keep them, set "
        f'"{_SETTING}": 3650 in {path}, or copy them with `dejavu archive save`.'
    ]
