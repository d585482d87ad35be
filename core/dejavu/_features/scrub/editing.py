"""Removing text from one record, at any depth, while its structure stays as it is."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

from dejavu._base.text.finder import Finder
from dejavu._base.text.jsontext import compact
from dejavu._base.text.matching import fold
from dejavu._features.scrub import fields
from dejavu._features.scrub.attachments import attachment_in
from dejavu._features.scrub.copies import DroppedTextCopies
from dejavu._features.scrub.wrappers import with_wrapper_kept
from dejavu._sessions.removal import Removal
from dejavu._sources.scrubbing import Scrubber, Slot

#: For a file whose lines must keep their length, where the placeholder is longer than what it replaces.
SHORT_PLACEHOLDER = "*"
#: A clipped field that ends in this much of a pattern is a copy of it.
_CLIPPED_CHARS = 16


class _Number(float):
    """Written back as it was read, so that `1e-7` does not grow."""

    spelling: str

    def __new__(cls, spelling: str) -> _Number:
        number = super().__new__(cls)
        number.spelling = spelling
        return number


def parse(data: bytes | str) -> Any:
    """Raises ValueError or RecursionError. Lone surrogates are kept, and `serialise` writes them back as escapes."""
    text = data if isinstance(data, str) else data.decode("utf-8", "replace")
    return json.loads(text.removeprefix("\ufeff"), parse_float=_Number, parse_constant=_Number, strict=False)


def serialise(value: object) -> bytes:
    return _as_spelled(value).encode("utf-8", "backslashreplace")


def _as_spelled(value: object) -> str:
    """Compact JSON. The standard encoder has no way to keep the spelling of a number."""
    if isinstance(value, dict):
        return "{" + ",".join([f"{compact(key)}:{_as_spelled(item)}" for key, item in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ",".join([_as_spelled(item) for item in value]) + "]"
    return value.spelling if isinstance(value, _Number) else compact(value)


class Editor:
    """Edits the records of one file."""

    def __init__(
        self, removal: Removal, copies: DroppedTextCopies | None, rules: Scrubber, keeps_length: bool = False
    ) -> None:
        self._patterns = removal.finder
        self._copies = copies
        self._rules = rules
        self.placeholder = removal.placeholder
        self._keeps_length = keeps_length
        long_texts = [text for text in removal.texts if len(text) > _CLIPPED_CHARS]
        self._clipped = [(fold(text[:_CLIPPED_CHARS]), fold(text)) for text in long_texts]
        self._suspects = Finder(removal.texts, (text[:_CLIPPED_CHARS] for text in long_texts))
        self._fixed_words = re.compile(f"({'|'.join(rules.fixed_words)})") if rules.fixed_words else None
        self.pattern_lines = 0
        #: Each string that the latest edit changed, before and after.
        self.changes: list[tuple[str, str]] = []
        self._wiped: set[tuple[int, str | int]] = set()
        self._in_settings = False

    def may_change(self, data: bytes) -> bool:
        """A quick look at stored bytes, which spares parsing nearly all of them."""
        return self._copies is not None or self._suspects.holds(data)

    def edit(self, holder: dict[str, Any], key: str, wiped: Iterable[Slot] = ()) -> bool:
        """Edit `holder[key]` in place, replacing all content in the slots. Returns whether anything changed."""
        self.changes = []
        self._wiped = {(id(container), at) for container, at in wiped}
        self._in_settings = isinstance(holder[key], dict) and self._rules.is_settings(holder[key])
        self._edit(holder, key, key, fields.RECORD, False)
        return bool(self.changes)

    def removes(self, line: str) -> bool:
        if self._patterns.is_in(line):
            self.pattern_lines += 1
            return True
        return self._copies is not None and self._copies.is_in(line)

    def _edit(self, container: Any, at: str | int, key: str, zone: int, wipes: bool) -> None:
        """`key` is that of the nearest object, so a list's items go by the list's name."""
        value = container[at]
        known = len(self.changes)
        wipes = wipes or (id(container), at) in self._wiped
        if isinstance(value, str):
            if value.strip() and not fields.is_structure(zone, key, value, container, self._in_settings and not wipes):
                container[at] = self._string(value, key, container, zone, wipes)
        elif isinstance(value, list):
            for position in range(len(value)):
                self._edit(value, position, key, zone, wipes)
        elif isinstance(value, dict):
            for name in list(value):
                if not fields.is_opaque(zone, name):
                    self._edit(value, name, name, fields.zone_below(zone, name, value[name]), wipes)
            self._rename_keys(value, zone)
            if len(self.changes) > known and zone != fields.INPUT:
                self._rules.mend(value, self._fitting(min((old for old, _ in self.changes[known:]), key=len)))
        elif zone == fields.INPUT and type(value) in (int, _Number) and self.removes(repr(value)):
            container[at] = self._note(repr(value), self._fitting(repr(value)[2:]))

    def _string(self, text: str, key: str, siblings: object, zone: int, wipes: bool) -> str:
        if attachment := attachment_in(key, text, siblings):
            if wipes:
                return self._note(text, attachment.emptied(self._fitting(text[: len(text) // 2])))
            content = attachment.text()
            edited = content and self._text(content, key)
            return attachment.holding(edited) if edited and edited != content else text
        if text.startswith("{") and self._rules.embeds_json(key, text):
            try:
                holder = {key: parse(text)}
                known = len(self.changes)
            except ValueError:
                pass
            else:
                self._edit(holder, key, key, zone, wipes)
                return _as_spelled(holder[key]) if len(self.changes) > known else text
        pieces = self._fixed_words.split(text) if self._fixed_words else [text]
        if any(map(self._patterns.is_in, pieces[1::2])):
            pieces = [text]
        for at in range(0, len(pieces), 2):
            if (piece := pieces[at]).strip():
                pieces[at] = self._note(piece, self._fitting(piece)) if wipes else self._text(piece, key)
        return "".join(pieces)

    def _text(self, text: str, key: str) -> str:
        if self._copies is not None and self._copies.has_whole(text, key in fields.CLIPPED_KEYS):
            kept = ""
        elif self._patterns.is_in(text) or (self._copies is not None and self._copies.is_in(text)):
            kept = "\n".join(line for line in text.split("\n") if not self.removes(line))
        else:
            kept = text
        if key in fields.CLIPPED_KEYS and self._ends_inside_pattern(kept):
            kept = ""
        if kept == text:
            return text
        for placeholder in (self.placeholder, SHORT_PLACEHOLDER):
            edited = with_wrapper_kept(text, kept if kept.strip() else placeholder, placeholder)
            if self._fits(edited, text):
                break
        return self._note(text, edited)

    def _ends_inside_pattern(self, text: str) -> bool:
        folded = fold(text.rstrip(".… "))
        return any(
            start in folded and whole.startswith(folded[folded.rfind(start) :]) for start, whole in self._clipped
        )

    def _rename_keys(self, node: dict[str, Any], zone: int) -> None:
        doomed = {name for name in node if not fields.is_field_name(zone, name) and self.removes(name)}
        if not doomed:
            return
        items = list(node.items())
        taken = set(node)
        node.clear()
        for name, value in items:
            if name in doomed:
                fresh = stand_in = self._fitting(name[2:])
                number = 1
                while fresh in taken and fresh != name:
                    number += 1
                    fresh = f"{stand_in}-{number}"
                taken.add(fresh)
                name = self._note(name, fresh)
            node[name] = value

    def _fitting(self, replaced: str) -> str:
        return self.placeholder if self._fits(self.placeholder, replaced) else SHORT_PLACEHOLDER

    def _fits(self, new: str, old: str) -> bool:
        return not self._keeps_length or len(serialise(new)) <= len(serialise(old))

    def _note(self, before: str, after: str) -> str:
        if after != before:
            self.changes.append((before, after))
        return after
