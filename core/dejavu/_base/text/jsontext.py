"""JSON as we print it: compact or indented, with text that is not ASCII left readable."""

from __future__ import annotations

from dejavu._base.text.inert import HIGH_CONTROLS

_ESCAPES = {code: f"\\u{code:04x}" for code in HIGH_CONTROLS}


def compact(value: object) -> str:
    return _encode(value, None, (",", ":"))


def indented(value: object) -> str:
    return _encode(value, 2, (",", ": "))


def for_terminal(document: str) -> str:
    """The same JSON value, with the remaining controls that a terminal would act on written as escapes."""
    return document if document.replace("\n", "").isprintable() else document.translate(_ESCAPES)


def _encode(value: object, indent: int | None, separators: tuple[str, str]) -> str:
    import json  # A search that prints text does without it.

    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent, separators=separators)
    except ValueError:  # A transcript can hold a number such as 1e999, and JSON has no infinity.
        return _encode(json.loads(json.dumps(value), parse_constant=lambda _: None), indent, separators)
