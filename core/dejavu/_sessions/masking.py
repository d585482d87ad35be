"""Masking a session's credentials for another reader. Mask first: a cut can leave too little of one to detect."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from dejavu._base.credentials.detector import find_secrets, mask_secrets
from dejavu._base.text.inert import uncoloured
from dejavu._base.text.needles import Needles
from dejavu._sessions.transcript import Transcript

#: A shorter value may be an ordinary word elsewhere.
_DISTINCT_CHARS = 8
_RUN_CHARS = 4 << 20
_WORD_CHARS = "".join(map(chr, range(0x21, 0x7F)))


class Masker:
    """A credential that its surroundings give away in one of the texts is masked wherever it stands."""

    def __init__(self, texts: Iterable[str]) -> None:
        # `grep --color` puts codes inside a credential or its name.
        found = {secret.value: secret.kind for run in _joined(texts) for secret in find_secrets(uncoloured(run))}
        self._kinds = {value: kind for value, kind in found.items() if len(value) >= _DISTINCT_CHARS}
        self._has_short = len(self._kinds) < len(found)
        self._values = Needles(self._kinds)

    @classmethod
    def of(cls, loaded: Transcript) -> Masker:
        return cls(text for event in loaded.all_events for text in (event.body, *strings_in(event.input)))

    def __bool__(self) -> bool:
        """Whether there is anything to mask."""
        return bool(self._kinds) or self._has_short

    def text(self, text: str) -> str:
        """Text that holds a credential also loses its colour codes."""
        masked = plain = uncoloured(text)
        for value in self._values.found_in(plain):
            masked = masked.replace(value, f"[redacted {self._kinds[value]}]")
        masked = mask_secrets(masked) if self._has_short else masked
        return text if masked == plain else masked

    def start(self, start: str) -> str:
        """For a title or an opening prompt, which may have been cut in the middle of a credential."""
        start = masked(self.text(start))
        for value, kind in self._kinds.items():
            if (at := start.find(value[:_DISTINCT_CHARS])) >= 0:
                start = f"{start[:at]}[redacted {kind}]"
        return start

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value


def _joined(texts: Iterable[str]) -> Iterator[str]:
    """In long runs, which are quicker to scan, but never all in memory at once."""
    run: list[str] = []
    size = 0
    for text in texts:
        run.append(text)
        size += len(text)
        if size > _RUN_CHARS:
            yield "\0".join(run)
            run = []
            size = 0
    yield "\0".join(run)


def masked(text: str) -> str:
    """For a whole text that stands alone."""
    return Masker([text]).text(text)


def masked_start(start: str) -> str:
    """For the start of a text whose rest is not at hand. The word that was cut goes, whatever it was."""
    return masked(start).rstrip("…").rstrip(_WORD_CHARS) + "…"


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)
