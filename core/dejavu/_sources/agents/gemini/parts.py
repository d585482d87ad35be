"""The parts that Gemini's messages are made of. Qwen Code, which derives from Gemini CLI, stores the same."""

from __future__ import annotations

import re

from dejavu._base.model import USER, Json
from dejavu._sources.content import IMAGE, fields_of, items_of, joined_texts, output_text, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.late_records import LateRecords
from dejavu._sources.sink import Sink

#: The last of the lines that the agent puts under a command's output. What follows it was added by a hook.
_LAST_LINE = "\nProcess Group PGID: "
_STATUS = re.compile(
    r"^(?=Exit Code|Signal)(?:Exit Code: (?:(-?\d{1,9})|\(none\))\n?)?(?:Signal: (.*)\n?)?(?:Background PIDs: .*\n?)?"
    r"(?:</untrusted_context>)?\s*\Z",
    re.MULTILINE,
)
_CUT_SHORT = ("Command was cancelled by user", "Command was automatically cancelled")
_STARTED = re.compile(
    r"Command (?:is running in background\. |moved to background \()PID: (\d+)|Background shell started\.\s+id: (\S+)"
    r'|Foreground command ".*?" promoted to background as (\S+)\.',
    re.DOTALL,
)
_LISTED_AS_ENDED = re.compile(r"^- \[PID (\d+)\] EXITED: .*\(Exit Code: (-?\d{1,9})\)$", re.MULTILINE)
_QWEN_ANSWER = re.compile(r"^\*\*[^*\n]{1,200}\*\*: (.*)", re.M)


def parts_of(content: object) -> list[Json]:
    """Content as a list of parts. It may be stored as a string, one part, or a list of either."""
    return [{"text": part} if isinstance(part, str) else fields_of(part) for part in items_of(content) or [content]]


def tell_result(
    sink: Sink, late: LateRecords, call_id: str, name: str, parts: list[Json], failed: bool, shown: object
) -> None:
    """`shown` is what the user saw of it, which for an edit holds the diff."""
    answers = [fields_of(part["functionResponse"]) for part in parts if "functionResponse" in part]
    own = [answer for answer in answers if answer.get("id") == call_id] or answers  # It may list a whole batch.
    response = fields_of(own[0].get("response")) if own else {}
    failed = failed or bool(response.get("error"))
    texts = [output_text(response.get("error") or response.get("output", response or None))]
    texts += [IMAGE if "inlineData" in part else text_of(part.get("text")) for part in parts]
    output = sink.own_output("\n".join(filter(None, texts)))
    sink.result(call_id, output, failed, name)
    if name == "ask_user":
        sink.say(USER, joined_texts(fields_of(fields_of(parsed_if_json(output)).get("answers")).values()))
    elif name == "ask_user_question":
        sink.say(USER, joined_texts(_QWEN_ANSWER.findall(output)))
    elif not sink.detailed:
        return
    elif name == "run_shell_command":
        _tell_outcome(sink, late, call_id, output, failed)
    elif name == "read_background_output" and not failed:
        late.printed(str(fields_of(late.arguments_of(call_id)).get("pid")), output)
    elif name == "list_background_processes":
        for process, code in _LISTED_AS_ENDED.findall(output):
            late.ended(process, "", int(code))
    elif not failed and not fields_of(shown).get("fileDiffTruncated"):
        late.edited(call_id, text_of(fields_of(shown).get("fileDiff")))


def _tell_outcome(sink: Sink, late: LateRecords, call_id: str, output: str, failed: bool) -> None:
    opening = output.removeprefix("<untrusted_context>\n")
    if started := _STARTED.match(opening):
        late.started(call_id, "".join(started.groups("")))
        return
    printed, found, after = output.rpartition(_LAST_LINE)
    status = _STATUS.search((printed if found else output)[-400:])
    code: int | None = None
    if status and status[1]:
        code = int(status[1])
        sink.exited(call_id, code)
    elif opening.startswith(_CUT_SHORT) or (status and status[2] not in (None, "0", "(none)")):
        sink.exited(call_id, None)
    elif not failed:
        code = 0
    if "\n\n" in after.rstrip():  # Qwen Code adds a hook's words without tags, and they are not the command's error.
        late.ran(call_id, printed if found else output, code)


def tell_images(sink: Sink, parts: list[Json]) -> None:
    for part in parts:
        if text_of(fields_of(part.get("inlineData")).get("mimeType")).startswith("image/"):
            sink.attachment(USER, IMAGE)
