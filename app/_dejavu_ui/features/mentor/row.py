"""One line of the graph."""

from typing import NamedTuple

from dejavu._base.model import Json
from dejavu._features.mentor.outline import Topic


class GraphRow(NamedTuple):
    topic: Topic
    #: None for the Concept's own row.
    mistake: Json | None
    kin: list[Json]

    @property
    def id(self) -> str:
        return str((self.mistake or self.topic.concept)["id"])
