"""Commands that Claude Code ran in the background. Their call returns at once, and later rows tell how they ended."""

from __future__ import annotations

import re

from dejavu._base.model import Json
from dejavu._sources.content import between, fields_of, number_after, output_text, text_of
from dejavu._sources.sink import Sink

_STARTED = re.compile(r"Command (?:running in|[^\n]{0,200}?) ?background[^\n]{0,40}?\bID: (\w+)")
_NOTICE = re.compile(r"<(task|bash)-notification>(.*?)(?:</\1-notification>|\Z)", re.S)
_CODE_IN_SUMMARY = re.compile(r"exit code (-?\d{1,9})\)?\s*\Z")
_OUTPUT_FILE = re.compile(r"[/\\](\w+)\.output\b")
_PRINTS_FILE = re.compile(r"(?:sleep \d+ ?(?:&&|;) ?)?(?:cat|tail) [^;&|\n]*(?:&1 ?)?(?:\| ?tail[^;&|\n]*)?")
_LINE_NUMBER = re.compile(r"^ *\d+[\t→]", re.M)
_QUOTED = re.compile(r""""(?>[^"\\]|\\.)*+"|'[^']*+'|\\.""", re.S)
_POLLS = ("TaskOutput", "BashOutput", "BashOutputTool", "AgentOutputTool")
_STOPS = ("TaskStop", "KillShell", "KillBash")
#: The status of a command that was terminated, which is neither a pass nor a failure.
_NO_VERDICT = 143
#: What Claude Code reports for a command that the agent ended with `pkill`.
_KILLED = 144


class _Task:
    def __init__(self, call_id: str, command: str) -> None:
        self.call_id = call_id
        self.command = command
        self.code: int | None = _NO_VERDICT
        #: The line and time of the first row to say that it had ended.
        self.end: tuple[int, str] | None = None
        self.output = ""
        #: How Claude Code announced its end.
        self.summary = ""
        #: Its output was looked at after it had ended.
        self.was_read = False


class Background:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._tasks: dict[str, _Task] = {}
        #: By the id of the call that started it.
        self._started: dict[str, _Task] = {}

    def call(self, call_id: str) -> None:
        """Once its id is used again, nothing more can be told of an earlier call."""
        if task := self._started.pop(call_id, None):
            self._tell(task)

    def result(self, call_id: str, name: str, arguments: Json, output: str, details: Json) -> None:
        """Of a call that succeeded."""
        command = text_of(arguments.get("command"))
        if command and (task_id := _started_task(output, details)):
            self._tasks[task_id] = self._started[call_id] = _Task(call_id, command)
        elif name in _POLLS or name in _STOPS:
            task = self._tasks.get(str(arguments.get("task_id", arguments.get("bash_id", arguments.get("shell_id")))))
            if task and name in _POLLS:
                self._polled(task, output, is_filtered=bool(arguments.get("filter")))
            elif task:
                self._ended(task, "killed", None)
        elif self._tasks and (name == "Read" or _PRINTS_FILE.fullmatch(command)):
            named = _OUTPUT_FILE.findall(command or text_of(arguments.get("file_path")))
            if len(named) == 1 and (task := self._tasks.get(named[0])):
                self._read(task, output if command else _file_text(output, details), "limit" not in arguments)

    def notice(self, text: str) -> None:
        """Text under the user's role, or on its way there."""
        if not self._tasks or not text.lstrip().startswith(("<task-not", "<bash-not", "<system-reminder>")):
            return
        for _, notice in _NOTICE.findall(text):
            if task := self._tasks.get(_tag(notice, "task-id") or _tag(notice, "shell-id")):
                task.summary = _tag(notice, "summary")
                code = _CODE_IN_SUMMARY.search(task.summary)
                self._ended(task, _tag(notice, "status"), int(code[1]) if code else None)

    def attachment(self, attachment: Json) -> None:
        self.notice(output_text(attachment.get("prompt")))
        if task := self._tasks.get(text_of(attachment.get("taskId"))):
            code = attachment.get("exitCode")
            self._ended(task, text_of(attachment.get("status")), code if type(code) is int else None)

    def finish(self) -> None:
        """Output may be fetched long after the end, so nothing is told sooner."""
        for task in self._started.values():
            self._tell(task)

    def _polled(self, task: _Task, answer: str, is_filtered: bool) -> None:
        head = re.split("<output>|<stdout>|<stderr>", answer, maxsplit=1)[0]
        self._ended(task, _tag(head, "status"), number_after(head.replace("</", " "), "<exit_code>"))
        if "<output>" in answer[: len(head) + 8]:
            task.output = answer[len(head) + 8 :].rpartition("</output>")[0].strip("\n")
        else:  # BashOutput gives only what is new.
            task.output = "\n".join(filter(None, (task.output, _tag(answer, "stdout"), _tag(answer, "stderr"))))
        task.was_read = task.was_read or (task.end is not None and not is_filtered)

    def _read(self, task: _Task, output: str, reaches_end: bool) -> None:
        if not task.was_read or len(output) > len(task.output):
            task.output = output
        task.was_read = task.was_read or (task.end is not None and reaches_end)

    def _ended(self, task: _Task, status: str, code: int | None) -> None:
        if task.end is None and status in ("completed", "failed", "killed", "stopped"):
            task.end = (self._sink.position, self._sink.timestamp)
        elif task.code is not None or code is None:  # A later word counts only for the code that the first lacked.
            return
        if status == "completed":
            task.code = code or 0
        elif status == "failed" and code != _KILLED:
            task.code = code or None
        else:
            task.code = _NO_VERDICT

    def _tell(self, task: _Task) -> None:
        """A command without a verdict is told too, or its call's own result would count as a pass."""
        sink = self._sink
        current = (sink.position, sink.timestamp, sink.ref, sink.hidden)
        is_unproven = task.code == 0 and not task.was_read and _hides_status(task.command)
        output = task.output if task.code == 0 or task.output.strip() else task.summary
        sink.record(*(task.end or current[:2]))
        sink.ran(task.call_id, task.command, output, _NO_VERDICT if is_unproven else task.code)
        sink.record(*current)


def _started_task(output: str, details: Json) -> str:
    if details:
        return text_of(details.get("backgroundTaskId")) or ("" if "stdout" in details else _started_task(output, {}))
    started = _STARTED.match(output)
    return started[1] if started else ""


def _tag(text: str, name: str) -> str:
    return between(text, f"<{name}>", f"</{name}>").strip("\n")


def _file_text(output: str, details: Json) -> str:
    content = fields_of(details.get("file")).get("content")
    return content if isinstance(content, str) else _LINE_NUMBER.sub("", output.partition("<system-reminder>")[0])


def _hides_status(command: str) -> bool:
    """`make test | tail` succeeds whatever the tests do, and only its output shows how they went."""
    return any(sign in _QUOTED.sub("", command.strip()) for sign in "|;\n")
