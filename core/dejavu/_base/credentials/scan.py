"""Finding all the credentials that a session's texts give away."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

import stringzilla

from dejavu._base.credentials.detector import find_spans
from dejavu._base.text.inert import uncoloured
from dejavu._base.text.matching import to_utf8

#: The detector makes many passes over a run of texts, so one should fit the processor's cache.
_RUN_BYTES = 256 << 10


class CredentialScan:
    """Takes texts one at a time, and never holds them all."""

    def __init__(self, known: Mapping[str, str] | None = None) -> None:
        self._found = dict(known or {})
        self._run: list[bytes] = []
        self._size = 0

    def add(self, text: str) -> None:
        data = to_utf8(uncoloured(text))  # `grep --color` puts codes inside a credential or its name.
        # A shell command may go on, on the next line, between a name and its value.
        if stringzilla.contains(data, b"\\\n"):
            data += b"\0" + b"".join(line.lstrip(b" \t") for line in data.split(b"\\\n"))
        self._run.append(data)
        self._size += len(data)
        if self._size > _RUN_BYTES:
            self.found()

    def add_value(self, value: object) -> None:
        self.add("\0".join(strings_in(value)))

    def found(self) -> dict[str, str]:
        """Each one's kind, by its value."""
        run = b"\0".join(self._run)
        self._found.update((run[start:end].decode(), kind) for start, end, kind in find_spans(run))
        self._run = []
        self._size = 0
        return self._found


def credentials_in(texts: Iterable[str]) -> dict[str, str]:
    scan = CredentialScan()
    for text in texts:
        scan.add(text)
    return scan.found()


def strings_in(value: object) -> Iterator[str]:
    """A field with its name, and a list of words as one line, since either can be what gives a credential away."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            for name, item in value.items():
                yield f"{name}: {item}" if isinstance(item, str) else name
                if isinstance(item, (dict, list)):
                    waiting.append(item)
        elif isinstance(value, list):
            yield " ".join([item for item in value if isinstance(item, str)])
            waiting += [item for item in value if isinstance(item, (dict, list))]
