"""Claude Code deletes old transcripts when it starts, going by each file's time."""

from __future__ import annotations

import os

from dejavu._base.config import may_set, read_config
from dejavu._base.errors import DejavuError
from dejavu._sources.retention import Retention

_SETTING = "cleanupPeriodDays"
_DEFAULT_DAYS = 30


def retention_in(folder: str) -> Retention:
    path = os.path.join(folder, "settings.json")
    remedy = f'set "{_SETTING}": 3650 in {path}'
    try:
        days = read_config(path).get(_SETTING)
    except DejavuError:
        return Retention(0 if may_set(path, _SETTING) else _DEFAULT_DAYS, False, remedy)
    if isinstance(days, (int, float)) and not isinstance(days, bool) and days >= 0:
        return Retention(days, True, remedy)
    return Retention(_DEFAULT_DAYS, False, remedy)
