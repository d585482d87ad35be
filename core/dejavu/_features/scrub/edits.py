"""What the edit of a file and that of a database have in common."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from dejavu._base.credentials.redactor import Redactor, terms_in
from dejavu._base.errors import DejavuError
from dejavu._base.text.finder import Finder
from dejavu._features.scrub.dropping import Dropped
from dejavu._features.scrub.editing import Editor
from dejavu._features.scrub.excerpts import EXCERPTS_PER_FILE, ChangePreview, excerpt
from dejavu._sessions.removal import Removal
from dejavu._sources.scrubbing import Dropper, Holder, Scrubber

IN_STRUCTURE = "the text is part of an id, a path or other structure, or of a binary attachment"
IN_OTHER_EVENTS = "other events of the session hold some of the same text: drop them too, or use --pattern"
IN_OTHER_SESSIONS = "another session holds the text: scrub that too, or use --all"
IN_BROKEN_LINE = "the text is in a line that is not JSON: edit that yourself"


@dataclass
class ScrubJob:
    """What is removed, and from whom."""

    removal: Removal
    #: What is looked for afterwards in the files that were edited.
    finder: Finder
    dropped: Dropped | None = None
    #: The file of the session that the user named, and its source.
    transcript: str = ""
    #: The owners whose files and rows may be edited; None for all.
    members: set[str] | None = None
    #: Owners that are left alone, because their agent is running.
    spared: set[str] = field(default_factory=set)
    #: The paths of the stores that have lost a session to the archive.
    outlived: set[str] = field(default_factory=set)
    #: For the previews.
    redactor: Redactor = field(default_factory=Redactor)

    def admits(self, owner: object) -> bool:
        if not owner or not isinstance(owner, str):
            return True
        names = (owner, owner.partition("/")[0])  # The archive knows a subagent as `<session>/<part>`.
        return self.spared.isdisjoint(names) and (self.members is None or not self.members.isdisjoint(names))

    def why_left(self, is_foreign: bool) -> str:
        return IN_OTHER_SESSIONS if is_foreign else IN_OTHER_EVENTS if self.dropped else IN_STRUCTURE


class PlannedEdit:
    """The change to one file. It is worked out once to be shown, and again, by the same code, to be written."""

    def __init__(self, job: ScrubJob, scrubber: Scrubber, holder: Holder) -> None:
        self.job = job
        self.scrubber = scrubber
        self.holder = holder
        self.path = holder.path
        self.keeps_length = scrubber.keeps_length(holder, scrubber.store.path in job.outlived)
        #: Whose text changes.
        self.owners = {holder.owner} - {""}
        self.records = self.pattern_lines = 0
        self.excerpts: list[ChangePreview] = []
        self.unshown_changes = 0
        #: Why the file will still hold the text; "" if it will not.
        self.left = ""

    @property
    def changes_anything(self) -> bool:
        return self.records > 0

    def tools(self) -> tuple[Editor, Dropper | None]:
        """Both keep state, so each pass over the file gets its own."""
        job = self.job
        dropped = self.job.dropped
        editor = Editor(job.removal, dropped.copies if dropped else None, self.scrubber, self.keeps_length)
        return editor, self.scrubber.dropper(dropped.events, job.transcript, dropped.tied) if dropped else None

    def note(self, place: str, changes: Iterable[tuple[str, str]]) -> None:
        self.records += 1
        for before, after in changes:
            if len(self.excerpts) < EXCERPTS_PER_FILE:
                masker = self.job.redactor.within(before)
                terms = terms_in(masker.text(before), self.job.removal.texts)
                self.excerpts.append(excerpt(place, masker.text(before), masker.text(after), terms))
            else:
                self.unshown_changes += 1


def changed_since(path: str) -> DejavuError:
    return DejavuError(f"{path} changed since the scrub was planned: close its agent and try again")
