"""The one detector of credentials: `secrets`, exports and text that leaves the machine all use it.

It works on UTF-8, as the index holds text. Each rule looks for a literal first and runs its pattern only there.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import stringzilla

from dejavu._base.credentials.plausible import is_password, is_random, is_token_body
from dejavu._base.credentials.shapes import SHAPES
from dejavu._base.text.matching import lower_ascii

PRIVATE_KEY = "private-key"
URL_PASSWORD = "url-password"
ASSIGNMENT = "assignment"
AUTHORIZATION = "authorization-header"

Span = tuple[int, int, str]
"""Start and end in bytes, and the kind."""

# In a command or in JSON, a line break is often written as a backslash and a letter.
_TOKEN_START = rb"(?:(?<![A-Za-z0-9_])|(?<=\\[nrt])|(?<=%3D)|(?<=%20)|(?<=\dm)|(?<=\[m))"
_KEY_HEADER = re.compile(rb"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
_KEY_FOOTER = re.compile(rb"-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
# Each byte before a line can be read in one way only, or a header with no key takes exponential time.
_KEY_LINE = re.compile(rb"(?:\\++[nr]?+|[^\0\\]){0,160}?(?<!\\)([A-Za-z0-9+/]{40,}={0,2})")
_NEXT_KEY_LINE = re.compile(rb"(?:\\++[nr]?+|[^A-Za-z\0\\]){1,24}?(?<!\\)[A-Za-z0-9+/]{40,}={0,2}")
_KEY_TAIL_BYTES = 120  # A short last line and a checksum can lie between the full lines and the footer.
_URL_PASSWORD = re.compile(rb"://[^\s:/@\"'\\\0]{0,100}:([^\s/\"'`\\\0]{4,200})@[A-Za-z0-9\[]")
#: A password such as `payments` or `my-shop` is often the project's name too, and stands in lines that are no secret.
_PLAIN_NAME = re.compile(r"[A-Z]?[a-z]{1,15}(?:[_.-][a-z]{1,15}){0,2}")
_NAME_WORDS = (b"key", b"secret", b"token", b"passw", b"pwd", b"credential")
_ASSIGNED = re.compile(
    rb"([\w-]{0,30}+)\\*[\"']?\]? {0,8}(?::=|=>|[:=])[ \t]{0,8}(\\*[\"'`])?([\w+/.~!@#%^*-]{12,400}+={0,2})(?![(\[\w])"
)
_BARE_VALUE = re.compile(rb"[\w+/.~!@#%^*-]{12,}")
_NAME_START = re.compile(rb"[\w-]{0,30}$")
_SECRET_NAME = re.compile(
    rb"(?:(?:api|access|secret|private|auth|signing|encryption|master|account|license|app|client|service)[_-]?key"
    rb"|secret|token|password|passwd|[_-]pwd|credentials?)(?:[_-]?(?:base|value|prod|live|dev|\d))?$"
)
_PUBLIC_NAME = re.compile(rb"page|next|continuation|cursor|sync|public|publishable|csrf|xsrf|cancel|idempotency")
_AUTHORIZATION = re.compile(rb"(?:bearer|basic) ([\w+/.~-]{16,2000}+={0,2})")


class Secret(NamedTuple):
    """A credential in a text. `start` and `end` count characters."""

    kind: str
    value: str
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """The credentials in `text`, in order and without overlap."""
    data = text.encode("utf-8", "surrogatepass")
    secrets = []
    characters = position = 0
    for start, end, kind in find_spans(data):
        characters += len(data[position:start].decode("utf-8", "surrogatepass"))
        value = data[start:end].decode("utf-8", "surrogatepass")
        secrets.append(Secret(kind, value, characters, characters + len(value)))
        characters += len(value)
        position = end
    return secrets


def mask_secrets(text: str) -> str:
    """`text` with each credential replaced by `[redacted <kind>]`."""
    pieces = []
    position = 0
    for secret in find_secrets(text):
        pieces += [text[position : secret.start], f"[redacted {secret.kind}]"]
        position = secret.end
    return "".join(pieces) + text[position:]


def may_give_away(bare: str, texts: Iterable[str]) -> Iterable[str]:
    """Those texts that could show a word of `bare` to be a credential, which spares scanning the others.

    Only a URL's password need not look random.
    """
    if any(map(is_random, _BARE_VALUE.findall(bare.encode("utf-8", "surrogatepass")))):
        return texts
    return (text for text in texts if "@" in text and "://" in text)


def fingerprint(value: str) -> str:
    """A name for a credential that is safe to type and stays the same between releases."""
    return hashlib.sha256(value.encode("utf-8", "surrogatepass")).hexdigest()[:12]


def fingerprint_of(kind: str, value: str) -> str:
    """A private key has the same one however its lines are broken or escaped."""
    return fingerprint("".join(parts_to_remove(kind, value)) if kind == PRIVATE_KEY else value)


def preview(kind: str, value: str) -> str:
    """Enough of a credential to recognise it, and too little to use it."""
    if kind == PRIVATE_KEY:
        return value[: value.index("-----", 5) + 5] + "…"
    if kind == URL_PASSWORD or len(value) < 20:
        return value[0] + "…"
    return f"{value[: 4 if kind in (ASSIGNMENT, AUTHORIZATION) else min(8, len(value) // 5)]}…{value[-3:]}"


def parts_to_remove(kind: str, value: str) -> list[str]:
    """The patterns that scrub a credential. Each lies within one line, and is too long to match by chance."""
    if kind == PRIVATE_KEY:
        body = _KEY_FOOTER.sub(b"", _KEY_HEADER.sub(b"", value.encode("utf-8", "surrogatepass")))
        return [run.decode() for run in re.findall(rb"[A-Za-z0-9+/=]{12,}", re.sub(rb"(?<!\\)\\++[nr]", b" ", body))]
    is_common = kind == URL_PASSWORD and (len(value) < 8 or _PLAIN_NAME.fullmatch(value))
    return [f":{value}@" if is_common else value]


def find_spans(data: bytes) -> list[Span]:
    """Where the credentials lie in UTF-8 text. Of two that overlap, the more exact rule names the kind."""
    lowered = lower_ascii(data)
    exact = _without_overlap([*_private_keys(data), *_tokens(data)])
    loose = [*_url_passwords(data), *_assignments(data, lowered), *_authorizations(data, lowered)]
    if not loose:
        return exact
    starts = {start for start, _, _ in exact}
    return _without_overlap(exact + [span for span in loose if span[0] not in starts])


def _without_overlap(spans: list[Span]) -> list[Span]:
    kept: list[Span] = []
    for start, end, kind in sorted(spans):
        if not kept or start >= kept[-1][1]:
            kept.append((start, end, kind))
        elif end > kept[-1][1]:
            kept[-1] = (kept[-1][0], end, kept[-1][2])
    return kept


def _positions(data: bytes, anchor: bytes) -> Iterator[int]:
    position = stringzilla.find(data, anchor)
    while position >= 0:
        yield position
        position = stringzilla.find(data, anchor, position + len(anchor))


@cache
def _shapes_by_anchor() -> dict[bytes, list[tuple[str, re.Pattern[bytes]]]]:
    table: dict[bytes, list[tuple[str, re.Pattern[bytes]]]] = {}
    for shape in SHAPES:
        rest = f"{shape.opening}({shape.body})(?![A-Za-z0-9])".encode()
        table.setdefault(shape.anchor, []).append(
            (shape.kind, re.compile(_TOKEN_START + re.escape(shape.anchor) + rest))
        )
    return table


def _tokens(data: bytes) -> Iterator[Span]:
    for anchor, shapes in _shapes_by_anchor().items():
        end = 0
        for position in _positions(data, anchor):
            for kind, pattern in shapes if position >= end else ():  # Or a long run of openings takes for ever.
                if match := pattern.match(data, position):
                    end = match.end()
                    if is_token_body(match[1]):
                        yield position, match.end(), kind
                    break


def _private_keys(data: bytes) -> Iterator[Span]:
    """From the header to the footer, or to the last whole line of a key that was cut short."""
    for position in _positions(data, b"-----BEGIN "):
        header = _KEY_HEADER.match(data, position)
        line = header and _KEY_LINE.match(data, header.end())
        if not line or b"-----" in line[0] or len(set(line[1])) < 10:
            continue
        end = line.end()
        while line := _NEXT_KEY_LINE.match(data, end):
            end = line.end()
        footer = _KEY_FOOTER.search(data, end, end + _KEY_TAIL_BYTES)
        yield position, footer.end() if footer else end, PRIVATE_KEY


def _url_passwords(data: bytes) -> Iterator[Span]:
    for position in _positions(data, b"://"):
        match = _URL_PASSWORD.match(data, position)
        if match and is_password(match[1]) and not match[0].startswith(b"://%s:" % match[1]):
            yield *match.span(1), URL_PASSWORD


def _assignments(data: bytes, lowered: bytes) -> Iterator[Span]:
    for word in _NAME_WORDS:
        for position in _positions(lowered, word):
            match = _ASSIGNED.match(data, position)
            if not match:
                continue
            opening = _NAME_START.search(lowered, max(0, position - 30), position)
            name = lowered[opening.start() if opening else position : match.end(1)]
            value = match[3].rstrip(b".")
            long_enough = len(value) >= (12 if b"passw" in name else 16)
            if long_enough and _SECRET_NAME.search(name) and not _PUBLIC_NAME.search(name) and is_random(value):
                yield match.start(3), match.start(3) + len(value), ASSIGNMENT


def _authorizations(data: bytes, lowered: bytes) -> Iterator[Span]:
    for scheme in (b"bearer ", b"basic "):
        for position in _positions(lowered, scheme):
            match = _AUTHORIZATION.match(lowered, position)
            in_header = scheme == b"bearer " or b"authorization" in lowered[max(0, position - 24) : position]
            if match and in_header and is_random(value := data[match.start(1) : match.end(1)].rstrip(b".")):
                yield match.start(1), match.start(1) + len(value), AUTHORIZATION
