"""How the calls of DeepSeek Harness ended. A command that fails is no error to it: the output's last line tells."""

from __future__ import annotations

from dejavu._base.model import Json
from dejavu._sources.content import between, fields_of, items_of, number_after, output_text, text_of
from dejavu._sources.late_records import LateRecords
from dejavu._sources.sink import Sink

_PATHS = ("file_path", "path")
_EXIT_MARKS = ("[exit code: ", "[Command finished with exit code ")
_KILLED_MARKS = ("[timed out after ", "[killed by signal: ")


class Work:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._late = LateRecords(sink)
        #: The exit codes of background jobs. They wait for the turn's end, since a job's output is fetched later.
        self._ended: dict[str, int] = {}
        #: The subagents that were started, and that no result has been tied to.
        self._children: list[Json] = []

    def call(self, call_id: str, name: str, arguments: object) -> None:
        if name == "run_code" and (script := text_of(fields_of(arguments).get("code"))):
            self._late.call(call_id, name, script)
            self._sink.backgrounded(call_id)  # Only the commands that it is recorded to have run count.
        else:
            self._late.call(call_id, name, self._placed(arguments))

    def _placed(self, arguments: object) -> object:
        """Once the session has moved, a relative path no longer counts from its first folder."""
        fields = fields_of(arguments)
        if self._sink.folder in ("", self._sink.session.cwd):
            return arguments
        from dejavu._sources.edits import absolute_path

        paths = {key: absolute_path(path, self._sink.folder) for key in _PATHS if (path := text_of(fields.get(key)))}
        return fields | paths if paths else arguments

    def result(self, call_id: str, output: str, failed: bool, details: Json) -> None:
        sink = self._sink
        sink.result(call_id, output, failed)
        if failed or not sink.detailed:
            return
        arguments = fields_of(self._late.arguments_of(call_id))
        if "job_id" in arguments:
            printed, _, status = output.rpartition("\n")
            self._late.printed(job := text_of(arguments["job_id"]), printed.removeprefix("(no new output)"))
            if self._note_end(job, status):
                self.end_jobs()
        elif "prompt" in arguments:
            self._tie_subagent(call_id, arguments.get("description"))
        elif diff := _diff_in(details):
            self._late.edited(call_id, diff)
        elif "command" in arguments and not self._went_on(call_id, output) and (code := _exit_code(output)) != 0:
            sink.exited(call_id, code)

    def _scripted(self, call: Json) -> None:
        """A call that a script made counts as the script's."""
        call_id = text_of(call.get("subCallId"))
        output = output_text(call.get("content"))
        arguments = self._placed(call.get("arguments"))
        self._late.note(call_id, text_of(call.get("name")), arguments, text_of(call.get("rootCallId")))
        if call.get("isError"):
            self._late.settled(call_id, output, None)
        elif "command" not in fields_of(arguments):
            self._late.settled(call_id, output, 0, _diff_in(fields_of(call.get("meta"))))
        elif not self._went_on(call_id, output):
            self._late.settled(call_id, output, _exit_code(output))

    def notified(self, notice: str) -> None:
        self._note_end(between(notice, "background job ", " "), notice.rpartition(" finished ")[2])

    def note(self, kind: object, data: Json, line: int) -> None:
        """An event that is no part of the conversation."""
        if kind == "job/settled":
            self._note_end(text_of(data.get("jobId")), text_of(data.get("detail")))
        elif kind in ("tool/ptc-dispatch", "tool/code-dispatch"):
            self._scripted(data)
        elif kind == "subagent/catalog":
            self._children.append(data)
        elif kind == "turn/end":
            self.end_jobs()
            if fields_of(data.get("reason")).get("kind") == "aborted":
                self._sink.stopped(line)

    def end_jobs(self) -> None:
        for job, code in self._ended.items():
            self._late.ended(job, "", code)
        self._ended.clear()

    def _note_end(self, job: str, status: str) -> bool:
        if (code := number_after(status.replace("]", " "), "exit code: ")) is not None:
            self._ended[job] = code
        return code is not None

    def _went_on(self, call_id: str, output: str) -> bool:
        printed, _, notice = output.rpartition("[still running after ")
        job = between(notice, "ms; moved to background job ", "]")
        if output.startswith("started background job "):
            printed, job = "", output.rpartition(" ")[2]
        if job:
            self._late.started(call_id, job, printed)
        return bool(job)

    def _tie_subagent(self, call_id: str, label: object) -> None:
        if child := next((it for it in self._children if it.get("label") == label), None):
            self._children.remove(child)
            self._sink.spawned(call_id, text_of(child.get("childId")))


def _exit_code(output: str) -> int | None:
    """None for a command that was killed."""
    last = output.rpartition("\n")[2]
    if last.startswith(_EXIT_MARKS):
        return number_after(last.replace(":", "").rstrip("]"), "exit code ")
    return None if last.startswith(_KILLED_MARKS) else 0


def _diff_in(details: Json) -> str:
    """It keeps each hunk as the text before and after, without line numbers."""
    from dejavu._sources.diffs import compare

    hunks = map(fields_of, items_of(details.get("diffs")))
    changes = (compare(text_of(hunk.get("oldText")), text_of(hunk.get("newText"))) for hunk in hunks)
    return "\n".join(line for lines in changes for line in ("@@", *lines))
