"""What the list and the reader both say of a session."""

from __future__ import annotations

from typing import TYPE_CHECKING

from _dejavu_ui.literal import clean_line
from dejavu._base.model import STATUS_NAMES

if TYPE_CHECKING:
    from _dejavu_ui.lines import Piece
    from _dejavu_ui.palette import Palette
    from dejavu._base.model import Session
    from dejavu._sessions.marks import Marks


def title_of(session: Session, marks: Marks) -> str:
    return clean_line(marks.name or session.title or session.opening) or "Untitled"


def pin(marks: Marks, palette: Palette) -> list[Piece]:
    return [("★ ", palette.warning)] if marks.pinned else []


def badges(session: Session, marks: Marks, palette: Palette) -> list[Piece]:
    return [
        (clean_line(session.store.home and f"@{session.store.home}"), palette.muted),
        (STATUS_NAMES.get(session.store.status, ""), palette.warning),
        (clean_line(" ".join(f"#{tag}" for tag in marks.tags)), palette.secondary),
    ]
