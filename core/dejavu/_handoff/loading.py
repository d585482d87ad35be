"""Loading transcripts from inside a question to the index, which may be asked twice."""

from __future__ import annotations

from dejavu._errors import DejavuError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._reading.transcript import Transcript
    from dejavu._session import Session


class Loader:
    """Reads each version of a session once."""

    def __init__(self) -> None:
        self._loaded: dict[str, tuple[int, Transcript | DejavuError]] = {}

    def attempt(self, session: Session) -> Transcript | DejavuError:
        from dejavu._reading.transcript import load_transcript

        known = self._loaded.get(session.locator)
        if known is None or known[0] != session.stamp:
            try:
                known = session.stamp, load_transcript(session)
            except DejavuError as error:
                known = session.stamp, error
            self._loaded[session.locator] = known
        return known[1]

    def load(self, session: Session) -> Transcript:
        loaded = self.attempt(session)
        if isinstance(loaded, DejavuError):
            raise loaded
        return loaded

    def described(self, session: Session) -> Session:
        """The session with its facts, which one named by its path lacks."""
        return session if session.row else self.load(session).session
