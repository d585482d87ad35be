"""The commands and edits that the panel showed. It alone has those of subagents."""

from __future__ import annotations

from dejavu._base.model import Json
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.edits import absolute_path, edits_of
from dejavu._sources.sink import Sink
from dejavu._sources.workspaces import path_of

_EDITING = ("edit", "replace", "createfile", "create_file", "patch")


def command_in(terminal: Json) -> str:
    return text_of(fields_of(terminal.get("commandLine")).get("original") or terminal.get("command"))


def status_in(terminal: Json) -> int | None:
    status = fields_of(terminal.get("terminalCommandState")).get("exitCode")
    return status if isinstance(status, int) else None


def output_in(terminal: Json) -> str:
    return text_of(fields_of(terminal.get("terminalCommandOutput")).get("text"))


def edit_arguments(group: Json) -> Json:
    """A group of edits as a tool's arguments. What it replaced is not recorded."""
    edits = (fields_of(edit) for each in items_of(group.get("edits")) for edit in items_of(each))
    return {"filePath": path_of(group.get("uri")), "new_string": "".join(text_of(edit.get("text")) for edit in edits)}


def tell_subagents_work(sink: Sink, calls: list[Json], shown: list[Json]) -> None:
    """It counts under the call that started the subagent. `calls` are the model's own."""
    # The model's side adds a suffix to each id.
    ids = {text_of(call.get("id")).partition("__vscode-")[0]: text_of(call.get("id")) for call in calls}
    asked = (edits_of(text_of(call.get("name")), parsed_if_json(call.get("arguments"))) for call in calls)
    own_files = {_comparable(edit.path) for edits in asked for edit in edits}
    owner = ""
    is_childs = False
    for part in shown:
        caller = text_of(part.get("subAgentInvocationId"))
        if part.get("kind") == "toolInvocationSerialized":
            data = fields_of(part.get("toolSpecificData"))
            is_childs = bool(caller) and any(word in text_of(part.get("toolId")).lower() for word in _EDITING)
            starts = text_of(part.get("toolCallId")) if data.get("kind") == "subagent" else ""
            owner = ids.get((caller or starts).partition("__vscode-")[0], "")
            if caller and owner and command_in(data) and (status := status_in(data)) is not None:
                sink.ran(owner, command_in(data), output_in(data), status)
        elif part.get("kind") == "textEditGroup" and owner:
            arguments = edit_arguments(part)
            if is_childs or _comparable(arguments["filePath"]) not in own_files:
                sink.edited(owner, edits_of("edit", arguments))
            is_childs = False


def _comparable(path: str) -> str:
    return absolute_path(path, "").casefold()
