"""A passage as a heading of one line and the parts below it."""

import re
from collections.abc import Sequence

from rich.style import Style

from _dejavu_ui.labels import time_label
from _dejavu_ui.lines import Piece, cells, joined, spread
from _dejavu_ui.literal import clean_line
from _dejavu_ui.reader.look import Look
from _dejavu_ui.reader.parts import PartMaker, PassagePart, fixed
from dejavu._base.model import ATTACHMENT, THINKING, TOOL_CALL, USER, Event
from dejavu._base.text.amounts import plural
from dejavu._base.text.jsontext import compact
from dejavu._base.text.matching import contains
from dejavu._features.browser.passages import INJECTED, SPEECH, TOOL, Passage, Reading
from dejavu._features.browser.periods import seconds_of
from dejavu._sources import SOURCES
from dejavu._sources.activity import Activity, is_plan, printed_by
from dejavu._sources.edits import FileEdit
from dejavu._sources.tools import ToolUse, describe

_NUMBER_CELLS = 9
#: How much of a folded prompt or plan stays in view.
_FOLDED_ROWS = 6
_ITALIC = Style(italic=True)
_TAG = re.compile(r"</?[\w-]+>")


class Painter:
    def __init__(self, reading: Reading, look: Look) -> None:
        self._reading = reading
        self._session = reading.session
        self._palette = look.palette
        self._width = max(8, look.size[0])
        self._now = look.now
        #: Paths in headings and links are shown without it.
        self._folder = self._session.cwd.rstrip("/") and self._session.cwd.rstrip("/") + "/"
        self._make = PartMaker(self._palette, self._width, self._folder)

    def parts(self, at: int, is_unfolded: bool) -> list[PassagePart]:
        """The first is its heading."""
        passage = self._reading.passages[at]
        if passage.kind == TOOL:
            return self._tool(at, is_unfolded)
        if passage.kind == SPEECH:
            return self._speech(passage.event, is_unfolded)
        if passage.kind == INJECTED:
            return self._injected(passage.events, is_unfolded)
        event = passage.event
        palette = self._palette
        if passage.kind == THINKING:
            ink = palette.muted + _ITALIC
            title = [("thinking  ", ink), ("" if is_unfolded else clean_line(event.text), palette.faint + _ITALIC)]
        else:
            ink = palette.muted
            title = [("compacted ", palette.warning), ("─" * (self._width - 14 - len(f"#{event.index}")), palette.rule)]
        heading = self._heading(event, [self._arrow(is_unfolded), *title])
        return [heading, *self._make.quoted(event.text, ink)] if is_unfolded else [heading]

    def _arrow(self, is_unfolded: bool) -> Piece:
        return ("▾ " if is_unfolded else "▸ ", self._palette.faint)

    def _heading(self, event: Event, title: list[Piece], outcome: list[Piece] | None = None) -> PassagePart:
        number = [(f" #{event.index}", self._palette.faint)] if event.index >= 0 else []
        return PassagePart("", lambda: [spread(title, [*(outcome or ()), *number], self._width)])

    def _speech(self, event: Event, is_unfolded: bool) -> list[PassagePart]:
        palette = self._palette
        session = self._session
        if event.kind == USER:
            name: Piece = ("Brief" if session.subagent else "You", palette.key)
        else:
            name = (SOURCES[session.source].title, palette.bold + palette.source(session.source))
        time = time_label(seconds_of(event.timestamp), self._now, seconds_of(session.started))
        heading = self._heading(event, joined([name, (time, palette.faint)], palette.faint))
        is_prose = is_plan(event.text) if event.kind == USER else event.note != ATTACHMENT
        body = self._make.prose(event.text) if is_prose else self._make.literal(event.text, palette.text)
        return [heading, *(body if is_unfolded else self._start_of(body, event.text))]

    def _start_of(self, body: list[PassagePart], text: str) -> list[PassagePart]:
        start = body[0]._replace(draw=lambda: body[0].draw()[:_FOLDED_ROWS])
        lines = text.strip().count("\n") + 1
        size = plural(lines, "line") if lines > _FOLDED_ROWS else plural(len(text.split()), "word")
        return [start, fixed([(f"▸ {size} in all", self._palette.faint)])]

    def _injected(self, events: list[Event], is_unfolded: bool) -> list[PassagePart]:
        palette = self._palette
        label = f"{len(events)} injected" if len(events) > 1 else "injected"
        gist = "" if is_unfolded else clean_line(_TAG.sub(" ", events[-1].text[:1000]))
        title = [self._arrow(is_unfolded), (f"{label}  {gist}", palette.faint + _ITALIC)]
        parts = [self._heading(events[0], title)]
        for event in events if is_unfolded else ():
            if event is not events[0]:
                parts.append(self._heading(event, []))
            parts += self._make.quoted(event.text, palette.muted)
        return parts

    def _tool(self, at: int, is_unfolded: bool) -> list[PassagePart]:
        reading = self._reading
        palette = self._palette
        passage = reading.passages[at]
        event = passage.event
        use = describe(event.name, event.input) if event.kind == TOOL_CALL else None
        activity = reading.activity(at) if use else Activity(event.name or "result", event.text)
        if reading.file and (edits := reading.edits_in(passage)):
            return self._file_edits(event, edits, is_unfolded)
        has_failed = reading.has_failed(passage)
        summary = self._without_folder(clean_line(activity.summary))
        title: list[Piece] = [
            self._arrow(is_unfolded),
            (f"{clean_line(activity.label)[:24]:5}  ", palette.error if has_failed else palette.secondary),
            (summary, palette.text if is_unfolded or has_failed else palette.muted),
        ]
        outcome = self._outcome(passage, use, has_failed)
        parts = [self._heading(event, title, outcome)]
        if not is_unfolded:
            if activity.label == "plan":
                parts += [*self._start_of(self._make.prose(activity.document), activity.document), fixed([])]
            return parts
        if activity.document:
            parts += self._make.prose(activity.document)
        elif use and (use.commands != (summary,) or cells(title + outcome) + _NUMBER_CELLS >= self._width):
            parts += self._input(event, use)
        for result in passage.results:
            text = self._output(result) if activity.label in ("shell", "wait", "type") else result.text
            parts += self._make.quoted(text.rstrip() or "(no output)", palette.error if has_failed else palette.muted)
        return parts

    def _without_folder(self, text: str) -> str:
        if not self._folder:
            return text
        return text.removeprefix(f"cd {self._session.cwd} && ").replace(self._folder, "")

    def _output(self, result: Event) -> str:
        """Without the agent's lines round it, unless those hold a match."""
        printed = printed_by(result)
        hides_match = any(contains(result.text, term) != contains(printed, term) for term in self._reading.sought.terms)
        return result.text if hides_match else printed

    def _outcome(self, passage: Passage, use: ToolUse | None, has_failed: bool) -> list[Piece]:
        palette = self._palette
        if has_failed:
            code = next((f"{event.exit_code} " for event in passage.events if event.exit_code), "")
            return [(f" ✗ {code}", palette.error + palette.bold)]
        if self._reading.subagent(passage):
            return [(" ⏎ open ", palette.primary)]
        return self._counts(self._edits(passage.event, use)) if use and use.diff else []

    def _counts(self, edits: Sequence[FileEdit]) -> list[Piece]:
        added, removed = sum(len(edit.added) for edit in edits), sum(len(edit.removed) for edit in edits)
        return [(f" +{added}", self._palette.success), (f" −{removed} ", self._palette.error)]

    def _edits(self, call: Event, use: ToolUse) -> Sequence[FileEdit]:
        """What the agent recorded has whole lines and their neighbours. But what the call asked may hold a match."""
        if not call.edits or not any(edit.diff for edit in call.edits):
            return use.edits
        for term in self._reading.sought.terms:
            if _holds(use.edits, term) and not _holds(call.edits, term):
                return use.edits
        return call.edits

    def _file_edits(self, call: Event, edits: list[FileEdit], is_unfolded: bool) -> list[PassagePart]:
        palette = self._palette
        time = time_label(seconds_of(call.timestamp), self._now, seconds_of(self._session.started))
        title = [self._arrow(is_unfolded), (f"{edits[0].action:5}  ", palette.secondary), (time, palette.faint)]
        heading = self._heading(call, title, self._counts(edits))
        return [heading, *(part for edit in edits if is_unfolded for part in self._make.diff(edit))]

    def _input(self, call: Event, use: ToolUse) -> list[PassagePart]:
        if use.diff:
            edits = self._edits(call, use)
            is_named = len(use.paths) == len(edits) == 1 and edits[0].action != "delete"
            return [
                part for edit in edits for part in ([] if is_named else self._file_name(edit)) + self._make.diff(edit)
            ]
        if use.commands:
            return self._make.command("\n".join(use.commands))
        return self._make.quoted(input_text(call), self._palette.text)

    def _file_name(self, edit: FileEdit) -> list[PassagePart]:
        paths = " → ".join(map(self._without_folder, filter(None, (edit.moved_from, edit.path))))
        return self._make.literal(f"  {edit.action} {paths}", self._palette.strong)


def _holds(edits: Sequence[FileEdit], term: str) -> bool:
    return any(contains("\n".join(edit.diff), term) for edit in edits)


def input_text(call: Event) -> str:
    if not isinstance(call.input, dict):
        return call.body
    return "\n".join(
        f"{key}: {value if isinstance(value, str) else compact(value)}" for key, value in call.input.items()
    )
