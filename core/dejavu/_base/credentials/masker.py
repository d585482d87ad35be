"""Replacing known credentials by stand-ins. Mask first: a cut can leave too little of one to recognise."""

from __future__ import annotations

from collections.abc import Mapping

from dejavu._base.credentials.detector import DISTINCT_CHARS, PRIVATE_KEY, is_ordinary
from dejavu._base.credentials.scan import credentials_in
from dejavu._base.text.inert import uncoloured
from dejavu._base.text.needles import Needles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: How every stand-in starts.
REDACTED = "[redacted "
#: So much of a credential is masked where a text was cut in it.
_CUT_CHARS = 4
_KEY_LINE_CHARS = 24
_CONTINUATION = "\\\n"
_CONTINUATION_IN_JSON = r"\\\n"


class Masker:
    """A credential that its surroundings give away in one text is masked wherever it stands."""

    def __init__(self, credentials: Mapping[str, str], folder: str | None = "") -> None:
        """An ordinary password that is part of the project's `folder`, or with None any, is masked only in its URL."""
        self._stand_ins: dict[str, str] = {}
        for value, kind in credentials.items():
            stand_in = f"{REDACTED}{kind}]"
            if is_ordinary(value, kind) and (folder is None or value in folder or len(value) < DISTINCT_CHARS):
                self._stand_ins[f":{value}@"] = f":{stand_in}@"
            else:
                self._stand_ins[value] = stand_in
            if kind == PRIVATE_KEY:  # A diff or a listing shows it line by line.
                from dejavu._base.credentials.naming import parts_to_remove

                lines = (line for line in parts_to_remove(kind, value) if len(line) >= _KEY_LINE_CHARS)
                self._stand_ins.update(dict.fromkeys(lines, stand_in))
        self._needles = Needles(self._stand_ins)

    def __bool__(self) -> bool:
        """Whether there is anything to mask."""
        return bool(self._stand_ins)

    def text(self, text: str) -> str:
        """Text that holds a credential also loses its colour codes."""
        if not self._stand_ins:
            return text
        masked = plain = uncoloured(text)
        for needle in self._needles.found_in(plain):
            masked = masked.replace(needle, self._stand_ins[needle])
        if _CONTINUATION in masked or _CONTINUATION_IN_JSON in masked:
            masked = self._across_lines(masked)
        return text if masked == plain else masked

    def _across_lines(self, text: str) -> str:
        """A shell command may go on, on the next line, in the middle of a credential."""
        first, *rest = text.replace(_CONTINUATION_IN_JSON, _CONTINUATION).split(_CONTINUATION)
        for needle in self._needles.found_in(first + "".join(line.lstrip(" \t") for line in rest)):
            import re

            gap = f"(?:(?:{re.escape(_CONTINUATION)}|{re.escape(_CONTINUATION_IN_JSON)})[ \t]*+)?"
            text = re.sub(gap.join(map(re.escape, needle)), self._stand_ins[needle], text)
        return text

    def with_place(self, text: str, at: int) -> tuple[str, int]:
        """The masked text, and about where a place in the original lies in it."""
        masked = self.text(text)
        return (text, at) if masked is text else (masked, min(len(masked), len(self.cut_text(text[:at]))))

    def cut_text(self, text: str) -> str:
        """For a text that may have been cut in the middle of a credential, as a title or an opening prompt is."""
        text = self.text(text)
        for value, stand_in in self._stand_ins.items():
            at = text.find(value[:_CUT_CHARS])
            while at >= 0:
                end = at + _CUT_CHARS
                while end - at < len(value) and text.startswith(value[end - at], end):
                    end += 1
                is_long = end - at >= DISTINCT_CHARS and not text[end : end + 1].strip()
                if is_long or text.startswith(("…", "..."), end):
                    text = text[:at] + stand_in + text[end:]
                    at += len(stand_in) - 1
                at = text.find(value[:_CUT_CHARS], at + 1)
        return text

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value


def masked(text: str) -> str:
    """With what the text gives away by itself."""
    return Masker(credentials_in([text]), None).text(text)
