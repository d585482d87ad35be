"""What an agent's settings say about deleting old sessions."""

from __future__ import annotations


class Retention:
    __slots__ = ("days", "is_chosen", "remedy")

    def __init__(self, days: float, is_chosen: bool, remedy: str) -> None:
        #: How long an idle session is sure to last; 0 if the agent may delete it at any time.
        self.days = days
        #: The user set it.
        self.is_chosen = is_chosen
        #: What makes the agent keep its sessions, worded to follow "To keep them, ".
        self.remedy = remedy
