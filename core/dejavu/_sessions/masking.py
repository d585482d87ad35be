"""Masking a session's credentials for another reader. Mask first: a cut can leave too little of one to detect."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from dejavu._base.credentials.detector import find_spans
from dejavu._base.text.inert import uncoloured
from dejavu._base.text.matching import to_utf8
from dejavu._base.text.needles import Needles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._sessions.transcript import Transcript

#: A shorter value, which only a URL's password can be, may be an ordinary word elsewhere.
_DISTINCT_CHARS = 8
#: The detector makes many passes over a run, so one should fit the processor's cache.
_RUN_CHARS = 256 << 10
_WORD_CHARS = "".join(map(chr, range(0x21, 0x7F)))


class Masker:
    """A credential that its surroundings give away in one text is masked wherever it stands."""

    def __init__(self, credentials: dict[str, str]) -> None:
        #: Each one's kind, by its value.
        self.credentials = credentials
        self._stand_ins: dict[str, str] = {}
        for value, kind in credentials.items():
            place = "{}" if len(value) >= _DISTINCT_CHARS else ":{}@"
            self._stand_ins[place.format(value)] = place.format(f"[redacted {kind}]")
        self._needles = Needles(self._stand_ins)

    @classmethod
    def of(cls, loaded: Transcript) -> Masker:
        """With all that a session reveals, on any branch."""
        return cls.of_texts(_texts_in(loaded))

    @classmethod
    def of_texts(cls, texts: Iterable[str]) -> Masker:
        runs = _joined(texts)
        return cls({run[start:end].decode(): kind for run in runs for start, end, kind in find_spans(run)})

    def __bool__(self) -> bool:
        """Whether there is anything to mask."""
        return bool(self.credentials)

    def text(self, text: str) -> str:
        """Text that holds a credential also loses its colour codes."""
        if not self.credentials:
            return text
        masked = plain = uncoloured(text)
        for needle in self._needles.found_in(plain):
            masked = masked.replace(needle, self._stand_ins[needle])
        return text if masked == plain else masked

    def start(self, start: str) -> str:
        """For a title or an opening prompt, which may have been cut in the middle of a credential."""
        start = masked(self.text(start))
        for value, kind in self.credentials.items():
            if len(value) >= _DISTINCT_CHARS and (at := start.find(value[:_DISTINCT_CHARS])) >= 0:
                start = f"{start[:at]}[redacted {kind}]"
        return start

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value


def _texts_in(loaded: Transcript) -> Iterator[str]:
    for events in (loaded.all_events, loaded.unlisted):
        for event in events:
            if event.input is None:
                yield event.text
            else:
                yield from strings_in(event.input)


def _joined(texts: Iterable[str]) -> Iterator[bytes]:
    """In long runs, which are quicker to scan, but never all in memory at once."""
    run: list[bytes] = []
    size = 0
    for text in texts:
        run.append(to_utf8(uncoloured(text)))  # `grep --color` puts codes inside a credential or its name.
        size += len(text)
        if size > _RUN_CHARS:
            yield b"\0".join(run)
            run = []
            size = 0
    yield b"\0".join(run)


def masked(text: str) -> str:
    """For a whole text that stands alone."""
    return Masker.of_texts([text]).text(text)


def masked_start(start: str) -> str:
    """For the start of a text whose rest is not at hand. The word that was cut goes, whatever it was."""
    return masked(start).rstrip("…").rstrip(_WORD_CHARS) + "…"


def strings_in(value: object, name: str = "") -> Iterator[str]:
    """Each with the name of its field, since that can be what gives a credential away."""
    if isinstance(value, str):
        yield f"{name}: {value}" if name else value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from strings_in(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)
