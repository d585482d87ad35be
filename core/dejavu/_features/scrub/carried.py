"""The sessions to which one was carried. They hold its events masked or shortened, which no search for those finds."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.text.finder import Finder
from dejavu._features.scrub.sweep import SweptFile, sweep
from dejavu._sources.carried import note_heading
from dejavu._sources.copying import COPIERS
from dejavu._sources.scrubbing import Holder, Scrubber

CARRIED = "the session was carried here with `resume`, and the copy may tell those events: scrub it too"


def carried_copies(
    env: Environment, session: Session, files: Iterable[tuple[Scrubber, Holder]], isolated: bool
) -> dict[str, str]:
    """By file, why it is named."""
    finder = Finder([], [note_heading(session.address or session.locator)])
    searched = [
        SweptFile.by(scrubber, holder.path, finder)
        for scrubber, holder in files
        if scrubber.store.source in COPIERS and holder.path != session.locator
    ]
    return {path: CARRIED for path, hit in sweep(env, searched, isolated).items() if hit.where}
