"""Turning stored JSON into values: leniently, and for large inputs without building what nobody reads."""

from __future__ import annotations

import json
import sys

from dejavu._errors import UnreadableError
from dejavu._sources.files import read_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    import msgspec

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
    if isinstance(value, str):
        try:
            return loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def side_document(path: str) -> dict[str, Any]:
    """The object in a JSON file that is no transcript, such as a session's settings; empty if it cannot be read."""
    try:
        value = loads(read_file(path))
    except (OSError, UnreadableError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


class Shape:
    """The fields of a record that the index needs, so that typed decoding can skip the rest unread.

    `fields` maps a key to None for any value, or to further fields for an object or a list of objects.
    """

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields
        self._decoders: dict[bool, msgspec.json.Decoder[Any]] = {}

    def decoder(self, whole: bool) -> msgspec.json.Decoder[Any]:
        if whole not in self._decoders:
            import msgspec

            self._decoders[whole] = msgspec.json.Decoder() if whole else msgspec.json.Decoder(_typed(self._fields))
        return self._decoders[whole]

    def loads(self, data: str | bytes | bytearray, whole: bool) -> Any:
        """One record, by the fastest decoder that is already loaded. With `whole`, no field is left out."""
        if has_msgspec():
            try:
                return self.decoder(whole).decode(data)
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
