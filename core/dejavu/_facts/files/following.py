"""One file, as steps read and edit it."""

from __future__ import annotations

from collections.abc import Iterator

from dejavu._facts.files import fitting, trust
from dejavu._facts.files.steps import Edit, FileStep, Read
from dejavu._facts.files.texts import (
    ASSUMED_ENDS,
    NO_BASE,
    UNCHECKED,
    Basis,
    Change,
    Surroundings,
    Text,
    Version,
    absent,
)
from dejavu._sources.file_records import Excerpt

_REWOUND = "a rewind came before an edit, and nothing tells whether it put the file back"
#: Within so short a time nobody has changed and committed the file, so git need not be asked.
_SAME_BREATH_SECONDS = 5


class FollowedFile:
    def __init__(self, path: str, around: Surroundings) -> None:
        self.path = path
        self._around = around
        self.text = Text()
        #: When it was last changed or seen whole; 0 if never.
        self.since = 0.0
        #: An older commit lacks what is known to have been done, unless git may have put such a one back.
        self.earliest_commit = 0.0
        self.is_created = False
        #: The parts that were read since the text was last known.
        self._excerpts: list[Excerpt] = []
        #: The last text that was known, and the one before a branch that was rewound.
        self._known = self._before_rewind = Text()

    def set(self, step: FileStep, change: Change, text: Text, precedes: bool = False) -> Version:
        version = Version(step, self.path, change, text, self.text, precedes)
        self.text = text
        self._known = text if text.content is not None else self._known
        if change != "noted":
            self.since = self.earliest_commit = step.time or 1.0
            self._excerpts = []
        return version

    def read(self, step: Read) -> Iterator[Version]:
        excerpt = step.excerpt
        if excerpt.is_whole:
            yield from self._see(step, excerpt, "read")
            return
        if self.text.content is not None:
            if trust.agrees(self.text.content, excerpt):
                return
            earliest = self.earliest_commit
            yield self.set(step, "found", Text(missing="a later read shows that something else had changed it"))
            self.earliest_commit = earliest
        self._excerpts.append(excerpt)
        if whole := fitting.joined(self._excerpts):
            yield from self._see(step, whole, "read")

    def _see(self, step: FileStep, seen: Excerpt, basis: Basis) -> Iterator[Version]:
        """The whole file was seen."""
        old = self.text
        if old.is_whole and trust.agrees(old.content or "", seen):
            doubts = (ASSUMED_ENDS,) if ASSUMED_ENDS in old.doubts and not seen.is_exact else ()
            text = Text(old.content, basis, missing="") if old.basis == "git" else old
            yield self.set(step, "noted", text._replace(doubts=doubts))
            self.since = self.earliest_commit = step.time
            return
        text = trust.taken(self._around, step, self.path, seen, basis, self._known)
        if (text.content, text.missing) != (old.content, old.missing):
            yield self.set(step, "found", text, precedes=isinstance(step, Edit))

    def edit(self, step: Edit) -> Iterator[Version]:
        """The last version is the step's own."""
        is_seen = False
        if original := self._original(step):
            is_seen = True
            yield from self._see(step, *original)
        if step.call.abandoned and self._before_rewind.content is None:
            self._before_rewind = self.text
        content = fitting.written(step)
        if step.record.is_new and not is_seen:
            self.text = absent()
        elif not is_seen and (content is not None or step.edit.action == "delete"):
            yield from self.find_original(step)
        if step.edit.action == "delete":
            yield self.set(step, "deleted", absent("the agent deleted it"))
        elif content is None:
            yield from self._change(step, is_seen)
        else:
            self.is_created = self.is_created or self.text.content is None
            is_write = step.edit.action == "write" or step.request().content is not None
            missing = trust.flaw(self._around, step, self.path, content, self.text)
            text = Text(content, "write" if is_write else "recorded", missing=missing)
            yield self.set(step, "written" if is_write else "edited", text)
        if not step.call.abandoned:
            self._before_rewind = Text()

    def _original(self, step: Edit) -> tuple[Excerpt, Basis] | None:
        """What the agent kept of the text before an edit."""
        before = step.record.before
        backup = self._around.backup(step) if step.backup else None
        if backup is not None and (trust.agrees(backup, before) if before else fitting.starts_from(step, backup)):
            return Excerpt(backup), "backup"
        return (before, "recorded") if before else None

    def find_original(self, step: FileStep) -> Iterator[Version]:
        """For a step that replaces, moves or deletes the file, and so needs no base."""
        is_checked = isinstance(step, Edit) and bool(step.record.hunks)
        if self.text.is_absent and not is_checked:
            return
        for base in self._bases(step):
            if not isinstance(step, Edit) or fitting.starts_from(step, base.content or ""):
                if base.content is not self.text.content:
                    is_guess = base.basis == "git" and not is_checked
                    yield self.set(step, "found", base._replace(doubts=(UNCHECKED,)) if is_guess else base, True)
                return
        if is_checked and isinstance(step, Edit) and any(hunk.old for hunk in step.record.hunks):
            self.text = Text(missing="history holds only a part of the text that it had before")

    def _change(self, step: Edit, is_seen: bool) -> Iterator[Version]:
        for base in [self.text] if is_seen else self._bases(step):
            if base.content is not None and (content := fitting.made(step, base.content)) is not None:
                if base.content is not self.text.content:
                    yield self.set(step, "found", base, precedes=True)
                missing = base.missing or trust.flaw(self._around, step, self.path, "\n".join(step.edit.added), base)
                yield self.set(step, "edited", base._replace(content=content, edits=base.edits + 1, missing=missing))
                return
        request = step.request()
        creates = bool(request.replacements) and not request.replacements[0].old and not self.since
        if (creates or self.text.is_absent) and (content := fitting.made(step, "")) is not None:
            self.text = absent()
            missing = trust.flaw(self._around, step, self.path, content, self.text)
            yield self.set(step, "written", Text(content, "write", missing=missing))
            return
        if not any(request) and not step.record.hunks:
            missing = "the transcript does not tell the text of an edit"
        elif self.text.content is not None:
            missing = "an edit does not fit the text before it, so something else had changed the file"
        else:
            missing = NO_BASE if self.text.is_absent else self.text.missing
        self.text = self.text if is_seen or self.text.content is None else Text(missing=missing)
        yield self.set(step, "edited", Text(missing=missing))

    def _bases(self, step: FileStep) -> Iterator[Text]:
        """What the file may hold now, the likeliest first."""
        text = self.text
        if isinstance(step, Edit) and self._before_rewind.content is not None and not step.call.abandoned:
            fit = [it for it in (self._before_rewind, text) if it.content and fitting.starts_from(step, it.content)]
            yield from (it._replace(missing=_REWOUND) if fit[0].content != fit[-1].content else it for it in fit)
        if text.content is not None:
            # A commit since then holds what formatters and people did meanwhile.
            may_be_stale = isinstance(step, Edit) and step.time - self.since > _SAME_BREATH_SECONDS
            newer = next(self._around.committed(self.path, step, self.since), None) if may_be_stale else None
            if newer and not newer.is_redone and newer.content != text.content:
                yield newer.as_text()
            yield text
        for found in self._around.committed(self.path, step, self.earliest_commit):
            if all(trust.agrees(found.content, excerpt) for excerpt in self._excerpts):
                yield found.as_text()
