"""The parts that Gemini's messages are made of. Qwen Code, which derives from Gemini CLI, stores the same."""

from __future__ import annotations

import re

from dejavu._base.model import USER, Json
from dejavu._sources.content import IMAGE, fields_of, items_of, joined_texts, output_text, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.sink import Sink

_EXIT = re.compile(
    r"^Exit Code: (-?\d{1,9})(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*(?:\n</untrusted_context>)?\s*\Z",
    re.MULTILINE,
)
_QWEN_ANSWER = re.compile(r"^\*\*[^*\n]{1,200}\*\*: (.*)", re.M)


def parts_of(content: object) -> list[Json]:
    """Content as a list of parts. It may be stored as a string, one part, or a list of either."""
    return [{"text": part} if isinstance(part, str) else fields_of(part) for part in items_of(content) or [content]]


def tell_result(sink: Sink, call_id: str, name: str, parts: list[Json], failed: bool = False) -> None:
    answers = [fields_of(part["functionResponse"]) for part in parts if "functionResponse" in part]
    own = [answer for answer in answers if answer.get("id") == call_id] or answers  # It may list a whole batch.
    response = fields_of(own[0].get("response")) if own else {}
    failed = failed or bool(response.get("error"))
    texts = [output_text(response.get("error") or response.get("output", response or None))]
    texts += [IMAGE if "inlineData" in part else text_of(part.get("text")) for part in parts]
    output = "\n".join(filter(None, texts))
    sink.result(call_id, output, failed, name)
    if name == "ask_user":
        sink.say(USER, joined_texts(fields_of(fields_of(parsed_if_json(output)).get("answers")).values()))
    elif name == "ask_user_question":
        sink.say(USER, joined_texts(_QWEN_ANSWER.findall(output)))
    elif sink.detailed and name == "run_shell_command" and (status := _EXIT.search(output[-400:])):
        sink.exited(call_id, int(status[1]))


def tell_images(sink: Sink, parts: list[Json]) -> None:
    for part in parts:
        if text_of(fields_of(part.get("inlineData")).get("mimeType")).startswith("image/"):
            sink.attachment(USER, IMAGE)
