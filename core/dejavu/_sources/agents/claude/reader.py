"""Claude Code's records: a tree of rows, with one row for each block of a reply."""

from __future__ import annotations

from dejavu._base.model import ASSISTANT, COMPACTION, IN_TOOL, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.claude.branches import BETWEEN, RESULT, TURN, Branches
from dejavu._sources.agents.claude.facts import describe_subagent, is_headless, note_start
from dejavu._sources.agents.claude.prompts import PromptQueue, command_request, is_not_typed, say_user_text
from dejavu._sources.agents.claude.subagents import AGENT_TOOLS, Subagents
from dejavu._sources.agents.claude.tool_speech import PLAN_TOOLS, REPLY_KEYS, SIGNS, reply_in_call, speech_in_result
from dejavu._sources.agents.claude.usage import tell_logged_usage, tell_usage
from dejavu._sources.agents.claude.work import Work
from dejavu._sources.base import MustRereadError
from dejavu._sources.content import IMAGE, fields_of, output_text, text_of
from dejavu._sources.decoding import Shape
from dejavu._sources.lines import LineReader
from dejavu._sources.sink import Sink
from dejavu._sources.tree import PREVIOUS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


_BLOCK = dict.fromkeys(("type", "text", "name", "input", "thinking", "content", "is_error"))
#: The common keys come first, in the order that they are written, which is the order that the decoder tries.
_ROW = (
    "parentUuid", "isSidechain", "cwd", "sessionId", "gitBranch", "type", "message", "uuid", "timestamp", "subtype",
    "requestSessionId", "isMeta", "isCompactSummary", "isApiErrorMessage", "customTitle", "aiTitle", "summary",
    "leafUuid", "operation", "content", "entrypoint", "origin", "relocatedCwd", "prUrl",
)  # fmt: skip
_BOOKKEEPING = (
    "agent-name", "agent-color", "agent-setting", "api-request", "atis-latch", "bridge-session", "cost-state",
    "file-history-snapshot", "last-prompt", "mode", "permission-mode", "tag", "worktree-state",
    "api-request-blob", "api-request-route", "api-request-shape", "call-started", "tools-used", "file-history-delta",
)  # fmt: skip
#: The `origin` of a row that a person wrote. Older rows have none.
_FROM_A_PERSON = (None, "human", "channel")
#: The model of a reply that Claude Code wrote itself.
_NO_MODEL = "<synthetic>"
_SUMMARY_TITLE = 1
_AI_TITLE = 2
_CUSTOM_TITLE = 3
#: A rewind puts the old prompt back in the editor, so the new one mostly starts with this much of it.
_REDONE_CHARS = 12


class ClaudeReader(LineReader):
    shape = Shape(
        {
            **dict.fromkeys(_ROW),
            "message": {"model": None, "content": _BLOCK},
            "attachment": {"type": None, "commandMode": None, "isMeta": None, "origin": None, "prompt": _BLOCK},
        },
        speech_signs=SIGNS,
    )

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        self._continuing = state is not None
        self._branches = Branches(state[0] if state else None)
        self._title_rank: int = state[1] if state else 0
        self._plan_was_shown: bool = state[2] if state else False
        self._queue = PromptQueue()
        self._work = Work(sink) if sink.detailed else None
        self._subagents = self._work and Subagents(sink, self._work)
        self._summaries: list[tuple[str, str]] = []
        self._has_calls = False
        self._git_branch: object = None
        #: What the user typed in the current row.
        self._typed = ""
        #: A plan with its line, timestamp and block. It waits, since the prompt that accepts it may repeat it.
        self._plan: tuple[str, int, str, int] | None = None

    def feed(self, record: Json, line: int) -> None:
        kind = record.get("type")
        if kind == ASSISTANT or kind == USER:  # noqa: SIM109 - the hottest line of a first index
            self._message(record, kind, line)
        elif kind == "attachment" or ("uuid" in record and (kind in ("system", "progress") or "parentUuid" in record)):
            self._link(record, line)
        elif kind == "queue-operation":
            text = output_text(record.get("content"))
            timestamp = from_stored(record.get("timestamp"))
            self._queue.apply(record.get("operation"), text, line, timestamp)
            if self._work:
                self.sink.record(line, timestamp)
                self._work.background.notice(text)
        elif kind == "custom-title":
            self._offer_title(record.get("customTitle"), _CUSTOM_TITLE)
        elif kind == "ai-title":
            self._offer_title(record.get("aiTitle"), _AI_TITLE)
        elif kind == "summary":
            if self._continuing:
                raise MustRereadError
            self._summaries.append((text_of(record.get("leafUuid")), text_of(record.get("summary"))))
        elif kind == "pr-link":
            self.sink.record(line, from_stored(record.get("timestamp")))
            self.sink.linked(text_of(record.get("prUrl")))
        elif kind == "relocated":
            self.session.cwd = text_of(record.get("relocatedCwd")) or self.session.cwd
        elif self.sink.wants_files and kind in ("file-history-snapshot", "file-history-delta"):
            from dejavu._sources.agents.claude.contents import tell_backups

            tell_backups(self.sink, record)
        elif kind not in _BOOKKEEPING:
            return
        self.recognised = True

    def finish(self) -> Any:
        is_settled = not (self._queue.waiting or self._queue.absorbed or self._plan)
        if self._work:
            self._work.background.finish()
            if self.sink.wants_usage and not self.session.subagent:
                tell_logged_usage(self.sink, self.sink.position)
        self._say_plan()
        self._say_queued()
        for leaf, summary in self._summaries:
            if leaf in self._branches:  # Otherwise it names another session.
                self._offer_title(summary, _SUMMARY_TITLE)
        abandoned = self._branches.abandoned()
        self.sink.abandon(abandoned)
        if self.session.subagent and not self._continuing:
            describe_subagent(self.session, self._has_calls)
        if not is_settled or self.session.stub:
            return None
        return self._branches.state(abandoned), self._title_rank, self._plan_was_shown

    def _offer_title(self, title: object, rank: int) -> None:
        if rank >= self._title_rank and text_of(title).strip():
            self.session.title = text_of(title)
            self._title_rank = rank

    def _link(self, record: Json, line: int) -> None:
        """A row that is no message. It holds the branch together, and may carry what was typed during a turn."""
        if not self.session.cwd:
            note_start(self.session, record)
        if record.get("isSidechain") and not self.session.subagent:
            return
        if not self._branches.add(record.get("uuid") or line, record.get("parentUuid", PREVIOUS), line, BETWEEN):
            return
        if self._subagents and "data" in record:
            self._subagents.progress(record, line)
        attachment = record.get("attachment")
        if self._work and type(attachment) is dict:
            self.sink.record(line, from_stored(record.get("timestamp")))
            self._work.background.attachment(attachment)
        if type(attachment) is dict and attachment.get("type") == "queued_command":
            self._queue.delivered(output_text(attachment.get("prompt")))
            if attachment.get("commandMode", "prompt") == "prompt":
                self.sink.record(line, from_stored(record.get("timestamp")))
                self._content(attachment, USER, attachment.get("prompt"))
        elif record.get("subtype") == "local_command" and command_request(text_of(record.get("content"))):
            self.sink.record(line, from_stored(record.get("timestamp")))
            say_user_text(self.sink, record["content"], None)

    def _message(self, record: Json, role: str, line: int) -> None:
        """Most of a first index is spent here and in `_content`."""
        session = self.session
        sink = self.sink
        get = record.get
        if not session.cwd:
            note_start(session, record)
        sink.folder = get("cwd") or ""
        message = get("message") or {}
        content: Any = message.get("content")
        kind = TURN if role == ASSISTANT else BETWEEN
        if role == USER and type(content) is list:
            for block in content:
                if type(block) is dict and block.get("type") == "tool_result":
                    kind = RESULT
        is_inline_subagent = get("isSidechain") is True and not session.subagent
        if not (is_inline_subagent or self._branches.add(get("uuid") or line, get("parentUuid", PREVIOUS), line, kind)):
            return
        if kind == BETWEEN and not is_inline_subagent:
            self._prompt(record, content, line)
        else:
            if kind == TURN and self._plan:
                self._say_plan()
            sink.record(line, from_stored(get("timestamp")), None, is_inline_subagent)
            if is_inline_subagent and self._subagents:
                self._subagents.inline(record, content)
            self._content(record, role, content)
        if "requestSessionId" in record and record["requestSessionId"] != session.id and not session.subagent:
            session.origin = text_of(record["requestSessionId"])
        if kind == TURN:
            if (model := message.get("model")) not in session.models and model != _NO_MODEL:
                sink.note_model(model)
            if sink.detailed or get("gitBranch") != self._git_branch:
                self._git_branch = get("gitBranch")
                sink.on_branch(text_of(self._git_branch))
            if sink.detailed and sink.wants_usage:
                tell_usage(sink, message)

    def _prompt(self, record: Json, content: object, line: int) -> None:
        """A row under the user's role that is no tool's result."""
        session = self.session
        if self._plan or self._queue.waiting or self._queue.absorbed:
            self._end_turn(record, output_text(content))
        is_first = not session.prompts
        is_unanswered = not session.models
        self._typed = ""
        self.sink.record(line, from_stored(record.get("timestamp")))
        self._content(record, USER, content)
        if self._typed:
            session.automated = is_headless(record) and (is_first or session.automated)
            self._branches.mark_typed(is_unanswered or self._typed.startswith(session.opening[:_REDONE_CHARS]))

    def _end_turn(self, record: Json, text: str) -> None:
        self._queue.delivered(text)
        if record.get("isMeta") or is_not_typed(text):
            return
        if self._plan and self._plan[0].strip() in text:
            self._plan = None
        self._say_plan()
        self._say_queued()

    def _content(self, record: Json, role: str, content: Any) -> None:
        sink = self.sink
        if type(content) is str:
            self._text(record, role, content, None)
            return
        for at, block in enumerate(content or ()):
            kind = block.get("type") if type(block) is dict else None
            if kind in ("tool_use", "server_tool_use"):
                self._has_calls = True
                name = text_of(block.get("name"))
                if self._work:
                    self._work.call(text_of(block.get("id")), name, block.get("input"), at)
                else:
                    sink.call("", name, block.get("input"), at)
                if name in AGENT_TOOLS and self._subagents:
                    self._subagents.started(text_of(block.get("id")), block.get("input"))
                if name in REPLY_KEYS:
                    self._reply_through_tool(name, reply_in_call(name, block.get("input")), at)
            elif kind == "text":
                self._text(record, role, text_of(block.get("text")), at)
            elif kind == "thinking":
                sink.think(text_of(block.get("thinking")), at)
            elif kind == "tool_result":
                self._result(record, block, at)
            elif kind in ("image", "document"):
                sink.attachment(role, IMAGE if kind == "image" else "[document]", at)

    def _text(self, record: Json, role: str, text: str, block: int | None) -> None:
        if self._work and role == USER:
            self._work.background.notice(text)
        if role == ASSISTANT:
            is_error = record.get("isApiErrorMessage") is True or record["message"].get("model") == _NO_MODEL
            self.sink.say(role, text, block, is_error)
        elif record.get("isCompactSummary"):
            self.sink.say(role, text, block, True, COMPACTION)
        elif record.get("isMeta") or fields_of(record.get("origin")).get("kind") not in _FROM_A_PERSON:
            self.sink.say(role, text, block, True)
        else:
            self._typed += say_user_text(self.sink, text, block)

    def _reply_through_tool(self, name: str, text: str, at: int) -> None:
        sink = self.sink
        if name in PLAN_TOOLS and not sink.hidden:
            self._plan_was_shown = bool(text.strip())
            self._plan = (text, sink.position, sink.timestamp, at)
        else:
            sink.say(ASSISTANT, text, at, note=IN_TOOL)

    def _result(self, record: Json, block: Json, at: int) -> None:
        sink = self.sink
        output = output_text(block.get("content"))
        call_id = text_of(block.get("tool_use_id"))
        details = fields_of(record.get("toolUseResult"))
        failed = bool(block.get("is_error") or details.get("interrupted"))
        if self._work:
            self._work.result(call_id, output, failed, details, at)
        else:
            sink.result(call_id, output, failed, block=at)
        role, words = speech_in_result(output, failed, details, self._plan_was_shown)
        if words:
            line = sink.position
            timestamp = sink.timestamp
            hidden = sink.hidden
            self._say_plan()
            sink.record(line, timestamp, None, hidden)
            sink.say(role, words, at, note=IN_TOOL)

    def _say_plan(self) -> None:
        if self._plan:
            text, line, timestamp, at = self._plan
            self._plan = None
            self.sink.record(line, timestamp)
            self.sink.say(ASSISTANT, text, at, note=IN_TOOL)

    def _say_queued(self) -> None:
        for text, line, timestamp in self._queue.take():
            self._branches.add_loose(line)
            self.sink.record(line, timestamp)
            say_user_text(self.sink, text, None)
