"""What a reader tells about a session, record by record.

Each agent has one reader. The index, the transcript and any other consumer are sinks for it.
"""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.model import ASSISTANT, USER, Json, Session
from dejavu._base.text.matching import text_key
from dejavu._base.text.units import shorten
from dejavu._base.titles import FROM_PROMPT, FROM_REPLY, project_words
from dejavu._sources import carried
from dejavu._sources.hook_context import split_appended, split_hook_context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.readonly import OpenDatabases
    from dejavu._sources.diffs import FileEdit
    from dejavu._sources.file_records import Backup, FileRecord

OPENING_CHARS = 300
#: A vague title is completed from the talk of no later turn than this.
_TITLE_PROMPTS = 4


class Sink:
    """Ignores everything; a subclass takes what it needs. Texts must be `str`, and may be blank."""

    #: Whether calls' ids and names, errors, subagent links and usage matter. If not, readers skip them.
    detailed = True
    #: Whether a detailed sink counts tokens. If not, readers need not tell them.
    wants_usage = True
    #: Whether a detailed sink follows the text of files. If not, readers need not tell `found` and `backed_up`.
    wants_files = False
    #: Set by one who reads many sessions in a row.
    databases: OpenDatabases | None = None
    #: Where the next call runs, if the agent records that with each.
    folder = ""

    def __init__(self, session: Session) -> None:
        #: The reader fills in what it learns: id, folder, title, lineage.
        self.session = session
        self.position = 0
        self.timestamp = ""
        self.ref: Json | None = None
        self.hidden = False

    def record(self, position: int, timestamp: str, ref: Json | None = None, hidden: bool = False) -> None:
        """Start a record. Events are ordered by `position`; without a `ref` it is also their line.

        An empty `ref` means that there is none. What a `hidden` record holds is searchable, but is no event.
        """
        self.position = position
        self.timestamp = timestamp
        self.ref = ref
        self.hidden = hidden

    def say(
        self, role: str, text: str, block: int | None = None, injected: bool = False, note: str = "", shown: str = ""
    ) -> None:
        """Dialogue. `shown` replaces the text in the event, where that adds stand-ins for attachments."""
        if not text or text.isspace():
            return
        if role == USER and not injected:
            added, typed = split_hook_context(text)
            if added and typed:
                self.aside(USER, added)
            injected = not typed
            text = typed or text
            shown = shown and split_hook_context(shown)[1]
        elif not self.session.models and role == ASSISTANT and text.startswith(carried.SIGN):
            injected = self._is_from_carrying(text) or injected
        self.message(role, text, block, injected, note, shown)

    def _is_from_carrying(self, text: str) -> bool:
        """Our messages all come before any model's, which may imitate them."""
        session = self.session
        if session.carried_from:
            return False
        if origin := carried.origin_in(text):
            session.carried_from = origin
            session.carried_until = self.position
            session.origin = session.origin or carried.named_by(origin)[1]
        return bool(origin) or text.startswith(carried.STEPS_HEADING)

    def message(self, role: str, text: str, block: int | None, injected: bool, note: str, shown: str) -> None:
        """What a subclass gets of `say`: never blank, and without what hooks added to the user's words."""

    def aside(self, role: str, text: str) -> None:
        """Injected text that `search` can find, but that is no event."""

    def own_output(self, output: str) -> str:
        """A result without what hooks put after it, for the agents that store the two as one."""
        added, own = split_appended(output)
        if added:
            self.aside(USER, added)
        return own

    def attachment(self, role: str, label: str, block: int | None = None) -> None:
        """A stand-in such as `[image]`: an event that is not searchable."""

    def think(self, text: str, block: int | None = None) -> None:
        """Readable reasoning."""

    def call(self, call_id: str, name: str, arguments: object, block: int | None = None) -> None:
        """A tool call."""

    def result(
        self, call_id: str, output: str, is_error: bool = False, name: str = "", block: int | None = None
    ) -> None:
        """A tool's answer."""

    def exited(self, call_id: str, code: int | None) -> None:
        """A call's exit status, told before or after its result. Not 0 is an error; None is one without a code."""

    def spawned(self, call_id: str, child: str) -> None:
        """A call started the subagent whose `full_id` is `child`."""

    def relayed(self, call_id: str) -> None:
        """This hidden record is of the subagent that a call started. Its work counts, unless its own file has it.

        Without a call, as for an agent that has no tools, it counts under the event before it.
        """

    def edited(self, call_id: str, edits: list[FileEdit]) -> None:
        """Changes that the agent recorded as made, by a call already told. They count in place of what it asks for."""

    def found(self, call_id: str, record: FileRecord) -> None:
        """What the agent recorded of a file's text, with a call that was already told and that went through."""

    def backed_up(self, backup: Backup) -> None:
        """The agent copied a file aside. The same copy may be told many times."""

    def ran(self, call_id: str, command: str, output: str, code: int | None) -> None:
        """A command that the agent recorded as ended, such as a script's or one in the background.

        Those of a call count in place of what it and its result show. None is a failure without a code.
        """

    def backgrounded(self, call_id: str) -> None:
        """A call's result does not say how its command ended. Only `ran` can."""

    def disown(self, call_id: str) -> None:
        """A call was imported from another agent, in whose session its edits and commands count."""
        self.edited(call_id, [])
        self.backgrounded(call_id)

    def usage(
        self, reply: str, model: str, fresh: int, output: int, cache_read: int, cache_write: int,
        *, hour_write: int = 0, tier: str = "", is_sum: bool = False,
    ) -> None:  # fmt: skip
        """Tokens of one reply. `fresh` is input that was not cached, and `output` includes reasoning.

        `reply` is the same wherever a store repeats or copies that reply, and the last report counts. `hour_write` is
        the part of `cache_write` that is kept for an hour, and `tier` is one of `model.TIERS`, or "" for the standard
        one. `is_sum` says that these are several requests, whose sizes are unknown.
        """

    def on_branch(self, name: str) -> None:
        """This record was written on that git branch. Every sink is told at least each change."""

    def linked(self, address: str) -> None:
        """The agent tied the session to the pull request at that address."""

    def stopped(self, position: int) -> None:
        """The user interrupted the turn at that record, for an agent that marks this with no event."""

    def limit(self, name: str, minutes: int, used_percent: float, resets: str) -> None:
        """How much of an allowance for so many minutes was used up, and when it starts anew, as the agent was told."""

    def abandon(self, positions: Iterable[int]) -> None:
        """These records are not on the active branch."""

    def note_model(self, name: object) -> None:
        """A model replied. Unlike `usage`, every sink is told this."""
        models = self.session.models
        if name not in models and isinstance(name, str) and name.strip():
            models.append(name)

    def skip_record(self, error: Exception) -> None:
        """Reading a record raised one of `MALFORMED`. Unless its JSON is broken, the reader is to blame."""
        from dejavu._sources import faults

        self.session.broken += 1
        if not faults.is_bad_json(error):
            self.session.problem = self.session.problem or faults.reader_fault(error)

    def note_message(self, role: str, text: str, injected: bool) -> None:
        """Keep the session's counts, times and opening prompt. Subclasses call this once per visible message."""
        session = self.session
        timestamp = self.timestamp
        session.messages += 1
        if not injected:
            session.dialogue_chars += len(text)
        if timestamp > session.updated:
            session.updated = timestamp
        if timestamp and (not session.started or timestamp < session.started):
            session.started = timestamp
        if injected:
            return
        if role == USER:
            session.prompts += 1
        if role == USER and not session.opening:
            self._note_opening(text.strip())
        elif session.has_vague_title and session.subject_rank < FROM_PROMPT and session.prompts <= _TITLE_PROMPTS:
            # Only a plan's title can improve on the first turn's findings.
            if role != USER and session.subject_rank == FROM_REPLY and session.prompts > 1 and text[:2] != "# ":
                return
            from dejavu._sources.titles import subject_in_prompt, subject_in_reply

            subject_in = subject_in_prompt if role == USER else subject_in_reply
            self._note_subject(*subject_in(text, project_words(session.cwd)))

    def note_call(self, text: str) -> None:
        """Takes a call's `argument_text`, while a subject is lacking: "commit this" is known by what was committed."""
        if " commit " in text or "gh pr create" in text:
            from dejavu._sources.titles import is_vague, repeats, subject_in_call

            session = self.session
            known = project_words(session.cwd)
            rank, subject = subject_in_call(text, known)
            if not session.has_partial_title:
                self._note_subject(rank, subject)
            elif not is_vague(subject, known):  # "Bump the version" says less than the prompt does.
                self._note_subject(rank, "" if repeats(subject, session.derived_title, known) else subject)

    def _note_subject(self, rank: int, subject: str) -> None:
        session = self.session
        # Of the replies to the first prompt, the last has the findings.
        is_later_reply = rank == session.subject_rank == FROM_REPLY and session.prompts == 1
        if rank > session.subject_rank or is_later_reply:
            session.subject_rank = rank
            session.subject = subject

    def _note_opening(self, prompt: str) -> None:
        from dejavu._sources.titles import is_vague, title_and_rest

        session = self.session
        session.opening = shorten(prompt, OPENING_CHARS)
        session.derived_title, has_rest = title_and_rest(prompt)
        session.has_vague_title = is_vague(session.derived_title, project_words(session.cwd))
        if has_rest and not session.has_vague_title:  # It may be a preamble, and only an outcome can show that.
            session.has_vague_title = True
            session.subject_rank = FROM_PROMPT
        if self.timestamp and not session.family:  # A fork copies its first prompt, timestamp included.
            session.family = f"{text_key(session.source + self.timestamp + prompt):x}"
