"""Which events of a session hold a known credential, and what was said around it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from dejavu._base.credentials.detector import URL_PASSWORD, find_secrets
from dejavu._base.credentials.naming import parts_to_remove, preview
from dejavu._base.credentials.plausible import is_random
from dejavu._base.errors import DejavuError
from dejavu._base.model import TOOL_CALL, Event, Session
from dejavu._base.text.needles import Needles
from dejavu._base.text.units import head, tail
from dejavu._features.scrub.dropping import outline
from dejavu._features.secrets.scan import FoundSecret
from dejavu._sessions.transcript import Transcript, read_into
from dejavu._sources.content import argument_text
from dejavu._sources.screen import is_affected

_MARGIN_CHARS = 60
_SEARCHED_CHARS = 4000
#: Such as the secret half of an AWS key, which nothing marks as one.
_LONG_RUN = re.compile(r"[\w+/=-]{16,}", re.ASCII)
_BREAK = re.compile(r'\n|(?<!\\)\\++[nr]|\0|","|":"(?=[^"]*$)')


class Location(NamedTuple):
    fingerprint: str
    #: None on an abandoned branch.
    event: int | None
    kind: str
    timestamp: str
    context: str
    #: In a call that reaches into an excluded folder, or in its result.
    is_excluded: bool = False


def locate_batch(work: list[tuple[Session, dict[str, FoundSecret]]]) -> list[tuple[Session, list[Location]]]:
    """Each session comes back with the facts that reading it gave."""
    return [(session, _locate_screened(session, secrets)) for session, secrets in work]


def _locate_screened(session: Session, secrets: dict[str, FoundSecret]) -> list[Location]:
    session.is_screened = bool(session.store.exclusions and is_affected(session))
    shown = _locate(session, secrets, screened=True)
    if not session.is_screened:
        return shown
    everything = _locate(session, secrets, screened=False)
    return shown + [location._replace(is_excluded=True) for location in everything if location not in shown]


def _locate(session: Session, secrets: dict[str, FoundSecret], screened: bool) -> list[Location]:
    parts = {key: parts_to_remove(seen.kind, seen.value) for key, seen in secrets.items()}
    starting_with: dict[str, list[str]] = {}
    for key in secrets:
        starting_with.setdefault(parts[key][0], []).append(key)
    first_parts = Needles(starting_with)
    passwords = passwords_among(secrets.values())
    found: list[tuple[str, Event, str]] = []

    def visit(at: int, event: Event) -> None:
        text = argument_text(event.input) if event.kind == TOOL_CALL else event.text
        for first_part in first_parts.found_in(text):
            for key in starting_with[first_part]:
                if all(part in text for part in parts[key]):
                    found.append((key, event, masked_context(text, secrets[key], passwords)))

    try:
        events = outline(session, visit, partial(read_into, screened=screened))
        Transcript(session, sorted(events, key=lambda event: event.position))  # Numbers them.
    except DejavuError:  # The file is named all the same.
        return []
    return [
        Location(key, None if event.abandoned else event.index, event.kind, event.timestamp, context)
        for key, event, context in found
    ]


def passwords_among(secrets: Iterable[FoundSecret]) -> Needles:
    return Needles(seen.value for seen in secrets if seen.kind == URL_PASSWORD)


def masked_context(text: str, seen: FoundSecret, passwords: Needles) -> str:
    """The line around a credential. Every credential in it is masked before it is cut, so that none shows in part."""
    parts = parts_to_remove(seen.kind, seen.value)
    masked = preview(seen.kind, seen.value)
    at = max(0, text.find(parts[0]))
    text = text[max(0, at - _SEARCHED_CHARS) : at + len(seen.value) + _SEARCHED_CHARS]
    for secret in reversed(find_secrets(text)):
        is_it = parts_to_remove(secret.kind, secret.value) == parts
        text = text[: secret.start] + ("\1" if is_it else preview(secret.kind, secret.value)) + text[secret.end :]
    for part in (seen.value, *parts):
        text = text.replace(part, "\1")
    before, _, after = text.partition("\1")
    before = _without_suspects(_BREAK.split(before)[-1].lstrip(), passwords)
    after = _without_suspects(_BREAK.split(after)[0].rstrip(), passwords).replace("\1", masked)
    opening = "…" + tail(before, _MARGIN_CHARS) if len(before) > _MARGIN_CHARS else before
    return opening + masked + (head(after, _MARGIN_CHARS) + "…" if len(after) > _MARGIN_CHARS else after)


def _without_suspects(text: str, passwords: Needles) -> str:
    """Beside a credential, whatever looks random may be another, and a known password is one outside its URL too."""
    for password in passwords.found_in(text):
        text = text.replace(password, preview(URL_PASSWORD, password))
    return _LONG_RUN.sub(lambda run: run[0][:4] + "…" if is_random(run[0].encode()) else run[0], text)
