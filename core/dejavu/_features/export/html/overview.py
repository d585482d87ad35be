"""The overview that a page opens with."""

from __future__ import annotations

from collections.abc import Container
from html import escape

from dejavu._base.text.amounts import plural
from dejavu._features.export.html.frame import change_counts, element, fold, is_web_address
from dejavu._features.export.html.veil import Veil
from dejavu._features.overview import wording
from dejavu._features.overview.results import Message, Overview
from dejavu._features.overview.sections import sections

_ROWS = 6
_LABELS = {"PULLS": "Pull requests", "TODO": "To do"}
_TODO_MARKS = {"pending": "☐", "in_progress": "◐"}


def overview_html(overview: Overview, veil: Veil, shown: Container[int] = ()) -> str:
    """A row links to its event if that is `shown` on the page."""
    entries = [
        f"{element('dt', _LABELS.get(label, label.capitalize()))}<dd>{_some(rows)}</dd>"
        for label, rows in sections(overview, _Painter(overview, veil, shown)).items()
        if rows
    ]
    return '<dl class="overview">' + "\n".join(entries) + "</dl>" if entries else ""


def _some(rows: list[str]) -> str:
    """A line that says "1 more" might as well show it."""
    if len(rows) <= _ROWS + 1:
        return "".join(rows)
    return "".join(rows[:_ROWS]) + fold("rest", f"{len(rows) - _ROWS:,} more", "".join(rows[_ROWS:]))


class _Painter:
    def __init__(self, overview: Overview, veil: Veil, shown: Container[int]) -> None:
        self._overview = overview
        self._veil = veil
        self._shown = shown

    def _text(self, tag: str, text: str, kind: str = "") -> str:
        return element(tag, self._veil.line(text), kind)

    def _row(self, html: str, event: int = -1) -> str:
        link = f'<a class="event" href="#event-{event}">#{event}</a>' if event in self._shown else ""
        return f'<div class="row"><div>{html}</div>{link}</div>'

    def quote(self, message: Message) -> list[str]:
        if not message["summary"]:
            return []
        rows = [self._row(self._text("span", message["summary"]), message["event"])]
        if message is self._overview.get("lastReply") and (calls := self._overview["callsAfterReply"]):
            rows.append(self._row(element("small", f"{plural(calls, 'tool call')} came after this reply.")))
        return rows

    def files(self) -> list[str]:
        """Temporary files and the agent's own notes are of no use to a reader."""
        files = wording.in_project(self._overview["files"])
        rows = []
        for file in files:
            counts = element("small", "deleted") if "deleted" in file else change_counts(file["added"], file["removed"])
            name = self._text("code", file["path"])
            rows.append(self._row(f'{name} <span class="counts">{counts}</span>', file["events"][0]))
        if len(files) > 2:
            total = change_counts(sum(file["added"] for file in files), sum(file["removed"] for file in files))
            rows.insert(0, self._row(f'{plural(len(files), "file")} <span class="counts">{total}</span>'))
        return rows

    def commits(self) -> list[str]:
        return [
            self._row(
                f"{self._text('code', commit.get('hash', '')[:7], 'n')} {self._text('span', commit['subject'])}",
                commit["event"],
            )
            for commit in self._overview["commits"]
        ]

    def pull_requests(self) -> list[str]:
        rows = []
        for request in self._overview["pullRequests"]:
            name, address = self._text("span", wording.request_name(request)), self._veil.line(request["url"])
            link = f'<a href="{escape(address)}">{name}</a>' if is_web_address(address) else name
            rows.append(self._row(link, request["event"]))
        return rows

    def failures(self) -> list[str]:
        """Only what was left failing. The transcript shows the rest."""
        return [
            self._row(
                f"{self._text('code', failed['command'], 'bad')}<br>{self._text('small', failed['error'])}",
                failed["event"],
            )
            for failed in self._overview["failedCommands"]
            if not failed["resolved"]
        ]

    def todos(self) -> list[str]:
        todos = self._overview["todos"]
        left = [todo for todo in todos if todo["status"] != "completed"]
        if not left:
            return []
        state = [
            f"{len(todos) - len(left)} of {len(todos)} done",
            wording.todo_age(self._overview["promptsSinceTodos"]),
        ]
        rows = [self._row(self._text("span", f"{_TODO_MARKS[todo['status']]} {todo['text']}")) for todo in left]
        return [self._row(element("small", ", ".join(filter(None, state))), self._overview["todosEvent"]), *rows]
