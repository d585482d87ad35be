"""Tool steps. Each is one line until it is opened, and a run of uneventful ones is one line too."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from dejavu._base.model import TOOL_CALL, Event
from dejavu._base.text.amounts import plural
from dejavu._base.text.jsontext import indented
from dejavu._base.text.units import shorten
from dejavu._facts.edits import edits_made
from dejavu._facts.failures.shell import parts_of
from dejavu._features.export.html.code import code_html, diff_html
from dejavu._features.export.html.frame import anchor_of, change_counts, element, fold
from dejavu._features.export.html.veil import Veil
from dejavu._features.overview.results import Failure
from dejavu._sessions.steps import Step
from dejavu._sources.diffs import FileEdit
from dejavu._sources.tools import ToolUse, describe

_SUMMARY_CHARS = 160
_PROGRAM_CHARS = 30
#: The steps of a page share this much text, so a short session is nearly whole and a long one stays small.
_PAGE_CHARS = 800_000
_LEAST_CHARS = 400
_MOST_CHARS = 20_000
#: A diff or a failure is what a reader opens, and gets so many shares.
_SHARES_OF_INTEREST = 4
_LEAST_RUN = 3


class ToolPainter:
    def __init__(self, steps: Sequence[Step], failures: Iterable[Failure], veil: Veil) -> None:
        """`steps` are all the tool steps of the page."""
        self._veil = veil
        self._errors = {failure["event"]: failure["error"] for failure in failures}
        self._has_results = any(step.results for step in steps)
        self._share = min(_MOST_CHARS, max(_LEAST_CHARS, _PAGE_CHARS // max(1, len(steps))))

    def run(self, steps: Sequence[Step]) -> str:
        """Steps that follow one another. Edits and failures are never folded away."""
        parts = []
        for is_quiet, group in groupby(steps, lambda step: not (self._failure(step) or self._edits(step))):
            run = list(group)
            html = "\n".join(map(self._step, run))
            if is_quiet and len(run) >= _LEAST_RUN:
                names = Counter(map(self._program, run)).most_common()
                listed = ", ".join(name if count == 1 else f"{name} ×{count}" for name, count in names)
                html = fold("step run", element("b", plural(len(run), "step")) + element("span", listed, "what"), html)
            parts.append(html)
        return '<div class="steps">' + "\n".join(parts) + "</div>"

    def _name(self, step: Step) -> str:
        return self._veil.line(step.event.name) or "tool"

    def _program(self, step: Step) -> str:
        """For a command, what it runs first, which says more than the name of the shell's tool."""
        commands = describe(step.event.name, step.event.input).commands if step.event.kind == TOOL_CALL else ()
        programs = (part.program for command in commands for part in parts_of(command) if part.program != "cd")
        return shorten(self._veil.line(next(programs, "")), _PROGRAM_CHARS) or self._name(step)

    def _edits(self, step: Step) -> list[FileEdit]:
        return edits_made(step, self._has_results) if step.event.kind == TOOL_CALL else []

    def _failure(self, step: Step) -> str:
        """The facts know that a command can fail and exit with 0, and that a search without a match exits with 1."""
        codes = [result.exit_code for result in step.results if result.is_error]
        if codes == [1] and step.event.kind == TOOL_CALL and step.event.index not in self._errors:
            return ""
        if codes and codes[0]:
            return f"exit {codes[0]}"
        return "failed" if codes or step.event.index in self._errors else ""

    def _step(self, step: Step) -> str:
        event = step.event
        # Of a result without its call, only the tool's name can tell whether it is a file's text.
        use = describe(event.name, event.input if event.kind == TOOL_CALL else {"path": "…"})
        failure, edits = self._failure(step), self._edits(step)
        room = self._share * (_SHARES_OF_INTEREST if failure or edits else 1)
        what = element("span", self._line(use.summary), "what")
        if use.paths == (use.summary,):
            what = f'<span class="what path">{element("bdi", self._veil.line(use.summary))}</span>'
        line = element("b", self._name(step)) + what
        if counts := change_counts(sum(len(it.added) for it in edits), sum(len(it.removed) for it in edits)):
            line += f'<span class="counts">{counts}</span>'
        line += element("em", failure) + element("span", self._line(self._errors.get(event.index, "")), "error")
        body = self._input(event, use, edits, room)
        for result in step.results:
            body += self._output(result, room, use.kind == "read" and not failure, result is not event)
        return fold("step failed" if failure else "step", line, body, anchor_of(event.index))

    def _line(self, text: str) -> str:
        return shorten(self._veil.line(text), _SUMMARY_CHARS)

    def _input(self, call: Event, use: ToolUse, made: list[FileEdit], room: int) -> str:
        if call.kind != TOOL_CALL:
            return ""
        edits = [edit for edit in made if not edit.is_saved_by_shell]
        if use.kind == "edit" and not any(edit.diff for edit in edits):
            edits = list(use.edits)  # What it tried, or what the agent recorded without its text.
        diffs = "".join(self._diff(edit, max(self._share, room // len(edits))) for edit in edits)
        if use.commands:
            return self._code("\n".join(use.commands), "bash", room) + diffs
        if diffs or not call.input:
            return diffs
        if isinstance(call.input, str):
            return self._code(call.input, "", room)
        return self._code(indented(call.input), "json", room)

    def _code(self, text: str, language: str, room: int) -> str:
        head, gap, _ = _cut(self._veil.text(text), room, 0)
        return f"<pre>{code_html(head, language)}{gap}</pre>"

    def _diff(self, edit: FileEdit, room: int) -> str:
        # A line stays one line, or its second half would be read as having another sign.
        text = "\n".join(
            line[:1] + self._veil.text(line[1:].removesuffix("\r")).replace("\n", " ") for line in edit.diff
        )
        head, gap, _ = _cut(text, room, 0)
        is_whole_file = edit.action != "edit" and not any(line.startswith("@@") for line in edit.diff)
        lines = [*["@@ -1 +1 @@"] * is_whole_file, *head.split("\n")] if head else []
        path = " → ".join(self._veil.line(it) for it in (edit.moved_from, edit.path) if it)
        name = element("div", f"{path} (deleted)" if edit.action == "delete" else path, "file")
        return name + diff_html(lines, edit.path) + gap

    def _output(self, result: Event, room: int, is_file: bool, needs_anchor: bool) -> str:
        """A file that was only read is no work of the session's, and may be one that was never meant to be seen."""
        if is_file:
            html = element("span", "What was read is left out.", "gap")
        else:
            head, gap, tail = _cut(self._veil.text(result.text).strip("\n"), room // 2, room // 2)
            html = element("samp", head) + gap + element("samp", tail) or element("span", "No output", "gap")
        return f'<pre class="output"{anchor_of(result.index) if needs_anchor else ""}>{html}</pre>'


def _cut(text: str, first: int, last: int) -> tuple[str, str, str]:
    """So many characters of its start and its end, in whole lines if it can be, and between them a note in HTML."""
    if len(text) <= first + last + _LEAST_CHARS // 2:
        return text, "", ""
    head, tail = text[:first], text[len(text) - last :]
    head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
    middle = text[len(head) : len(text) - len(tail)]
    lines = middle.strip("\n").count("\n") + 1
    amount = plural(lines, "line") if lines > 1 else plural(len(middle), "character")
    return head, element("span", f"⋯ {amount} left out", "gap"), tail
