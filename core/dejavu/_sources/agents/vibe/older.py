"""The logs of Vibe 1 and 2: chat messages without times, and beside them the session's facts and totals."""

from __future__ import annotations

import json
import os
from typing import Any

from dejavu._base.disk import names_in, side_bytes
from dejavu._base.model import ASSISTANT, USER, Json
from dejavu._base.times import from_epoch_ms, to_epoch
from dejavu._sources.agents.vibe import META
from dejavu._sources.agents.vibe.speech import CONTINUATION, say_listed_answers, say_user_text
from dejavu._sources.content import counts_of, fields_of, items_of, number_after, output_text, text_of
from dejavu._sources.decoding import Shape, parsed_if_json, side_document
from dejavu._sources.lines import LineReader
from dejavu._sources.sink import Sink

_FIELDS = ("role", "content", "injected", "reasoning_content", "tool_calls", "tool_call_id", "name")
_TOTALS = ("session_prompt_tokens", "session_completion_tokens", "session_cached_tokens")


class OlderReader(LineReader):
    shape = Shape(dict.fromkeys(_FIELDS))

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        session = self.session
        self._folder = os.path.dirname(session.locator)
        self._meta = meta = side_document(os.path.join(self._folder, META))
        self._started, self._ended = (_time(meta.get(key)) for key in ("start_time", "end_time"))
        self._follows_compaction = False
        session.id = text_of(meta.get("session_id"))
        session.problem = session.problem or ("" if session.id else f"its {META} cannot be read")
        session.title = text_of(meta.get("title"))
        session.branch = text_of(meta.get("git_branch"))
        session.cwd = text_of(fields_of(meta.get("environment")).get("working_directory"))
        session.subagent = os.path.basename(above := os.path.dirname(self._folder)) == "agents"
        if session.subagent:
            session.parent = text_of(side_document(os.path.join(os.path.dirname(above), META)).get("session_id"))
        else:
            session.origin = text_of(meta.get("parent_session_id"))

    def feed(self, record: Json, line: int) -> None:
        sink = self.sink
        role, text = record.get("role"), output_text(record.get("content"))
        self.recognised = self.recognised or role in (USER, ASSISTANT, "tool", "system")
        sink.record(line, self._started)
        if role == USER:
            self._follows_compaction |= line == 1 and text.startswith(CONTINUATION)
            if self.session.subagent and text.startswith("Scratchpad directory: "):
                preamble, _, text = text.partition("\n\n")
                sink.aside(USER, preamble)
            say_user_text(sink, text, bool(record.get("injected")))
        elif role == ASSISTANT:
            sink.think(text_of(record.get("reasoning_content")))
            sink.say(ASSISTANT, text)
            for call in items_of(record.get("tool_calls")):
                name = text_of(call["function"].get("name"))
                arguments = parsed_if_json(call["function"].get("arguments"))
                if name == "search_replace" and "content" in fields_of(arguments):  # Blocks, not a whole file.
                    arguments["diff"] = arguments.pop("content")
                sink.call(text_of(call.get("id")), name, arguments)
        elif role == "tool":
            self._result(text_of(record.get("tool_call_id")), text_of(record.get("name")), text)

    def _result(self, call_id: str, name: str, text: str) -> None:
        """A result is its fields, each after its name. What a command printed is given without those."""
        sink = self.sink
        code = None
        if name == "bash" and text.startswith("<tool_error>bash failed: Command failed: "):
            code = number_after(text, "\nReturn code: ")
            printed = text.partition("\nReturn code: ")[2].removesuffix("</tool_error>")
            text = printed.replace("\nStderr: ", "\n", 1).replace("\nStdout: ", "\n", 1).partition("\n")[2]
        elif name == "bash" and "\nreturncode: " in text and "stdout: " in text:
            text = text.partition("stdout: ")[2].rpartition("\nreturncode: ")[0].replace("\nstderr: ", "\n", 1)
        elif "\ncontent: " in text and "\nnum_lines: " in text and not text.startswith("<"):
            text = text.replace("\ncontent: ", "\ncontent:\n", 1)  # Its listing then starts on a line of its own.
        elif text.startswith("<user_cancellation>"):
            text = f"Tool call cancelled: {text}"
        sink.result(call_id, text, text.startswith(("<tool_error>", "Tool call cancelled: ")), name)
        if code is not None:
            sink.exited(call_id, code)
        if name == "ask_user_question" and "answers: " in text:
            from ast import literal_eval

            try:
                say_listed_answers(sink, literal_eval(text.partition("answers: ")[2].partition("\n")[0]))
            except SyntaxError:
                self.session.broken += 1

    def finish(self) -> Any:
        sink, session = self.sink, self.session
        session.updated = max(session.updated, self._ended)
        sink.note_model(model := _model_in(fields_of(self._meta.get("config"))))
        for child in map(fields_of, items_of(self._meta.get("child_sessions"))):
            sink.spawned(text_of(child.get("tool_call_id")), text_of(child.get("session_id")))
        totals = counts_of(self._meta.get("stats"), _TOTALS)
        if self._follows_compaction and session.origin and sink.detailed:  # It starts out with the earlier totals.
            for name in names_in(store := os.path.dirname(self._folder), f"_{session.origin[:8]}")[:1]:
                earlier = counts_of(side_document(os.path.join(store, name, META)).get("stats"), _TOTALS)
                totals = [max(0, count - before) for count, before in zip(totals, earlier, strict=True)]
        if any(totals):
            read, output, cached = totals
            sink.usage(session.id, model, max(0, read - cached), output, cached, 0, is_sum=True)
        return None if session.problem else True


def _model_in(config: Json) -> str:
    listed = config.get("models")
    models = map(fields_of, listed.values() if isinstance(listed, dict) else items_of(listed))
    alias = text_of(config.get("active_model"))
    named = next((it.get("name") for it in models if it.get("alias") == alias), config.get("model_name"))
    return text_of(named) or alias


def meta_without_settings(path: str) -> bytes:
    """Before release 3 it has all settings, with the keys of MCP servers. Vibe resumes with only the model's name."""
    meta = side_document(path)
    config = fields_of(meta.get("config"))
    if not config.keys() <= {"active_model", "model_name"} or "agent_profile" in meta:
        meta["config"] = {"active_model": config.get("active_model"), "model_name": _model_in(config)}
        meta["agent_profile"] = {"name": fields_of(meta.get("agent_profile")).get("name"), "overrides": {}}
        return json.dumps(meta, indent=2).encode()
    return side_bytes(path) if meta else b""


def _time(stored: object) -> str:
    seconds = to_epoch(text_of(stored))
    return from_epoch_ms(seconds * 1000) if seconds else ""
