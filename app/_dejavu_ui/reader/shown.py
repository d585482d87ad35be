"""Which kinds of event the reader shows."""

from typing import NamedTuple


class Shown(NamedTuple):
    tools: bool = True
    thinking: bool = False
