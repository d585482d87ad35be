"""Claude Code's records: a tree of rows, with one row for each block of a reply."""

from __future__ import annotations

from dejavu._base.ids import is_uuid
from dejavu._base.model import ASSISTANT, COMPACTION, USER
from dejavu._base.times import from_stored
from dejavu._sources.agents.claude.prompts import PromptQueue, say_user_text
from dejavu._sources.base import MustRereadError
from dejavu._sources.content import IMAGE, count_of, is_injected, number_after, output_text, text_of
from dejavu._sources.decoding import OUTPUT_ONLY, Shape, side_document
from dejavu._sources.files import stem
from dejavu._sources.lines import LineReader
from dejavu._sources.tree import PREVIOUS, Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.model import Json
    from dejavu._sources.sink import Sink

_BLOCK = {"type": None, "text": None, "input": None, "thinking": None, "content": OUTPUT_ONLY}
_ROW = (
    "type", "subtype", "uuid", "parentUuid", "logicalParentUuid", "timestamp", "cwd", "gitBranch", "sessionId",
    "requestSessionId", "isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage", "customTitle", "aiTitle",
    "summary", "leafUuid", "operation", "content",
)  # fmt: skip
_BOOKKEEPING = {
    "agent-name", "agent-color", "agent-setting", "api-request", "atis-latch", "bridge-session", "cost-state",
    "file-history-snapshot", "last-prompt", "mode", "permission-mode", "pr-link", "tag", "worktree-state",
}  # fmt: skip
#: The model of a reply that Claude Code wrote itself.
_NO_MODEL = "<synthetic>"
_SUMMARY_TITLE, _AI_TITLE, _CUSTOM_TITLE = 1, 2, 3


class ClaudeReader(LineReader):
    shape = Shape(
        {
            **dict.fromkeys(_ROW),
            "message": {"id": None, "model": None, "content": _BLOCK},
            "attachment": {"type": None, "commandMode": None, "isMeta": None, "prompt": _BLOCK},
        }
    )

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        self._continuing = state is not None
        self._tree = Tree(state[0] if state else None)
        self._title_rank: int = state[1] if state else 0
        self._queue = PromptQueue()
        self._summaries: list[tuple[str, str]] = []
        self._calls = 0

    def feed(self, record: Json, line: int) -> None:
        kind = record.get("type")
        if kind == ASSISTANT or kind == USER:  # noqa: SIM109 - the hottest line of a first index
            self._message(record, kind, line)
        elif "uuid" in record and (kind in ("attachment", "system", "progress") or "parentUuid" in record):
            self._link(record, kind, line)
        elif kind == "queue-operation":
            text, timestamp = output_text(record.get("content")), from_stored(record.get("timestamp"))
            self._queue.apply(record.get("operation"), text, line, timestamp, self._tree.tip)
        elif kind == "custom-title":
            self._offer_title(record.get("customTitle"), _CUSTOM_TITLE)
        elif kind == "ai-title":
            self._offer_title(record.get("aiTitle"), _AI_TITLE)
        elif kind == "summary":
            if self._continuing:
                raise MustRereadError
            self._summaries.append((text_of(record.get("leafUuid")), text_of(record.get("summary"))))
        elif kind == "attachment":
            self._link(record, kind, line)
        elif kind not in _BOOKKEEPING:
            return
        self.recognised = True

    def finish(self) -> Any:
        settled = not (self._queue.waiting or self._queue.absorbed)
        self._say_queued()
        for leaf, summary in self._summaries:
            if leaf in self._tree:  # Otherwise it names another session.
                self._offer_title(summary, _SUMMARY_TITLE)
        self.sink.abandon(self._tree.abandoned())
        session = self.session
        if session.subagent and not self._continuing:
            session.title = session.title or _subagent_description(session.locator)
            # Version 2.0 greets its helpers at every launch.
            warm_up = session.opening == "Warmup" or (not session.prompts and session.messages == 1)
            session.stub = warm_up and not self._calls and "/" not in session.part and bool(session.part)
        return (self._tree.window(), self._title_rank) if settled and not session.stub else None

    def _offer_title(self, title: object, rank: int) -> None:
        if rank >= self._title_rank and text_of(title).strip():
            self.session.title, self._title_rank = text_of(title), rank

    def _note_session(self, record: Json) -> None:
        session = self.session
        session.cwd, session.branch = text_of(record.get("cwd")), text_of(record.get("gitBranch"))
        owner = text_of(record.get("sessionId")).lower()
        if session.subagent and not session.id and is_uuid(owner):
            session.id, session.parent, session.part = owner, owner, stem(session.locator)

    def _link(self, record: Json, kind: object, line: int) -> None:
        """A row that is no message. It holds the branch together, and may carry a prompt typed during a turn."""
        if not self.session.cwd:
            self._note_session(record)
        if record.get("isSidechain") and not self.session.subagent:
            return
        key, parent = record.get("uuid") or line, record.get("parentUuid", PREVIOUS)
        if kind == "progress":
            self._tree.hang(key, parent, line)
            return
        if parent is None and record.get("subtype") == "compact_boundary":
            parent = record.get("logicalParentUuid") or PREVIOUS
        if not self._tree.add(key, parent, line, follows=True) or kind != "attachment":
            return
        attachment = record["attachment"]
        if attachment.get("type") == "queued_command":
            self._queue.delivered(output_text(attachment.get("prompt")))
            if attachment.get("commandMode", "prompt") == "prompt":
                self.sink.record(line, from_stored(record.get("timestamp")))
                self._content(record, USER, attachment.get("prompt"))

    def _message(self, record: Json, role: str, line: int) -> None:
        """Most of a first index is spent here and in `_content`."""
        session, sink, get = self.session, self.sink, record.get
        if not session.cwd:
            self._note_session(record)
        message = get("message") or {}
        content: Any = message.get("content")
        reply = message.get("id")
        is_result = False
        if role == USER and type(content) is list:
            for block in content:
                is_result = is_result or (type(block) is dict and block.get("type") == "tool_result")
        inline_subagent = get("isSidechain") is True and not session.subagent
        if not inline_subagent:
            # Each of several parallel results hangs off its own call, so all but one are dead ends.
            if not self._tree.add(get("uuid") or line, get("parentUuid", PREVIOUS), line, reply, is_result):
                return
            if role == USER and not is_result:
                self._settle_queue(record, content)
        if role == ASSISTANT and (model := message.get("model")) not in session.models and model != _NO_MODEL:
            sink.note_model(model)
        if is_result and len(content) == 1 and not sink.wants_output:
            if not inline_subagent:
                sink.skip_result(line)
            return
        sink.record(line, from_stored(get("timestamp")), None, inline_subagent)
        self._content(record, role, content)
        if "requestSessionId" in record and record["requestSessionId"] != session.id and not session.subagent:
            session.origin = text_of(record["requestSessionId"])
        if sink.detailed and sink.wants_usage and isinstance(usage := message.get("usage"), dict):
            names = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
            key = text_of(reply) or f"{session.locator}:{line}"
            sink.usage(key, text_of(message.get("model")), *(count_of(usage.get(name)) for name in names))

    def _settle_queue(self, record: Json, content: object) -> None:
        if self._queue.waiting or self._queue.absorbed:
            text = output_text(content)
            self._queue.delivered(text)
            if not record.get("isMeta") and not is_injected(text):
                self._say_queued()

    def _content(self, record: Json, role: str, content: Any) -> None:
        sink = self.sink
        if type(content) is str:
            self._text(record, role, content, None)
            return
        for at, block in enumerate(content or ()):
            kind = block.get("type") if type(block) is dict else None
            if kind in ("tool_use", "server_tool_use"):
                self._calls += 1
                call_id, name = (text_of(block.get("id")), text_of(block.get("name"))) if sink.detailed else ("", "")
                sink.call(call_id, name, block.get("input"), at)
            elif kind == "text":
                self._text(record, role, text_of(block.get("text")), at)
            elif kind == "thinking":
                sink.think(text_of(block.get("thinking")), at)
            elif kind == "tool_result":
                self._result(record, block, at)
            elif kind == "image":
                sink.attachment(role, IMAGE, at)

    def _text(self, record: Json, role: str, text: str, block: int | None) -> None:
        if role == ASSISTANT:
            is_error = record.get("isApiErrorMessage") is True or record["message"].get("model") == _NO_MODEL
            self.sink.say(role, text, block, is_error)
        elif record.get("isCompactSummary"):
            self.sink.say(role, text, block, True, COMPACTION)
        elif (record.get("attachment") or record).get("isMeta"):
            self.sink.say(role, text, block, True)
        else:
            say_user_text(self.sink, text, block)

    def _result(self, record: Json, block: Json, at: int) -> None:
        sink, output = self.sink, output_text(block.get("content"))
        if not sink.detailed:
            sink.result("", output)
            return
        call_id, details = text_of(block.get("tool_use_id")), record.get("toolUseResult")
        details = details if isinstance(details, dict) else {}
        failed = bool(block.get("is_error") or details.get("interrupted"))
        sink.result(call_id, output, failed, block=at)
        if failed and output.startswith("Exit code "):
            sink.exited(call_id, number_after(output, "Exit code "))
        if agent := text_of(details.get("agentId")):
            sink.spawned(call_id, f"{self.session.id}/subagents/agent-{agent}")

    def _say_queued(self) -> None:
        for text, line, timestamp, tip in self._queue.take():
            self._tree.hang(line, tip, line)
            self.sink.record(line, timestamp)
            say_user_text(self.sink, text, None)


def _subagent_description(transcript: str) -> str:
    return text_of(side_document(transcript.removesuffix(".jsonl") + ".meta.json").get("description"))
