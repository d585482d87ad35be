"""Replaying the log in which newer releases keep a chat: its first state, and then each change to it."""

from __future__ import annotations

from typing import Any

from dejavu._base.model import Json
from dejavu._sources.content import fields_of, items_of
from dejavu._sources.decoding import Shape
from dejavu._sources.lines import LineFile
from dejavu._sources.sink import Sink

_INITIAL, _SET, _PUSH, _DELETE = range(4)


class ChatLog:
    def __init__(self, sink: Sink) -> None:
        self._session = sink.session
        self.chat: Json = {}
        #: The requests that were taken off the chat's end, each after the place that it had.
        self.removed: list[tuple[int, Json]] = []
        with LineFile(sink.session.locator) as file:
            file.feed(Shape(dict.fromkeys(("kind", "k", "v", "i"))), sink, self._take)
            sink.session.size = file.size

    def _take(self, change: Json, _line: int) -> None:
        if change.get("kind") == _INITIAL:
            self.chat = fields_of(change.get("v"))
            return
        try:
            self._apply(change, *change["k"])
        except (LookupError, TypeError, AttributeError):  # It builds on a line that was lost.
            self._session.broken += 1

    def _apply(self, change: Json, *keys: Any) -> None:
        holder: Any = self.chat
        for key in keys[:-1]:
            holder = holder[key]
        key = keys[-1]
        if change["kind"] == _SET:
            holder[key] = change.get("v")
        elif change["kind"] == _DELETE:
            holder.pop(key, None)
        elif change["kind"] == _PUSH:
            items = items_of(holder.get(key))
            kept = change.get("i", len(items))
            if keys == ("requests",):
                self.removed += [(kept, fields_of(request)) for request in items[kept:]]
            items[kept:] = items_of(change.get("v"))
            holder[key] = items
