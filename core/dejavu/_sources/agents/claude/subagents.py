"""Subagents' rows inside their parent's transcript: inline in version 1.0, and later repeated in `progress` rows."""

from __future__ import annotations

from dejavu._base.model import ASSISTANT, Json, is_random_id
from dejavu._base.times import from_stored
from dejavu._sources.agents.claude.usage import tell_usage
from dejavu._sources.agents.claude.work import Work
from dejavu._sources.content import content_blocks, fields_of, output_text, text_of
from dejavu._sources.sink import Sink

AGENT_TOOLS = ("Task", "Agent")


class Subagents:
    def __init__(self, sink: Sink, work: Work) -> None:
        self._sink = sink
        self._work = work
        #: The calls that started one: the latest, all by their prompt, and by the id of each inline row.
        self._latest = ""
        self._by_prompt: dict[str, str] = {}
        self._by_row: dict[str, str] = {}
        #: A call or a result may be repeated in several `progress` rows.
        self._seen: set[tuple[str, str]] = set()

    def started(self, call_id: str, arguments: object) -> None:
        self._latest = self._by_prompt[text_of(fields_of(arguments).get("prompt"))] = call_id

    def inline(self, record: Json, content: object) -> None:
        """Such a row names no call, but the first of its chain repeats the call's prompt."""
        starter = self._by_row.get(text_of(record.get("parentUuid")))
        starter = starter or self._by_prompt.get(output_text(content), self._latest)
        self._by_row[text_of(record.get("uuid"))] = starter
        self._sink.relayed(starter)

    def progress(self, record: Json, line: int) -> None:
        """Only its work is told. The index skips these rows, so their words must not count as messages."""
        data = fields_of(record.get("data"))
        if data.get("type") not in ("agent_progress", "skill_progress"):
            return
        sink = self._sink
        row = fields_of(data.get("message"))
        message = fields_of(row.get("message"))
        sink.record(line, from_stored(row.get("timestamp") or record.get("timestamp")), None, hidden=True)
        sink.relayed(text_of(record.get("parentToolUseID")))
        sink.folder = text_of(row.get("cwd") or record.get("cwd"))
        has_vague_title = sink.session.has_vague_title
        sink.session.has_vague_title = False  # Nor may their commits complete the title.
        for at, block in enumerate(content_blocks(message.get("content"))):
            kind = text_of(block.get("type"))
            call_id = text_of(block.get("id") or block.get("tool_use_id"))
            if (kind, call_id) in self._seen and is_random_id(call_id):
                continue
            self._seen.add((kind, call_id))
            if kind == "tool_use":
                self._work.call(call_id, text_of(block.get("name")), block.get("input"), at)
            elif kind == "tool_result":
                details = fields_of(row.get("toolUseResult"))
                failed = bool(block.get("is_error") or details.get("interrupted"))
                output = output_text(block.get("content"))
                self._work.result(call_id, output, failed, details, at)
        sink.session.has_vague_title = has_vague_title
        if sink.wants_usage and row.get("type") == ASSISTANT and message.get("id"):
            tell_usage(sink, message)
