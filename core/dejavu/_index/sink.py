"""The sink that turns what a reader says into blocks."""

from __future__ import annotations

import marshal
import os
from collections.abc import Iterable, Iterator

from dejavu._base.credentials.scan import CredentialScan
from dejavu._base.model import Session, is_topic_branch
from dejavu._base.text.matching import to_utf8
from dejavu._index.blocks import (
    BLOCK_BYTES,
    COMMANDS,
    DEEDS,
    DEPTHS,
    DIALOGUE,
    INJECTED,
    OUTPUT,
    STORED_CHANNELS,
    THINKING,
    Block,
    Codec,
    Packed,
)
from dejavu._index.deeds import deeds_in_call, errors_in
from dejavu._index.events import NO_EVENT, EventLog
from dejavu._index.git_hints import RESULTS_AFTER_GIT, hints_in_command, hints_in_output, runs_git
from dejavu._index.lock import show_progress
from dejavu._sources.content import argument_text
from dejavu._sources.sink import Sink
from dejavu._sources.targets import target_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO


#: A session's blocks wait in memory up to this size, and beyond it in a file without a name.
_HELD_BYTES = 16 << 20


class IndexSink(Sink):
    detailed = False

    def __init__(self, session: Session, codec: Codec, index_path: str, depth: int) -> None:
        super().__init__(session)
        self._keeps_output = depth >= DEPTHS[OUTPUT]
        #: Output is scanned even where it is not kept, since it is what shows a word in a prompt to be a password.
        self._scan = CredentialScan(session.credentials)
        self._codec = codec
        self._index_path = index_path
        #: The block being filled for each channel.
        self.open = {channel: Block() for channel in STORED_CHANNELS}
        self.abandoned: list[int] = []
        self.events = EventLog()
        #: The closed blocks that are in memory. They follow the `spilled` ones.
        self.held: dict[str, list[Packed]] = {channel: [] for channel in STORED_CHANNELS}
        self._held_bytes = 0
        self._overflow: IO[bytes] | None = None
        self._overflow_writes = 0
        self._branches = set(session.branches.split())
        self._hints = set(session.git_hints.split())
        #: The branches and pull requests that the deeds name already.
        self._named = self._hints | session.recorded_branches
        #: How many more results may be git's. A read that continues may begin with one.
        self._git_results = RESULTS_AFTER_GIT if session.messages else 0

    def message(self, role: str, text: str, block: int | None, injected: bool, note: str, shown: str) -> None:
        self._say(role, text, injected or self.hidden, self._count_event())

    def _say(self, role: str, text: str, injected: bool, place: int) -> None:
        self._scan.add(text)
        channel = INJECTED if injected else DIALOGUE
        messages = self.open[channel]
        if messages.texts and messages.positions[-1] == self.position and messages.tags[-1] == role:
            # A record's text blocks are one message.
            if messages.places[-1] == NO_EVENT:
                messages.places[-1] = place
            elif place != NO_EVENT:
                self.events.joins.setdefault(messages.places[-1], []).append((len(messages.texts[-1]) + 1, place))
            messages.texts[-1] += b" " + to_utf8(text)
        else:
            self._add(channel, text, role, place)
            self.note_message(role, text, injected)

    def aside(self, role: str, text: str) -> None:
        if text and not text.isspace():
            self._say(role, text, True, NO_EVENT)

    def attachment(self, role: str, label: str, block: int | None = None) -> None:
        self._count_event()

    def think(self, text: str, block: int | None = None) -> None:
        if text and not text.isspace():
            self._scan.add(text)
            place = self._count_event()
            if self._keeps_output:
                self._add(THINKING, text, None, place)

    def call(self, call_id: str, name: str, arguments: object, block: int | None = None) -> None:
        place = self._count_event()
        if text := argument_text(arguments):
            self._scan.add_value(arguments)
            if self.session.lacks_subject:
                self.note_call(text)
            target = target_of(arguments)
            self._add(COMMANDS, text, target, place)
            if target is not None:
                for line in deeds_in_call(arguments, target, text):
                    self._add(DEEDS, line.removeprefix(self.session.cwd + "/"), COMMANDS, place)
            if not target and runs_git(text):
                self._git_results = RESULTS_AFTER_GIT
                self._hints.update(hints_in_command(text))

    def result(
        self, call_id: str, output: str, is_error: bool = False, name: str = "", block: int | None = None
    ) -> None:
        place = self._count_event()
        self._scan.add(output)
        if self._git_results:
            self._git_results -= 1
            for hint in hints_in_output(output):
                self._hints.add(hint)
                self._name(hint, place)
        for line in errors_in(output, is_error):
            self._add(DEEDS, line, OUTPUT, place)
        if self._keeps_output and output:
            self._add(OUTPUT, output, None, place)

    def on_branch(self, name: str) -> None:
        self._branches.add(name)
        self._name(name)

    def linked(self, address: str) -> None:
        self._hints.add(address)
        self._name(address)

    def _name(self, hint: str, place: int = NO_EVENT) -> None:
        """A branch, or a pull request as people write it, is a deed once."""
        if hint and hint not in self._named and is_topic_branch(hint):
            self._named.add(hint)
            self._add(DEEDS, f"PR #{hint.rpartition('/')[2]} {hint}" if "://" in hint else hint, OUTPUT, place)

    def abandon(self, positions: Iterable[int]) -> None:
        self.abandoned.extend(positions)

    def _count_event(self) -> int:
        """Its place in the log. Whatever `EventCollector` makes an event of must be counted."""
        if self.hidden:
            return NO_EVENT
        positions = self.events.positions
        positions.append(self.position)
        return len(positions) - 1

    def _add(self, channel: str, text: str, tag: str | None, place: int) -> None:
        block = self.open[channel]
        if block.size > BLOCK_BYTES:
            self._close(channel)
            block = self.open[channel]
        try:
            data = text.encode()
        except UnicodeEncodeError:
            data = to_utf8(text)
        block.texts.append(data)
        block.positions.append(self.position)
        block.places.append(place)
        block.timestamps.append(self.timestamp)
        block.tags.append(tag)
        block.size += len(data)

    def _close(self, channel: str) -> None:
        packed = self._codec.pack(channel, self.open[channel])
        self.open[channel] = Block()
        self.held[channel].append(packed)
        self._held_bytes += len(packed[1])
        if self._held_bytes > _HELD_BYTES:
            import tempfile

            folder = os.path.dirname(self._index_path) or None
            self._overflow = self._overflow or tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
            marshal.dump(self.held, self._overflow)
            self.held = {channel: [] for channel in STORED_CHANNELS}
            self._held_bytes = 0
            self._overflow_writes += 1
            show_progress(self._index_path)

    def finish(self) -> None:
        self._name(self.session.branch)
        self.session.credentials = self._scan.found()
        self.session.branches = "\n".join(sorted(self._branches - {"", self.session.branch}))
        self.session.git_hints = "\n".join(sorted(self._hints - self.session.recorded_branches))
        for channel, block in self.open.items():
            if block.texts:
                self._close(channel)

    def spilled(self) -> Iterator[tuple[str, Packed]]:
        """The closed blocks that did not fit in memory, each channel's in order, once."""
        if self._overflow:
            with self._overflow as file:
                file.seek(0)
                for _ in range(self._overflow_writes):
                    for channel, blocks in marshal.load(file).items():
                        yield from ((channel, packed) for packed in blocks)
