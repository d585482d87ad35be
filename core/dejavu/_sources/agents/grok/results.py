"""The results of Grok's tools. Each has a text for the screen, a typed `rawOutput`, or both."""

from __future__ import annotations

import re

from dejavu._base.model import ASSISTANT, IN_TOOL, Json
from dejavu._sources.content import argument_text, fields_of, items_of, joined_texts, output_text, text_of
from dejavu._sources.late_records import LateRecords
from dejavu._sources.questions import say_answers
from dejavu._sources.sink import Sink

_ANSWERS_END = ". You can now continue with the user's answers in mind."
_NEXT_QUESTION = re.compile(r', "[^\n]{1,400}?"="')


def tell_result(sink: Sink, late: LateRecords, call_id: str, update: Json) -> None:
    raw = fields_of(update.get("rawOutput"))
    failed = update["status"] == "failed"
    sink.result(call_id, output := _text(update, raw), failed)
    if "UserAnswered" in raw:
        say_answers(sink, _answers(output))
    elif "PlanReady" in raw:
        sink.say(ASSISTANT, text_of(fields_of(raw["PlanReady"]).get("plan_content")), note=IN_TOOL)
    elif not sink.detailed:
        return
    elif raw.get("type") == "Bash" and raw.get("signal") != "backgrounded":
        sink.exited(call_id, exit_code(raw))
    elif not failed:
        _tell_file(sink, call_id, fields_of(late.arguments_of(call_id)), raw)


def exit_code(ended: Json) -> int | None:
    code = ended.get("exit_code")
    return code if isinstance(code, int) and code >= 0 and not ended.get("timed_out") else None


def _text(update: Json, raw: Json) -> str:
    if raw.get("type") in ("Bash", "GrepSearch"):  # These keep what was printed as a list of bytes.
        printed = bytes(items_of(raw.get("output") or raw.get("stdout")) + items_of(raw.get("stderr")))
        if printed:
            return printed.decode("utf-8", "replace")
    shown = [item["content"] for item in map(fields_of, items_of(update.get("content"))) if "content" in item]
    if shown or raw.get("type") == "Bash":
        return output_text(shown)
    inner = next((value for value in raw.values() if isinstance(value, dict)), {})
    for_model = joined_texts(inner.get(key) for key in ("tool_output_for_prompt", "summary_for_prompt", "message"))
    return for_model or argument_text({key: value for key, value in raw.items() if key != "type"})


def _answers(output: str) -> list[str]:
    """Each has the form `"question"="choice"`, and may go on with the choice's preview and with typed notes."""
    said = []
    for answer in _NEXT_QUESTION.split(output.removesuffix(_ANSWERS_END).partition('"="')[2]):
        chosen, _, notes = answer.partition(" user notes: ")
        choice = chosen.partition(" selected preview:\n")[0].removesuffix('"')
        said += ["" if choice == "Other" else choice, notes]
    return said


def _tell_file(sink: Sink, call_id: str, arguments: Json, raw: Json) -> None:
    from dejavu._sources.file_records import Excerpt, FileRecord
    from dejavu._sources.recorded import tell_rewrite
    from dejavu._sources.targets import target_of

    path = target_of(arguments) or ""
    applied = fields_of(raw.get("EditsApplied"))
    if "content" in arguments and (before := text_of(applied.get("old_string"))):
        tell_rewrite(sink, call_id, path, before, text_of(applied.get("new_string")))
    elif sink.wants_files and text_of(applied.get("tool_output_for_prompt")).endswith(" has been created."):
        sink.found(call_id, FileRecord(path, after=text_of(applied.get("new_string")), is_new=True))
    elif sink.wants_files and raw.get("type") == "ReadFile":  # Its listing numbers only every tenth line.
        read = fields_of(raw.get("FileContent"))
        text = text_of(read.get("raw_output"))
        first = text_of(read.get("content")).partition("→")[0]
        start = int(first) - 1 if first.isdecimal() else -1
        reaches_end = start + text.count("\n") + 1 == read.get("total_lines")
        sink.found(call_id, FileRecord(path, Excerpt(text, start, reaches_end, is_exact=False) if start >= 0 else None))
