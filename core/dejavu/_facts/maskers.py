"""Each session's masker, for text that comes from the index or a transcript rather than from the facts."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.errors import UnreadableError
from dejavu._base.model import Session
from dejavu._facts.queries import fresh_masker
from dejavu._sessions.masking import Masker, masked
from dejavu._sessions.transcript import load_transcript


class Maskers:
    """Remembers them, so make one for each answer."""

    def __init__(self, env: Environment, use_index: bool = True) -> None:
        self._env = env
        self._use_index = use_index
        self._known: dict[tuple[str, int], Masker] = {}

    def of(self, session: Session) -> Masker:
        """Without facts, only its credentials are looked for, which is quicker than making them."""
        key = (session.locator, session.stamp)
        if key not in self._known:
            masker = fresh_masker(self._env, session) if self._use_index else None
            try:
                self._known[key] = Masker.of(load_transcript(session)) if masker is None else masker
            except UnreadableError:
                self._known[key] = Masker({})
        return self._known[key]

    def text(self, session: Session, text: str) -> str:
        """Also what the text gives away by itself, in case the session cannot be read or has grown."""
        return masked(self.of(session).text(text))
