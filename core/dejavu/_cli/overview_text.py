"""An overview as text. Each line names the event that it comes from."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from typing import TypeVar

from dejavu._base.paths import name_of
from dejavu._base.text.amounts import plural
from dejavu._base.text.inert import one_line
from dejavu._base.text.quoting import shell_word
from dejavu._base.text.units import length, shorten
from dejavu._base.times import local_time
from dejavu._cli import cards
from dejavu._cli.paint import Paint
from dejavu._features.overview import wording
from dejavu._features.overview.results import Message, Overview, Turn
from dejavu._features.overview.sections import (
    active_time,
    price,
    sections,
    session_cost_lines,
    spending,
    weight_of_spending,
)
from dejavu._sessions.cards import project_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    Item = TypeVar("Item")

_LABEL_CELLS = 9
_COLUMNS = ("calls", "files", "commits", "failed")
_ROWS = 8
_PROMPT_ROWS = 15
_DEAREST_PROMPTS = 3
_QUOTED_LINES = 4
_LEAST_TEXT_CELLS = 20


class OverviewText:
    def __init__(self, paint: Paint, overview: Overview, width: int, full: bool, offers: Mapping[str, str]) -> None:
        """`offers` take the place of a resume command that would split the session, or fail."""
        self._offers = offers
        self._paint = paint
        self._overview = overview
        self._width = width
        self._full = full
        self._has_left_out = False

    def render(self) -> str:
        rows_by_label = sections(self._overview, self)
        rows_by_label["ENDED"] += self._loose_ends()
        rows_by_label["COST"] = self._costs()
        rows_by_label["AGENTS"] = self._subagents()
        labelled = [
            self._paint(("" if at else label).ljust(_LABEL_CELLS), "bold") + row
            for label, rows in rows_by_label.items()
            for at, row in enumerate(rows)
        ]
        blocks = [self._heading(), labelled, self._outline(), self._footer()]
        return "\n\n".join("\n".join(lines) for lines in blocks if lines)

    def _heading(self) -> list[str]:
        paint = self._paint
        overview = self._overview
        card = overview["session"]
        place = [name_of(project_named(card)), card.get("branch", ""), self._times(), active_time(overview)]
        calls = sum(turn["calls"] for turn in overview["turns"])
        effort = [
            plural(len(overview["turns"]), "prompt"),
            plural(calls, "tool call") if calls else "",
            *spending(overview),
        ]
        return [
            paint.line(card.get("title") or "Untitled session", "bold"),
            " · ".join([paint.source(card["source"]), *map(paint.line, filter(None, place))]),
            paint.line(" · ".join(filter(None, effort)), "dim"),
        ]

    def _times(self) -> str:
        start = local_time(self._overview["startedAt"])
        end = local_time(self._overview["endedAt"])
        text = f"{wording.day_name(start)} {start[11:]}".strip()
        if end[:10] != start[:10]:
            text += f" to {wording.day_name(end, year=False)} {end[11:]}"
        elif end != start:
            text += f" to {end[11:]}"
        return text

    def _row(self, text: str, event: int, style: str = "", before: str = "", after: str = "") -> str:
        """`text` gives way, so that what is before and after it, and the event, stay in view."""
        room = self._width - _LABEL_CELLS - len(f"{before}{after}  #{event}")
        text = one_line(text) if self._full else shorten(one_line(text), max(_LEAST_TEXT_CELLS, room))
        return f"{self._paint(before, style)}{text}{self._paint(after, style)}  {self._event(event)}"

    def _event(self, number: int) -> str:
        return self._paint(f"#{number}", "dim")

    def quote(self, message: Message) -> list[str]:
        room = max(1, self._width - _LABEL_CELLS)
        lines = textwrap.wrap(one_line(message["summary"]), room, break_long_words=False, break_on_hyphens=False)
        whole = lines[:-1] if self._full else lines[:_QUOTED_LINES][:-1]
        return [*whole, self._row(" ".join(lines[len(whole) :]), message["event"])]

    def _some(self, items: Sequence[Item]) -> Sequence[Item]:
        """A line that says "1 more" might as well show it."""
        return items if self._full or len(items) <= _ROWS + 1 else items[:_ROWS]

    def _more(self, rows: list[str], total: int, word: str = "more") -> list[str]:
        if total == len(rows):
            return rows
        self._has_left_out = True
        return [*rows, self._paint(f"and {total - len(rows)} {word}", "dim")]

    def _loose_ends(self) -> list[str]:
        rows = []
        last = self._overview["turns"][-1:]
        if calls := self._overview["callsAfterReply"]:
            rows.append(self._paint(f"{plural(calls, 'tool call')} came after the last reply.", "warning"))
        if last and not last[0]["outcome"] and not last[0]["calls"]:
            rows.append(self._row(last[0]["text"], last[0]["event"], "warning", before="Not answered: "))
        return rows

    def files(self) -> list[str]:
        everything = self._overview["files"]
        files = everything if self._full else wording.in_project(everything) or everything
        shown = self._some(files)
        counts = ["deleted" if "deleted" in file else wording.line_counts([file]) for file in shown]
        count_cells = max(map(len, counts), default=0)
        paths = [one_line(file["path"]) for file in shown]
        room = max(map(len, paths), default=0)
        if not self._full:
            room = min(room, max(_LEAST_TEXT_CELLS, self._width - _LABEL_CELLS - count_cells - len("    #10000")))
        rows = []
        for file, path, count in zip(shown, paths, counts, strict=True):
            name = path.ljust(room) if len(path) <= room else "…" + path[1 - room :]
            rows.append(f"{name}  {self._paint(count.ljust(count_cells), 'good')}  {self._event(file['events'][0])}")
        total = [self._paint(wording.size_of_change(files), "good")] if len(files) > 2 else []
        return [*total, *self._more(rows, len(files))]

    def commits(self) -> list[str]:
        commits = self._overview["commits"]
        rows = [
            self._row(commit["subject"], commit["event"], "warning", before=f"{commit.get('hash', '-')[:7]:8}")
            for commit in wording.largest(commits, len(self._some(commits)))
        ]
        return self._more(rows, len(commits), "smaller")

    def pull_requests(self) -> list[str]:
        requests = self._overview["pullRequests"]
        if len(requests) == 1 or self._full:
            return [self._row(f"{request['url']} {request['title']}", request["event"]) for request in requests]
        rows = [
            self._row(request["title"], request["event"], "tool", before=f"{name_of(request['url'])} ")
            for request in self._some(requests)
        ]
        return self._more(rows, len(requests))

    def failures(self) -> list[str]:
        commands = self._overview["failedCommands"]
        shown = self._some([failed for failed in commands if self._full or not failed["resolved"]])
        rows = []
        for failed in shown:
            mark, style = ("✓ ", "good") if failed["resolved"] else ("✗ ", "error")
            times = f"  {failed['times']} times" if failed["times"] > 1 else ""
            rows.append(self._row(failed["command"], failed["event"], style, before=mark, after=times))
            error = failed["error"] if self._full else shorten(failed["error"], self._width - _LABEL_CELLS - 2)
            rows.append(self._paint.line(f"  {error}", "dim"))
        rest = commands[len(shown) :]
        passed = [failed for failed in rest if failed["resolved"]]
        if len(rest) > len(passed):
            rows.append(self._paint(f"and {len(rest) - len(passed)} more", "dim"))
        if passed:
            before = f"✓ {plural(len(passed), 'command')} passed later" + (", such as " if passed[1:] else ": ")
            rows.append(self._row(passed[0]["command"], passed[0]["event"], "good", before=before))
        self._has_left_out |= bool(rest)
        return rows

    def todos(self) -> list[str]:
        todos = self._overview["todos"]
        if not todos:
            return []
        done = sum(todo["status"] == "completed" for todo in todos)
        listed = [todo for todo in todos if self._full or todo["status"] != "completed"]
        marks = {"pending": "☐", "in_progress": "◐", "completed": "☑"}
        room = self._width - _LABEL_CELLS
        lines = [f"{marks[todo['status']]} {todo['text']}" for todo in self._some(listed)]
        rows = [self._paint.line(line if self._full else shorten(line, room)) for line in lines]
        state = [f"{done} of {len(todos)} done", wording.todo_age(self._overview["promptsSinceTodos"])]
        return [self._row(", ".join(filter(None, state)), self._overview["todosEvent"]), *self._more(rows, len(listed))]

    def _costs(self) -> list[str]:
        lines = session_cost_lines(self._overview)
        room = max(_LEAST_TEXT_CELLS, self._width - _LABEL_CELLS)
        return [self._paint(row) for line in lines for row in textwrap.wrap(line, room)]

    def _subagents(self) -> list[str]:
        """The dearest first."""
        spenders = [subagent for subagent in self._overview["subagents"] if subagent["tokens"]["total"]]
        spenders.sort(key=weight_of_spending, reverse=True)
        cells = max((len(price(it)) for it in spenders), default=0)
        rows = [
            self._row(it.get("title") or it["openingPrompt"], it["event"], "tool", before=f"{price(it):>{cells}}  ")
            for it in self._some(spenders)
        ]
        return self._more(rows, len(spenders), "cheaper")

    def _outline(self) -> list[str]:
        """Of many prompts: the first, the last, the dearest, and those that led to the most."""
        turns = self._overview["turns"]
        if len(turns) < 2:
            return []
        chosen = list(range(len(turns)))
        if not self._full and len(turns) > _PROMPT_ROWS + 2:
            dearest = sorted(chosen, key=lambda at: -turns[at].get("costUsd", 0))[:_DEAREST_PROMPTS]
            kept = {0, len(turns) - 1, *(at for at in dearest if "costUsd" in turns[at])}
            chosen.sort(key=lambda at: (at not in kept, -_weight(turns[at])))
            chosen = sorted(chosen[:_PROMPT_ROWS])
            self._has_left_out = True
        names = [name for name in _COLUMNS if any(_count(turn, name) for turn in turns)]
        header = "".join(f" {name}" for name in names)
        prices = [price(turn) if "costUsd" in turn else "" for turn in turns]
        price_cells = any(prices) and 1 + max(map(len, prices))
        header += ("cost".rjust(price_cells) if price_cells else "") + "  event"
        room = max(_LEAST_TEXT_CELLS, self._width - len("100  12:00  ") - len(header))
        subtitle = "" if len(chosen) == len(turns) else f"the {len(chosen)} busiest of {len(turns)}"
        rows = [self._paint("PROMPTS".ljust(12), "bold") + self._paint(subtitle.ljust(room) + header, "dim")]
        day = local_time(self._overview["startedAt"])[:10]
        for at in chosen:
            turn = turns[at]
            time = local_time(turn["timestamp"])
            if time and time[:10] != day:
                day = time[:10]
                rows.append(self._paint.line(f"     {wording.day_name(day, year=False)}", "dim"))
            counts = "".join(f" {_count(turn, name) or '':>{len(name)}}" for name in names)
            counts += prices[at].rjust(price_cells)
            event = f"#{turn['event']}".rjust(len("  event"))
            before = self._paint(f"{at + 1:3}  {time[11:]:5}  ", "dim")
            rows.append(before + self._exchange(turn, room) + counts + self._paint(event, "dim"))
        return rows

    def _exchange(self, turn: Turn, room: int) -> str:
        """A prompt such as "yes, do it" says nothing without its reply."""
        text = shorten(one_line(turn["text"]), room)
        left = room - length(text)
        reply = shorten(f" → {turn['outcome']}", left) if turn["outcome"] and left > _LEAST_TEXT_CELLS else ""
        return text + self._paint(reply, "dim") + " " * (left - length(reply))

    def _footer(self) -> list[str]:
        card = self._overview["session"]
        name = shell_word(card["id"] or card["path"])
        lines = [self._paint.label("Read on", f"dejavu transcript {name} --from-event N", "command")]
        if self._offers:
            lines += cards.offers(self._paint, self._offers)
        elif "resumeCommand" in card:
            lines.append(self._paint.label("Resume", card["resumeCommand"], "command"))
        if self._has_left_out:
            lines.append(self._paint("--full lists everything.", "dim"))
        return lines


def _weight(turn: Turn) -> int:
    return turn["calls"] + 5 * (turn["files"] + turn["commits"])


def _count(turn: Turn, column: str) -> int:
    return (turn["calls"], turn["files"], turn["commits"], turn["failures"])[_COLUMNS.index(column)]
