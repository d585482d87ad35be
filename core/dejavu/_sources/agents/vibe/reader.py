"""The entries of a Vibe snapshot. A tool's call and its result are one entry, an effect."""

from __future__ import annotations

import os

from dejavu._base.model import ASSISTANT, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.vibe import META
from dejavu._sources.agents.vibe.snapshots import Snapshot
from dejavu._sources.agents.vibe.speech import is_added, say_listed_answers, say_user_text
from dejavu._sources.base import MALFORMED
from dejavu._sources.content import (
    argument_text,
    between,
    count_of,
    counts_of,
    fields_of,
    items_of,
    joined_texts,
    tell_images,
    text_of,
)
from dejavu._sources.decoding import side_document
from dejavu._sources.late_records import LateRecords
from dejavu._sources.sink import Sink

_PRINTED = ("stdout", "stderr", "content", "output")


def read_session(sink: Sink) -> None:
    session = sink.session
    snapshot = Snapshot(sink)
    model = _describe(sink, snapshot)
    late = LateRecords(sink)
    for position, entry in enumerate(snapshot.entries, 1):
        try:
            sink.record(position, from_stored(entry.get("createdAt")), {"message": position - 1})
            if text_of(entry.get("id")).startswith("imported-"):
                session.retimed_until = position
            if entry["type"] == "effect":
                _effect(sink, late, text_of(entry["id"]), entry["detail"], entry["state"])
            elif entry["type"] == "reasoning":
                sink.think(text_of(entry.get("text")) or joined_texts([entry.get("summary")]))
            elif entry["type"] == "message":
                _message(sink, entry)
        except MALFORMED as error:
            sink.skip_record(error)
    if foreign := fields_of(fields_of(snapshot.runtime.get("session_metadata")).get("external_import")):
        session.carried_from = f"dejavu://{foreign.get('harness')}/{foreign.get('session_id')}"
        session.carried_until = session.retimed_until
    if fields_of(snapshot.state.get("latestTurn")).get("status") == "interrupted":
        sink.stopped(sink.position + 1)
    if used := fields_of(fields_of(snapshot.state.get("session")).get("tokenUsage")):
        read, output, cached = counts_of(used, ("inputTokens", "outputTokens", "cachedInputTokens"))
        sink.note_model(model)
        sink.usage(session.id, model, max(0, read - cached), output, cached, 0, is_sum=True)


def _describe(sink: Sink, snapshot: Snapshot) -> str:
    """Returns the model. A subagent records none, and runs on its parent's unless it is set up otherwise."""
    session = sink.session
    facts, identity = (fields_of(snapshot.runtime.get(key)) for key in ("session_metadata", "identity"))
    session.cwd = text_of(facts.get("origin_cwd") or facts.get("cwd"))
    session.roots += tuple(filter(None, [session.cwd, text_of(facts.get("cwd"))]))
    session.subagent = identity.get("kind") == "subagent"
    session.title = text_of(fields_of(snapshot.state.get("session")).get("title"))
    owner = text_of(identity.get("root_session_id")) if session.subagent else session.id
    meta = side_document(os.path.join(os.path.dirname(os.path.dirname(session.locator)), os.path.basename(owner), META))
    if session.subagent:
        session.parent = text_of(identity.get("parent_session_id"))
    else:
        source = fields_of(fields_of(snapshot.runtime.get("import_provenance")).get("source"))
        session.origin = text_of(identity.get("parent_session_id") or source.get("session_id"))
        session.title = text_of(meta.get("title")) or session.title
        session.branch = text_of(meta.get("git_branch"))
    return text_of(fields_of(meta.get("config")).get("model_name") or facts.get("active_model"))


def _message(sink: Sink, entry: Json) -> None:
    blocks = list(map(fields_of, items_of(entry.get("content"))))
    texts = [text_of(block.get("text")) for block in blocks if block.get("type") == "text"]
    if entry.get("role") == ASSISTANT:
        sink.say(ASSISTANT, "".join(texts))
        return
    added = [text for text in texts[1:] if is_added(text)]
    sink.aside(USER, joined_texts([added, *(fields_of(block.get("resource")).get("text") for block in blocks)]))
    marks = items_of(fields_of(entry.get("userDisplayContent")).get("content"))
    is_timed = any(fields_of(mark).get("type") == "vibe.scheduled_loop" for mark in marks)
    say_user_text(sink, "\n".join(text for text in texts if text not in added), is_timed or entry.get("role") != USER)
    tell_images(sink, blocks)


def _effect(sink: Sink, late: LateRecords, call_id: str, detail: Json, state: Json) -> None:
    group, _, name = text_of(detail.get("toolName")).partition(".")
    name = name if group in ("file_system", "ui", "vibe") else text_of(detail.get("toolName"))
    sink.hidden = detail.get("kind") == "shell" and name == "shell"  # The user's own `!command`.
    late.call(call_id, name, detail.get("input"))
    if child := text_of(detail.get("childSessionId")):
        sink.spawned(call_id, child)
    if state.get("status") not in ("completed", "failed", "cancelled", "skipped"):
        return
    output = fields_of(state.get("output"))
    made = fields_of(output.get("structured_content"))
    error = [fields_of(state.get("error")).get("message"), state.get("reason")]
    shown = text_of(state.get("outputText")) or joined_texts(map(made.get, _PRINTED))
    text = joined_texts([shown, error]) or ("" if "returncode" in made else argument_text(made))
    if state["status"] in ("cancelled", "skipped"):
        text = f"Tool call {state['status']}: {text}"
    sink.result(call_id, text, state["status"] != "completed")
    if name == "ask_user_question":
        say_listed_answers(sink, made.get("answers"))
    elif not sink.detailed:
        return
    elif isinstance(code := made.get("returncode"), int):
        sink.exited(call_id, None if made.get("timed_out") else code)
    elif name == "bash" and shown.startswith("<system>The tool output is large"):
        _large_output(sink, late, call_id, shown)
    elif name == "process.start":
        late.started(call_id, text_of(made.get("processId")))
    elif name == "process.output" and isinstance(code := made.get("exitCode"), int):
        late.ended(text_of(made.get("processId")), shown, code)
    elif name == "process.output":
        late.printed(text_of(made.get("processId")), shown)
    elif name.endswith("scratchpad"):  # Its paths only look like the project's.
        sink.edited(call_id, [])
    elif group == "file_system" and state["status"] == "completed":
        _file(sink, call_id, fields_of(detail.get("input")), made, fields_of(output.get("_meta")))


def _large_output(sink: Sink, late: LateRecords, call_id: str, notice: str) -> None:
    """Only the file that the notice names has the exit code."""
    name = os.path.basename(between(notice, "tool-results", ".json").replace("\\", "/")) + ".json"
    made = side_document(os.path.join(os.path.dirname(sink.session.locator), "tool-results", name))
    if isinstance(code := made.get("returncode"), int):
        sink.exited(call_id, code)
        late.ran(call_id, joined_texts(map(made.get, _PRINTED)), code)
    else:
        sink.backgrounded(call_id)


def _file(sink: Sink, call_id: str, arguments: Json, made: Json, notes: Json) -> None:
    from dejavu._sources.diffs import FileEdit, compare, joined_hunks
    from dejavu._sources.file_records import Excerpt, FileRecord
    from dejavu._sources.recorded import tell_rewrite

    path = text_of(arguments.get("path") or arguments.get("file_path"))
    wrote, replaced = (fields_of(notes.get(f"mistralai.vibe.sdk.{tool}")) for tool in ("write_file", "search_replace"))
    if isinstance(before := wrote.get("previous_content"), str):
        tell_rewrite(sink, call_id, path, before, text_of(arguments.get("content")))
    elif blocks := items_of(replaced.get("blocks")):
        hunks = (compare("".join(it["old_lines"]), "".join(it["new_lines"])) for it in blocks)
        sink.edited(call_id, [FileEdit(path, "edit", joined_hunks(hunks))])
        if sink.wants_files and isinstance(before := replaced.get("previous_content"), str):
            sink.found(call_id, FileRecord(path, Excerpt(before, is_exact=False)))
    elif sink.wants_files and made.get("file_existed") is False:
        sink.found(call_id, FileRecord(path, after=text_of(arguments.get("content")), is_new=True))
    elif sink.wants_files and "lines_read" in made:
        text, is_cut = text_of(made.get("content")), made.get("was_truncated")
        text = text[: text.rfind("\n") + 1] if is_cut else text
        sink.found(call_id, FileRecord(path, Excerpt(text, count_of(made.get("offset")), not is_cut, is_exact=False)))
