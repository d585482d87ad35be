"""The one detector of credentials: `secrets`, exports and text that leaves the machine all use it.

It works on UTF-8, as the index holds text. Each rule looks for a literal first and runs its pattern only there.
"""

from collections.abc import Iterator

import stringzilla

from dejavu._base.credentials.plausible import compiled, is_password, is_random, is_token_body
from dejavu._base.credentials.shapes import SHAPES
from dejavu._base.text.matching import lower_ascii

PRIVATE_KEY = "private-key"
URL_PASSWORD = "url-password"
ASSIGNMENT = "assignment"
AUTHORIZATION = "authorization-header"

Span = tuple[int, int, str]
"""Start and end in bytes, and the kind."""

#: A shorter value, which only a URL's password can be, turns up anywhere by chance.
DISTINCT_CHARS = 8
_LONGEST_WORD_CHARS = 15
_SHORTEST_TOKEN_BYTES = 20
# In a command or in JSON, a line break is often written as a backslash and a letter.
_TOKEN_START = rb"(?:(?<![A-Za-z0-9_])|(?<=\\[nrt])|(?<=%3D)|(?<=%20)|(?<=\dm)|(?<=\[m))"
_PATTERNS_BY_ANCHOR: dict[bytes, list[tuple[str, bytes]]] = {}
for _kind, _anchor, _opening, _body in SHAPES:
    _rest = f"{_opening}({_body})(?![A-Za-z0-9])".encode()
    _PATTERNS_BY_ANCHOR.setdefault(_anchor, []).append((_kind, _TOKEN_START + _anchor.replace(b".", rb"\.") + _rest))
KEY_HEADER = rb"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
KEY_FOOTER = rb"-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# Each byte before a line can be read in one way only, or a header with no key takes exponential time.
_KEY_LINE = rb"(?:\\++[nr]?+|[^\0\\]){0,160}?(?<!\\)([A-Za-z0-9+/]{40,}={0,2})"
_NEXT_KEY_LINE = rb"(?:\\++[nr]?+|[^A-Za-z\0\\]){1,24}?(?<!\\)[A-Za-z0-9+/]{40,}={0,2}"
_KEY_TAIL_BYTES = 120  # A short last line and a checksum can lie between the full lines and the footer.
_URL_PASSWORD = rb"://[^\s:/@\"'\\\0]{0,100}:([^\s/\"'`\\\0]{4,200})@[A-Za-z0-9\[]"
_NAME_WORDS = (b"key", b"secret", b"token", b"passw", b"pwd", b"credential")
_ASSIGNED = (
    rb"([\w-]{0,30}+)\\*[\"']?\]? {0,8}(?::=|=>|[:=])"
    rb"(?:[ \t]|\\t|\\u001b\[[\d;]{0,12}m){0,8}"  # In JSON that a tool printed, tabs and colours are escaped.
    rb"(\\*[\"'`]){0,2}([\w+/.~!@#%^*-]{12,400}+={0,2})(?![(\[\w])"
)
_NAME_START = rb"[\w-]{0,30}$"
_SECRET_NAME = (
    rb"(?:(?:api|access|secret|private|auth|signing|encryption|master|account|license|app|client|service)[_-]?key"
    rb"|secret|token|password|passwd|[_-]pwd|credentials?)(?:[_-]?(?:base|value|prod|live|dev|\d))?$"
)
_PUBLIC_NAME = rb"page|next|continuation|cursor|sync|public|publishable|csrf|xsrf|cancel|idempotency"
_AUTHORIZATION = rb"(?:bearer|basic) ([\w+/.~-]{16,2000}+={0,2})"
_CURL_USER = rb"curl (?:[^\n\0|;]{0,400}? )?(?:-u ?|--user[ =])\\*['\"]?[^\s:\0]{1,100}:([^\s'\"`\\\0]{8,200})"


class Secret:
    """A credential in a text. `start` and `end` count characters."""

    def __init__(self, kind: str, value: str, start: int) -> None:
        self.kind = kind
        self.value = value
        self.start = start
        self.end = start + len(value)


def find_secrets(text: str) -> list[Secret]:
    """The credentials in `text`, in order and without overlap."""
    data = text.encode("utf-8", "surrogatepass")
    secrets = []
    characters = position = 0
    for start, end, kind in find_spans(data):
        characters += len(data[position:start].decode("utf-8", "surrogatepass"))
        value = data[start:end].decode("utf-8", "surrogatepass")
        secrets.append(Secret(kind, value, characters))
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


def is_ordinary(value: str, kind: str) -> bool:
    """A password such as `payments` or `my-shop` also stands in lines that are no secret."""
    if kind != URL_PASSWORD:
        return False
    words = (value[:1].lower() + value[1:]).replace("_", "-").replace(".", "-").split("-")
    are_words = all(word.isalpha() and word.islower() and len(word) <= _LONGEST_WORD_CHARS for word in words)
    return len(value) < DISTINCT_CHARS or (are_words and len(words) <= 3)


def find_spans(data: bytes) -> list[Span]:
    """Where the credentials lie in UTF-8 text. Of two that overlap, the more exact rule names the kind."""
    lowered = lower_ascii(data)
    exact = _without_overlap([*_private_keys(data), *_tokens(data)])
    # Most titles and queries lack these signs, and then a search compiles no pattern.
    loose = [
        *(_url_passwords(data) if b"@" in data else ()),
        *(_assignments(data, lowered) if b"=" in data or b":" in data else ()),
        *_authorizations(data, lowered),
        *_curl_passwords(data),
    ]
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


def _tokens(data: bytes) -> Iterator[Span]:
    for anchor, patterns in _PATTERNS_BY_ANCHOR.items():
        end = 0
        for position in _positions(data, anchor):
            # Most are words such as "through". And a long run of openings must not take for ever.
            start = data[position : position + _SHORTEST_TOKEN_BYTES]
            if position < end or b" " in start or len(start) < _SHORTEST_TOKEN_BYTES:
                continue
            for kind, pattern in patterns:
                if match := compiled(pattern).match(data, position):
                    end = match.end()
                    if is_token_body(match[1]):
                        yield position, match.end(), kind
                    break


def _private_keys(data: bytes) -> Iterator[Span]:
    """From the header to the footer, or to the last whole line of a key that was cut short."""
    for position in _positions(data, b"-----BEGIN "):
        header = compiled(KEY_HEADER).match(data, position)
        line = header and compiled(_KEY_LINE).match(data, header.end())
        if not line or b"-----" in line[0] or len(set(line[1])) < 10:
            continue
        end = line.end()
        while line := compiled(_NEXT_KEY_LINE).match(data, end):
            end = line.end()
        footer = compiled(KEY_FOOTER).search(data, end, end + _KEY_TAIL_BYTES)
        yield position, footer.end() if footer else end, PRIVATE_KEY


def _url_passwords(data: bytes) -> Iterator[Span]:
    for position in _positions(data, b"://"):
        match = compiled(_URL_PASSWORD).match(data, position)
        if match and is_password(match[1]) and not match[0].startswith(b"://%s:" % match[1]):
            yield *match.span(1), URL_PASSWORD


def _assignments(data: bytes, lowered: bytes) -> Iterator[Span]:
    for word in _NAME_WORDS:
        for position in _positions(lowered, word):
            match = compiled(_ASSIGNED).match(data, position)
            if not match:
                continue
            opening = compiled(_NAME_START).search(lowered, max(0, position - 30), position)
            name = lowered[opening.start() if opening else position : match.end(1)]
            value = match[3].rstrip(b".")
            long_enough = len(value) >= (12 if b"passw" in name else 16)
            if (
                long_enough
                and compiled(_SECRET_NAME).search(name)
                and not compiled(_PUBLIC_NAME).search(name)
                and is_random(value)
            ):
                yield match.start(3), match.start(3) + len(value), ASSIGNMENT


def _authorizations(data: bytes, lowered: bytes) -> Iterator[Span]:
    for scheme in (b"bearer ", b"basic "):
        for position in _positions(lowered, scheme):
            match = compiled(_AUTHORIZATION).match(lowered, position)
            in_header = scheme == b"bearer " or b"authorization" in lowered[max(0, position - 24) : position]
            if match and in_header and is_random(value := data[match.start(1) : match.end(1)].rstrip(b".")):
                yield match.start(1), match.start(1) + len(value), AUTHORIZATION


def _curl_passwords(data: bytes) -> Iterator[Span]:
    for position in _positions(data, b"curl "):
        match = compiled(_CURL_USER).match(data, position)
        if match and is_password(match[1]):
            yield *match.span(1), AUTHORIZATION
