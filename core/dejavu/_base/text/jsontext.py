"""JSON as we print it: compact or indented, with text that is not ASCII left readable."""

from __future__ import annotations

from _json import encode_basestring

from dejavu._base.text.inert import HIGH_CONTROLS

_ESCAPES = {code: f"\\u{code:04x}" for code in HIGH_CONTROLS}


def compact(value: object) -> str:
    import json  # A search does without it.

    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except ValueError:  # A transcript can hold a number such as 1e999, and JSON has no infinity.
        return compact(json.loads(json.dumps(value), parse_constant=lambda _: None))


def indented(value: object, margin: str = "\n") -> str:
    """What `json.dumps` writes with an indent of 2. Importing `json`, and with it `re`, is a tenth of a search."""
    if isinstance(value, str):
        return encode_basestring(value)
    if isinstance(value, int):
        return str(value).lower()  # Also true and false.
    inner = margin + "  "
    items = []
    if isinstance(value, dict):
        for key, item in value.items():
            items.append(f"{inner}{encode_basestring(str(key))}: {indented(item, inner)}")
        return "{" + ",".join(items) + margin + "}" if items else "{}"
    if isinstance(value, (list, tuple)):
        for item in value:
            items.append(inner + indented(item, inner))
        return "[" + ",".join(items) + margin + "]" if items else "[]"
    return compact(value)


def for_terminal(document: str) -> str:
    """The same JSON value, with the remaining controls that a terminal would act on written as escapes."""
    return document if document.replace("\n", "").isprintable() else document.translate(_ESCAPES)
