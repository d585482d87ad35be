"""The one place that decides what is masked in all that we print, show or send."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from dejavu._base.credentials.detector import ASSIGNMENT, AUTHORIZATION, URL_PASSWORD, is_ordinary
from dejavu._base.credentials.masker import REDACTED, Masker, masked
from dejavu._base.credentials.scan import credentials_in, strings_in
from dejavu._base.model import Session
from dejavu._base.text.matching import first_span

#: Nothing but their surroundings shows these to be credentials. The others are recognised wherever they stand.
_NEED_CONTEXT = (ASSIGNMENT, AUTHORIZATION, URL_PASSWORD)
#: Programs act on these, and some credential may happen to be a session's id. A preview is masked already.
_NAMING_KEYS = frozenset(
    ("id", "address", "addresses", "path", "resume", "resumeCommand", "slashCommand", "forkOf", "preview")
)
_NOTHING = Masker({})


class Redactor:
    """Masks what a text gives away, what its session does, and what any session in the index does.

    A feature passes text through it before cutting that, and a front end passes all that it puts out.
    """

    def __init__(self) -> None:
        #: False under `--no-redact`.
        self.is_on = True
        #: Of the index that it last learned from; None before that.
        self.generation: object = None
        self._shared: dict[str, str] = {}
        self._shared_masker = _NOTHING
        self._latest: tuple[object, Masker] = (None, _NOTHING)

    def learn(self, credentials: Iterable[Mapping[str, str]], generation: object) -> None:
        """Those of each session in an index."""
        self._shared = self._shared | {
            value: kind
            for own in credentials
            for value, kind in own.items()
            if kind in _NEED_CONTEXT and not is_ordinary(value, kind)
        }
        self._shared_masker = Masker(self._shared)
        self._latest = (None, _NOTHING)
        self.generation = generation

    def strict(self, session: Session | None = None) -> Masker:
        """For what goes to a service, or into a store of ours: `--no-redact` does not apply to that."""
        if not (session and session.credentials):
            return self._shared_masker
        credentials, masker = self._latest
        if credentials is not session.credentials:
            masker = Masker(self._shared | session.credentials, session.cwd)
            self._latest = (session.credentials, masker)
        return masker

    def of(self, session: Session | None) -> Masker:
        """Enough for the session's own events, all of which were scanned."""
        return self.strict(session) if self.is_on else _NOTHING

    def text(self, text: str, session: Session | None = None) -> str:
        """For text from anywhere."""
        return masked(self.strict(session).text(text)) if self.is_on else text

    def heading(self, text: str, session: Session) -> str:
        """A title or an opening prompt, which was cut before anything was known of the session."""
        return self.of(session).cut_text(text)

    def within(self, *texts: str) -> Masker:
        """For the parts of texts that belong to no session, such as a note or a file."""
        return Masker(self._shared | credentials_in(texts), None) if self.is_on else _NOTHING

    def document(self, document: object, typed: Iterable[str] | None = None) -> None:
        """Masks a result in place.

        With `typed`, the rest of it came from the index through `of`, and need not be scanned again. That spares a
        search the detector's patterns, which take a fifth of its time to compile.
        """
        if not self.is_on:
            return
        texts = list(strings_in(document))
        masker = self.within(*(texts if typed is None else typed))
        if masker and masker.cut_text(whole := "\n".join(texts)) != whole:
            _mask_within(document, masker)

    def sought(self, terms: Iterable[str], session: Session) -> list[str]:
        """The stand-in, if any of the terms lies in a credential of the session that is masked."""
        credentials = [value.casefold() for value in session.credentials] if self.is_on else []
        return [REDACTED] if any(term.casefold() in value for term in terms for value in credentials) else []


def _mask_within(value: object, masker: Masker) -> None:
    def replacement(item: object, key: str = "") -> object:
        if isinstance(item, str):
            return masked(item) if key in _NAMING_KEYS else masker.cut_text(item)
        if key not in _NAMING_KEYS:
            _mask_within(item, masker)
        return item

    if isinstance(value, dict):
        items = {masker.text(key): replacement(item, key) for key, item in value.items()}
        value.clear()
        value.update(items)
    elif isinstance(value, list):
        value[:] = map(replacement, value)


def terms_in(masked_text: str, terms: Iterable[str]) -> list[str]:
    """What to centre an excerpt on. Where the match lay inside a credential, that is its stand-in."""
    terms = list(terms)
    return [REDACTED] if REDACTED in masked_text and not first_span(masked_text, terms) else terms
