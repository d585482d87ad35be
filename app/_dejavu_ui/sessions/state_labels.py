"""How a row words a session that is running or was left unfinished. Signs and words tell them apart without colour."""

from __future__ import annotations

from typing import TYPE_CHECKING

from _dejavu_ui.lines import Piece
from _dejavu_ui.literal import clean_line
from _dejavu_ui.palette import Palette

if TYPE_CHECKING:
    from dejavu._features.handoff.results import Unfinished
    from dejavu._sources.running import Running

_SIGNS = {"waiting": "◆ ", "working": "● ", "idle": "○ "}
_REASONS = {"question": "open question", "interrupted": "interrupted", "failure": "open failure", "todos": "open todo"}


def status_sign(running: Running, palette: Palette) -> Piece:
    return _SIGNS[running["status"]], status_label(running, palette, is_short=True)[1]


def status_label(running: Running, palette: Palette, is_short: bool) -> Piece:
    inks = {"waiting": palette.warning + palette.bold, "working": palette.success, "idle": palette.muted}
    reason = "" if is_short else clean_line(running.get("waitingFor", ""))
    return running["status"] + (reason and f": {reason}"), inks[running["status"]]


def unfinished_label(why: Unfinished, palette: Palette) -> Piece:
    return _REASONS[why["reason"]], palette.muted


def age_label(seconds: float) -> str:
    minutes = int(seconds // 60)
    return "now" if minutes < 1 else f"{minutes}m ago" if minutes < 60 else f"{minutes // 60}h ago"
