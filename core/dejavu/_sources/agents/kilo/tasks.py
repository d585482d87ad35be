"""A task of Kilo's older extension and CLI: Cline's layout, with more tools and other words for their results."""

from __future__ import annotations

import hashlib
import re

from dejavu._base.model import USER, Json
from dejavu._base.text.matching import to_utf8
from dejavu._sources.agents.cline.tasks import TAGS, TaskReader, read_task
from dejavu._sources.content import between, content_blocks, fields_of, number_after, text_of
from dejavu._sources.sink import Sink

_TAGS = (
    "apply_diff|insert_content|search_and_replace|edit_file|delete_file|codebase_search|update_todo_list|switch_mode"
    "|fetch_instructions|run_slash_command|new_rule"
)


def read_kilo_task(sink: Sink) -> None:
    read_task(sink, _KiloTaskReader)


class _KiloTaskReader(TaskReader):
    opening = re.compile(f"<({TAGS}|{_TAGS})>")
    refusals = (
        *TaskReader.refusals, "Unable to apply diff", "<error_details>", "File does not exist", "No changes needed",
        '{"status":"error"', '{"status":"denied"',
    )  # fmt: skip
    input_holds_cache = True

    def id_of(self, folder_name: str) -> str:
        """The id that today's Kilo gives the task when it imports it, so that the two are one session."""
        return "ses_migrated_" + hashlib.sha1(to_utf8(folder_name), usedforsecurity=False).hexdigest()[:26]

    def model_in(self, message: Json) -> str:
        """Each request tells the model its own name, after whatever the user attached."""
        texts = (text_of(block.get("text")) for block in content_blocks(message.get("content")))
        details = [text for text in texts if text.startswith("<environment_details>")]
        if not details or message.get("role") != USER:
            return ""
        return between(details[-1].partition("\n# Current Mode")[2], "<model>", "</model>")

    def call(self, call_id: str, name: str, arguments: object) -> None:
        fields = fields_of(arguments)
        if name == "insert_content":  # Or its content would pass for the whole file.
            arguments = {
                "path": fields.get("path"),
                "insert_line": fields.get("line"),
                "new_str": fields.get("content"),
            }
        elif "<file>" in (listed := text_of(fields.get("args"))):
            files = [(between(file, "<path>", "</path>").strip(), file) for file in listed.split("<file>")[1:]]
            if name == "apply_diff":
                arguments = {"edits": [{"path": path, "diff": _blocks_in(file)} for path, file in files]}
            else:
                arguments = {"path": files[0][0], "paths": [path for path, _ in files]}
        super().call(call_id, name, arguments)

    def exit_code_in(self, output: str) -> int | None:
        status = output.partition("\nOutput:")[0]
        return number_after(status, "Exit code: ") if output.startswith("Command executed") else None


def _blocks_in(file: str) -> str:
    contents = (part.partition("</content>")[0].strip() for part in file.split("<content>")[1:])
    return "\n".join(content.removeprefix("<![CDATA[").removesuffix("]]>") for content in contents)
