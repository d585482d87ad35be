"""How every tab words a session, a day and a path."""

from datetime import date, datetime

from _dejavu_ui.lines import Piece
from _dejavu_ui.literal import clean_line
from _dejavu_ui.palette import Palette
from dejavu._base.environment import Environment
from dejavu._base.model import STATUS_NAMES, Session
from dejavu._base.paths import with_tilde
from dejavu._sessions import cards
from dejavu._sessions.marks import Marks

_NEAR_DAYS = {0: "Today", 1: "Yesterday"}


def title_of(env: Environment, session: Session, marks: Marks) -> str:
    return (
        clean_line(cards.title_of(env, session, marks) or env.redactor.heading(session.opening, session)) or "Untitled"
    )


def pin(marks: Marks, palette: Palette) -> list[Piece]:
    return [("★ ", palette.warning)] if marks.pinned else []


def badges(session: Session, marks: Marks, palette: Palette) -> list[Piece]:
    return [
        (clean_line(session.store.home and f"@{session.store.home}"), palette.muted),
        (STATUS_NAMES.get(session.store.status, ""), palette.warning),
        (clean_line(" ".join(f"#{tag}" for tag in marks.tags)), palette.secondary),
    ]


def day_label(seconds: float, now: float) -> str:
    """The local day: `Today`, `Yesterday`, `Mar 4`, or in another year `Mar 4, 2025`. "" for what is undated."""
    if not seconds:
        return ""
    day = date.fromtimestamp(seconds)
    today = date.fromtimestamp(now)
    if near := _NEAR_DAYS.get((today - day).days):
        return near
    return f"{day:%b} {day.day}" if day.year == today.year else f"{day:%b} {day.day}, {day.year}"


def time_label(seconds: float, now: float, after: float = 0) -> str:
    """Like `Mar 4 14:02`, or `14:02` on the day of the moment that it comes `after`."""
    if not seconds:
        return ""
    moment = datetime.fromtimestamp(seconds)
    if after and date.fromtimestamp(after) == moment.date():
        return f"{moment:%H:%M}"
    return f"{day_label(seconds, now)} {moment:%H:%M}"


def shown_path(path: str, env: Environment) -> str:
    return clean_line(with_tilde(path, env.home))


def line_counts(added: int, removed: int, palette: Palette) -> list[Piece]:
    return [(f" +{added:,}" * bool(added), palette.success), (f" −{removed:,}" * bool(removed), palette.error)]
