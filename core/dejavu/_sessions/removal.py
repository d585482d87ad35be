"""What a scrub removes, and the rule by which text loses it."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.model import Session
from dejavu._base.text.finder import Finder

PLACEHOLDER = "[redacted]"


class Removal:
    def __init__(
        self,
        texts: Iterable[str],
        placeholder: str = PLACEHOLDER,
        sessions: Iterable[Session] = (),
        everywhere: bool = True,
    ) -> None:
        #: Each is part of one line, and matches as a search term does.
        self.texts = tuple(dict.fromkeys(texts))
        self.finder = Finder(self.texts)
        self.needles = self.finder.needles
        self.placeholder = placeholder
        #: The sessions being scrubbed. Whatever was copied or derived from them is out of date.
        self.sessions = list(sessions)
        #: False when the user named one session. What cannot be made again of other sessions must then stay.
        self.everywhere = everywhere

    def is_in(self, text: str) -> bool:
        return self.finder.is_in(text)

    def redact(self, text: str) -> str:
        """The text without the lines that match, or the placeholder if nothing else is left."""
        if not self.is_in(text):
            return text
        kept = "\n".join(line for line in text.split("\n") if not self.is_in(line))
        return kept if kept.strip() else self.placeholder
