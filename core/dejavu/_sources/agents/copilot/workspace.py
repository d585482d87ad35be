"""The flat YAML file in which Copilot keeps a session's name and folder."""

from __future__ import annotations

import re

from dejavu._base.disk import side_bytes
from dejavu._sources.content import text_of
from dejavu._sources.decoding import parsed_if_json

_ENTRY = re.compile(r"^(\w+):(.*(?:\n(?:[ \t].*)?$)*)", re.MULTILINE)
_BLOCK_HEADER = re.compile(r"[|>][-+\d]{0,2}")


def read_workspace(path: str) -> dict[str, str]:
    """Each top-level value, on one line; none if the file cannot be read."""
    text = side_bytes(path).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    return {key: _scalar(value) for key, value in _ENTRY.findall(text)}


def _scalar(source: str) -> str:
    first, *rest = (line.strip() for line in source.split("\n"))
    is_block = _BLOCK_HEADER.fullmatch(first)
    value = " ".join(filter(None, rest if is_block else [first, *rest]))
    if is_block:
        return value
    if value.startswith('"'):
        return text_of(parsed_if_json(value))
    if len(value) > 1 and value[0] == value[-1] == "'":
        return value[1:-1].replace("''", "'")
    return "" if value in ("null", "~") else value
