"""What is known of a file's text at one moment, and where that knowledge may come from."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from dejavu._facts.files.steps import Edit, FileStep

#: What a text starts from: the agent wrote or read all of it, recorded it with an edit, or kept a copy; or git has it.
Basis = Literal["write", "read", "recorded", "backup", "git", "disk", "none"]
#: `found` is a text that no step is known to have made. `noted` is no new version, but news of the last one.
Change = Literal["found", "edited", "written", "moved", "deleted", "reverted", "overwritten", "rewritten", "noted"]

NO_BASE = "history holds only parts of it or changes to it, and git has no text that they fit"
ASSUMED_ENDS = "the agent did not record its line ends, so they are taken to be LF"
UNCHECKED = "the agent never saw it, so this is git's text, without any change that was not committed"
_REDONE = "the commit that it rests on was rebased or amended afterwards"


class Text(NamedTuple):
    #: None if it is unknown, or there is no file.
    content: str | None = None
    basis: Basis = "none"
    #: Of a basis in git.
    commit: Committed | None = None
    #: How many edits were made on the basis.
    edits: int = 0
    #: Why it is not the whole file. With `content`, that is the best there is.
    missing: str = NO_BASE
    #: What may make it differ from the file, though nothing shows that it does.
    doubts: tuple[str, ...] = ()
    is_absent: bool = False

    @property
    def is_whole(self) -> bool:
        return self.content is not None and not self.missing


def absent(why: str = "there was no such file") -> Text:
    return Text(missing=why, is_absent=True)


class Committed(NamedTuple):
    hash: str
    #: Epoch seconds.
    time: float
    content: str
    #: It was rebased or amended after the step in question, and so may hold what the file then lacked.
    is_redone: bool

    def as_text(self) -> Text:
        return Text(self.content, "git", self, missing="", doubts=(_REDONE,) * self.is_redone)


class Version(NamedTuple):
    step: FileStep
    path: str
    change: Change
    text: Text
    #: What the step started from.
    previous: Text
    #: It is the file just before its step, not after.
    precedes: bool = False

    @property
    def is_loss(self) -> bool:
        """The step did away with the text, where others change it."""
        return self.change in ("moved", "deleted", "reverted", "overwritten")


class Surroundings:
    """What is known of files apart from the transcripts. This one knows nothing."""

    def committed(self, path: str, step: FileStep, since: float) -> Iterator[Committed]:
        """The texts that were committed between a time and the step, the likeliest first."""
        return iter(())

    def is_tracked(self, path: str, step: FileStep) -> bool | None:
        """None if there is no repository to ask."""
        return None

    def models(self, path: str, step: FileStep, like: str = "") -> Iterator[str]:
        """Exact texts of the file at other times, the one most `like` a text first."""
        return iter(())

    def backup(self, step: Edit) -> str | None:
        return None

    def scrub_of(self, step: FileStep) -> str:
        """What a scrub did to a step's record; "" if nothing."""
        return ""
