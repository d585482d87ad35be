"""Gemini CLI deletes old sessions when it starts, going by the `lastUpdated` that it wrote into each."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterator

from dejavu._base.config import may_set
from dejavu._base.disk import read_file, side_bytes, subfolders
from dejavu._base.model import Json
from dejavu._base.text.comments import without_comments
from dejavu._base.times import from_stored, to_epoch
from dejavu._sources.base import MALFORMED
from dejavu._sources.retention import Retention

_SETTING = "sessionRetention"
_DEFAULT_DAYS = 30
_UNIT_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}


def retention_in(folder: str) -> Retention:
    path = os.path.join(folder, "settings.json")
    remedy = f'set "general": {{"{_SETTING}": {{"enabled": false}}}} in {path}'
    try:
        rule = json.loads(without_comments(side_bytes(path).decode("utf-8-sig")))["general"][_SETTING]
        if rule.get("enabled") is False:
            return Retention(math.inf, True, remedy)
        if rule.get("maxCount"):
            return Retention(0, True, remedy)
        if age := rule.get("maxAge"):
            return Retention(int(age[:-1]) * _UNIT_DAYS[age[-1]], True, remedy)
    except MALFORMED:
        if may_set(path, _SETTING):
            return Retention(0, False, remedy)
    return Retention(_DEFAULT_DAYS, False, remedy)


def shortest_in_projects(store: str) -> float:
    roots = (side_bytes(os.path.join(store, slug, ".project_root")).strip() for slug in subfolders(store))
    found = (retention_in(os.path.join(root.decode("utf-8", "replace"), ".gemini")) for root in roots if root)
    return min((it.days for it in found if it.is_chosen), default=math.inf)


def last_updated(path: str) -> float | None:
    """In epoch seconds. For a session that does not say, the time of its last message."""
    said = None
    for record in _newest_first(path):
        changes = record.get("$set")
        if moment := to_epoch(from_stored((changes if isinstance(changes, dict) else record).get("lastUpdated"))):
            return moment
        said = said or to_epoch(from_stored(record.get("timestamp")))
    return said


def _newest_first(path: str) -> Iterator[Json]:
    data = read_file(path)
    for text in [data] if path.endswith(".json") else reversed(data.split(b"\n")):
        try:
            record = json.loads(text)
        except MALFORMED:
            continue
        if isinstance(record, dict):
            yield record
