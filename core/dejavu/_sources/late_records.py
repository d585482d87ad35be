"""Ties what an agent records later, such as a diff or the end of a background command, to the call behind it."""

from __future__ import annotations

from dejavu._sources.content import fields_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._sources.diffs import FileEdit
    from dejavu._sources.sink import Sink


class LateRecords:
    """It keeps nothing for a sink that is not `detailed`, and then imports nothing: that would slow a search."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        #: By id: a call's name and arguments, and the call under which its work counts.
        self._calls: dict[str, tuple[str, object, str]] = {}
        #: By the agent's handle for a command in the background: its call, and what it has printed.
        self._running: dict[str, tuple[str, list[str]]] = {}

    def call(self, call_id: str, name: str, arguments: object, block: int | None = None) -> None:
        """Tells the sink of a call, and remembers it."""
        self._sink.call(call_id, name, arguments, block)
        self.note(call_id, name, arguments, call_id)

    def note(self, call_id: str, name: str, arguments: object, owner: str) -> None:
        """A call that is no event, such as a subagent's. Its work counts as the `owner`'s."""
        if not self._sink.detailed:
            return
        if call_id in self._calls:  # The id now means another call.
            self._running = {handle: run for handle, run in self._running.items() if run[0] != call_id}
        self._calls[call_id] = (name, arguments, self.owner_of(owner) if owner != call_id else owner)

    def owner_of(self, call_id: str) -> str:
        return self._calls[call_id][2] if call_id in self._calls else call_id

    def arguments_of(self, call_id: str) -> object:
        return self._calls[call_id][1] if call_id in self._calls else None

    def edited(self, call_id: str, diff: str) -> None:
        """A call that went through left this unified diff. It counts if the call is about just one file."""
        if diff and call_id in self._calls:
            self._tell_edits(call_id, edits := self._edits(call_id, diff))
            if self._sink.wants_files and len(edits) == 1:
                from dejavu._sources.file_records import FileRecord, numbered_hunks

                self._sink.found(self.owner_of(call_id), FileRecord(edits[0].path, hunks=numbered_hunks(diff)))

    def ran(self, call_id: str, output: str, code: int | None) -> None:
        if command := self._command(call_id):
            self._sink.ran(self.owner_of(call_id), command, output, code)

    def settled(self, call_id: str, output: str, code: int | None, diff: str = "") -> None:
        """All that a call which is no event did. A failure without a code is None."""
        if call_id in self._calls:
            self.ran(call_id, output, code)
            edits = self._edits(call_id, diff)
            self._tell_edits(call_id, [edit for edit in edits if code == 0 or (code and edit.is_saved_by_shell)])

    def started(self, call_id: str, handle: str, output: str = "") -> None:
        """A call returned while its command went on."""
        if self._command(call_id):
            self._sink.backgrounded(self.owner_of(call_id))
            self._running[handle] = (call_id, [output])

    def printed(self, handle: str, output: str) -> None:
        if handle in self._running:
            self._running[handle][1].append(output)

    def ended(self, handle: str, output: str, code: int | None) -> None:
        """Only the first report of a command's end counts."""
        if handle in self._running:
            call_id, printed = self._running.pop(handle)
            self.ran(call_id, "\n".join(filter(None, [*printed, output])), code)

    def _command(self, call_id: str) -> str:
        if call_id not in self._calls:
            return ""
        from dejavu._sources.commands import commands_and_patch
        from dejavu._sources.targets import target_of

        arguments = self.arguments_of(call_id)
        return "" if target_of(arguments) else "\n".join(commands_and_patch(arguments, fields_of(arguments))[0])

    def _edits(self, call_id: str, diff: str) -> list[FileEdit]:
        from dejavu._sources.edits import edits_of
        from dejavu._sources.recorded import edit_in

        asked = edits_of(*self._calls[call_id][:2])
        if len(asked) == 1 and asked[0].action != "delete" and (made := edit_in(asked[0].path, diff)):
            return [made._replace(moved_from=asked[0].moved_from)]
        return asked

    def _tell_edits(self, call_id: str, edits: list[FileEdit]) -> None:
        if edits:
            self._sink.edited(self.owner_of(call_id), edits)
