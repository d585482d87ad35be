"""Turning stored JSON into values: leniently, and for large inputs without building what nobody reads."""

from __future__ import annotations

import json
import sys

import stringzilla as sz

from dejavu._base.disk import side_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    import msgspec

    from dejavu._base.model import Session
    from dejavu._sources.sink import Sink

#: msgspec takes as long to import as `json` takes to decode about this much.
WORTH_MSGSPEC_BYTES = 3_000_000


def loads(data: str | bytes | bytearray) -> Any:
    """Decode JSON, replacing invalid UTF-8 and lone surrogates. Raises ValueError or RecursionError."""
    text = data if isinstance(data, str) else data.decode("utf-8", "replace")
    value = json.loads(text.removeprefix("\ufeff"), strict=False)
    if "\\ud" in text or "\\uD" in text:
        mended = json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return json.loads(mended)
    return value


def parsed_if_json(value: object) -> Any:
    """Tool arguments, which some agents store as JSON inside a string."""
    if not isinstance(value, str):
        return value
    if msgspec := sys.modules.get("msgspec"):
        try:
            return msgspec.json.decode(value)
        except (ValueError, RecursionError, AttributeError):  # The last while another thread is importing it.
            pass
    try:
        return loads(value)
    except (ValueError, RecursionError):
        return value


def listed_objects(value: object, session: Session) -> list[dict[str, Any]]:
    """The objects in a column that holds a JSON list of them. Any other value counts as a broken record."""
    items = parsed_if_json(value.decode("utf-8", "replace") if isinstance(value, bytes) else value)
    objects = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
    session.broken += objects != items
    return objects


def side_value(path: str) -> object:
    """What a JSON file that is no transcript holds, such as a session's settings; None if it cannot be read."""
    try:
        return loads(side_bytes(path))
    except (ValueError, RecursionError):
        return None


def side_document(path: str) -> dict[str, Any]:
    """As `side_value`, for an object; empty if it is none."""
    value = side_value(path)
    return value if isinstance(value, dict) else {}


def settings_document(path: str) -> dict[str, Any]:
    """As `side_document`, with comments and trailing commas. The parser for those is slow, so it comes second."""
    if settings := side_document(path):
        return settings
    import json5

    try:
        value = json5.loads(side_bytes(path).decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def toml_settings(path: str) -> dict[str, Any]:
    """As `side_document`, for TOML."""
    import tomllib

    try:
        return tomllib.loads(side_bytes(path).decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return {}


class Shape:
    """The fields of a record that the index needs, so that typed decoding can skip the rest unread.

    `fields` maps a key to None for any value, or to further fields for an object or a list.
    What the user says can lie in tool output, so data that holds one of the `speech_signs` is decoded whole.
    """

    def __init__(self, fields: dict[str, Any], speech_signs: tuple[bytes, ...] = ()) -> None:
        self._fields = fields
        self._speech_signs = speech_signs
        self._decoders: dict[bool, msgspec.json.Decoder[Any]] = {}

    def decoder(self, sink: Sink, data: str | bytes | bytearray | memoryview) -> msgspec.json.Decoder[Any]:
        """Gives at least the fields of this data that the sink needs."""
        is_whole = sink.detailed
        for sign in self._speech_signs:
            is_whole = is_whole or sz.contains(data, sign)
        if is_whole not in self._decoders:
            from msgspec.json import Decoder

            self._decoders[is_whole] = Decoder() if is_whole else Decoder(_typed(self._fields))
        return self._decoders[is_whole]

    def loads(self, data: str | bytes | bytearray, sink: Sink) -> Any:
        """One record, by the fastest decoder that is already loaded."""
        if "msgspec" in sys.modules:
            try:
                return self.decoder(sink, data).decode(data)
            except ValueError:  # The lenient decoder may still make sense of it.
                pass
        return loads(data)


def has_msgspec(upcoming_bytes: int = 0) -> bool:
    """Whether to decode with msgspec: it is loaded already, or the work ahead repays loading it."""
    if upcoming_bytes >= WORTH_MSGSPEC_BYTES:
        import msgspec  # noqa: F401
    return "msgspec" in sys.modules


def _typed(fields: dict[str, Any]) -> Any:
    import typing

    types: dict[str, Any] = {}
    for key, inner in fields.items():
        if inner is None:
            types[key] = typing.Any
        else:
            record = _typed(inner)
            types[key] = record | list[record] | str | None  # type: ignore[valid-type]
    return typing.TypedDict("Record", types, total=False)  # type: ignore[operator]
