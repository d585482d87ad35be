"""What the list and the reader both say of a session."""

from __future__ import annotations

from typing import TYPE_CHECKING

from _dejavu_ui.literal import clean_line
from dejavu._session import STANDING_NAMES

if TYPE_CHECKING:
    from _dejavu_ui.inks import Inks
    from _dejavu_ui.lines import Piece
    from dejavu._marks import Marks
    from dejavu._session import Session


def title_of(session: Session, marks: Marks) -> str:
    return clean_line(marks.name or session.title or session.opening) or "Untitled"


def pin(marks: Marks, inks: Inks) -> list[Piece]:
    return [("★ ", inks.warning)] if marks.pinned else []


def badges(session: Session, marks: Marks, inks: Inks) -> list[Piece]:
    return [
        (clean_line(session.store.home and f"@{session.store.home}"), inks.muted),
        (STANDING_NAMES.get(session.store.standing, ""), inks.warning),
        (clean_line(" ".join(f"#{tag}" for tag in marks.tags)), inks.secondary),
    ]
