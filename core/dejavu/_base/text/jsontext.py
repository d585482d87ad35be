"""JSON on the start-up path. Importing the `json` package takes a sixth of a whole search, so its C parts are used."""

from __future__ import annotations

from dejavu._base.text.inert import HIGH_CONTROLS

try:
    from _json import encode_basestring
except ImportError:  # Not CPython.
    from json.encoder import encode_basestring

_ESCAPES = {code: f"\\u{code:04x}" for code in HIGH_CONTROLS}


class _Strict:
    """What the scanner takes from a decoder."""

    strict, object_hook, object_pairs_hook = True, None, None
    parse_float, parse_int, parse_constant = float, int, float


def parse(text: str) -> object:
    """Like `json.loads`, which is imported only to word an error."""
    try:
        from _json import make_scanner

        value, end = make_scanner(_Strict)(text, len(text) - len(text.lstrip(" \t\r\n")))  # type: ignore[arg-type]
        if not text[end:].strip(" \t\r\n"):
            return value
    except Exception:  # Without the package, the scanner's errors are of any kind.
        pass
    import json

    return json.loads(text)


def compact(value: object) -> str:
    return _encode(value, "", "")


def indented(value: object) -> str:
    return _encode(value, "\n", "  ")


def for_terminal(document: str) -> str:
    """The same JSON value, with the remaining controls that a terminal would act on written as escapes."""
    return document if document.replace("\n", "").isprintable() else document.translate(_ESCAPES)


def _encode(value: object, margin: str, step: str) -> str:
    if isinstance(value, str):
        return encode_basestring(value)
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (int, float)):
        return repr(value) if value - value == 0 else "null"  # JSON has no NaN or infinity.
    inner = margin + step
    if isinstance(value, dict):
        colon, opening, closing = ": " if step else ":", "{", "}"
        items = [encode_basestring(str(key)) + colon + _encode(item, inner, step) for key, item in value.items()]
    elif isinstance(value, (list, tuple)):
        opening, closing = "[", "]"
        items = [_encode(item, inner, step) for item in value]
    else:
        raise TypeError(f"{type(value).__name__} is not a JSON value")
    return opening + inner + ("," + inner).join(items) + margin + closing if items else opening + closing
