"""What decides how a page is drawn."""

from typing import NamedTuple

from _dejavu_ui.palette import Palette


class ShownKinds(NamedTuple):
    tools: bool = True
    thinking: bool = False


class Look(NamedTuple):
    palette: Palette
    size: tuple[int, int]
    shown: ShownKinds
    #: The time by which a day is today.
    now: float
