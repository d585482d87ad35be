"""What the result of one of Crush's tools tells: how a command ended, what changed, and what the user answered."""

from __future__ import annotations

from dejavu._base.model import Json
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.late_records import LateRecords
from dejavu._sources.sink import Sink


def tell_outcome(sink: Sink, late: LateRecords, call_id: str, result: Json) -> None:
    """For a result that is no error, as that of a failed command is not."""
    name = result.get("name")
    details = fields_of(parsed_if_json(result.get("metadata")))
    job = text_of(details.get("shell_id"))
    if name == "bash" and job:
        late.started(call_id, job)
    elif name == "bash":
        output, code = _ending(text_of(details.get("output", result.get("content"))))
        sink.exited(call_id, code)
        late.ran(call_id, output, code)
    elif name == "job_output" and details.get("done"):
        late.ended(job, *_ending(text_of(result.get("content")).partition("\n\n")[2]))
    elif "old_content" in details or "new_content" in details:
        _tell_change(sink, call_id, late.arguments_of(call_id), details)
    else:
        late.edited(call_id, text_of(details.get("diff")))


def _ending(output: str) -> tuple[str, int | None]:
    """What a command printed, and its exit code."""
    if output.endswith("\nCommand was aborted before completion"):
        return output, None
    printed, _, last = output.rpartition("\n")
    code = last.removeprefix("Exit code ")
    if code == last or not code.isdecimal():
        return output, 0
    return printed.removesuffix(f"\nexit status {code}"), int(code)


def _tell_change(sink: Sink, call_id: str, arguments: object, details: Json) -> None:
    """The whole file before and after counts, since some of a call's replacements may have failed."""
    import difflib

    from dejavu._sources.diffs import lines_of
    from dejavu._sources.file_records import Excerpt, FileRecord, Hunk
    from dejavu._sources.recorded import edit_in
    from dejavu._sources.targets import target_of

    old, new = text_of(details.get("old_content")), text_of(details.get("new_content"))
    if not (path := target_of(arguments)):
        return
    edit = edit_in(path, "\n".join(difflib.unified_diff(lines_of(old), lines_of(new), lineterm="")))
    sink.edited(call_id, [edit] if edit else [])
    if sink.wants_files and not old:
        sink.found(call_id, FileRecord(path, after=new, is_new=True))
    elif sink.wants_files and "\r\n" in new:
        sink.found(call_id, FileRecord(path, Excerpt(old, is_exact=False), new))
    elif sink.wants_files:  # Both texts may have LF where the file has CRLF.
        sink.found(call_id, FileRecord(path, Excerpt(old, is_exact=False), hunks=(Hunk(0, old, new),)))


def answers_in(output: str, arguments: object) -> list[object]:
    """The user's part of the result of a `question`, with each choice by its label."""
    answers: list[object] = []
    questions = items_of(parsed_if_json(fields_of(arguments).get("questions")))
    for number, question in enumerate(map(fields_of, questions), 1):
        part = f"\n\n{output}".partition(f"\n\nQ{number}: ")[2].partition(f"\n\nQ{number + 1}: ")[0]
        answer, _, notes = part.partition(text_of(question.get("question")) + "\n")[2].partition("\n\nNotes:\n")
        chosen, _, typed = answer.partition("User provided: ")
        if chosen.startswith("User selected: "):
            choices = map(fields_of, items_of(question.get("choices") or question.get("options")))
            ids = items_of(parsed_if_json(chosen.removeprefix("User selected: ")))
            answers += [choice.get("label") for choice in choices if choice.get("id") in ids]
        answers += [chosen.partition("User answered: ")[2], typed, notes.removeprefix("- ")]
    return answers
