"""Masking code for a screen, where each line must keep its number."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from dejavu._base.credentials.masker import Masker
from dejavu._base.credentials.scan import credentials_in
from dejavu._base.environment import Environment
from dejavu._base.model import Session


def line_masker(env: Environment, sessions: Iterable[Session], *texts: str) -> Callable[[str], str]:
    """For the texts, and for a diff of them, which may show a private key without the lines that give it away."""
    if not env.redactor.is_on:
        return str
    found = credentials_in(texts)
    for session in sessions:
        found = found | session.credentials
    lines = {
        line.strip(): kind
        for value, kind in found.items()
        if "\n" in value
        for line in value.split("\n")
        if line.strip()
    }
    by_line, whole = Masker(lines), Masker(found)
    return lambda text: env.redactor.of(None).text(whole.text(by_line.text(text)))
