"""An overview as lines, each with the place that it leads to."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from _dejavu_ui.labels import time_label
from _dejavu_ui.lines import Piece, clipped, joined, spread, wrapped
from _dejavu_ui.literal import clean_line
from _dejavu_ui.sessions.snippets import without_markdown
from dejavu._base.text.amounts import dollars, plural, short_count
from dejavu._features.browser.periods import seconds_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from _dejavu_ui.palette import Palette
    from _dejavu_ui.reader.look import Look
    from dejavu._features.overview.results import ChangedFile, FailedCommand, Overview, Turn

_LABEL_CELLS = 9
#: In a lower pane each section is cut shorter.
_ROOMY_LINES = 30


class Item(NamedTuple):
    lines: list[list[Piece]]
    #: It leads to an event, to a file's diffs, or to the rest of its section.
    event: int | None = None
    file: str = ""
    section: str = ""

    @property
    def leads_somewhere(self) -> bool:
        return self.event is not None or bool(self.file or self.section)


def file_counts(file: ChangedFile, palette: Palette) -> list[Piece]:
    counts: list[Piece] = [(" deleted", palette.error)] if file.get("deleted") else []
    if file["added"]:
        counts.append((f" +{file['added']:,}", palette.success))
    if file["removed"]:
        counts.append((f" −{file['removed']:,}", palette.error))
    return counts


def turn_lines(overview: Overview, palette: Palette, width: int, now: float) -> list[list[Piece]]:
    """A line for each prompt. The day is named where it changes."""
    turns = overview["turns"]
    times = [seconds_of(turn["timestamp"]) for turn in turns]
    labels = [time_label(time, now, before) for time, before in zip(times, times[:1] + times, strict=False)]
    time_cells = max(map(len, labels), default=0)
    lines = []
    for number, (turn, label) in enumerate(zip(turns, labels, strict=True), 1):
        lead = (f"{number:>{len(str(len(turns)))}}  {label:>{time_cells}}  ", palette.faint)
        lines.append(spread([lead, (_gist(turn["text"]), palette.text)], _turn_facts(turn, palette), width))
    return lines


def _turn_facts(turn: Turn, palette: Palette) -> list[Piece]:
    facts: list[Piece] = []
    if turn["failures"]:
        facts.append((f" ✗ {turn['failures']} ", palette.error))
    if turn["commits"]:
        facts.append((f" {plural(turn['commits'], 'commit')} ", palette.secondary))
    if turn["files"]:
        facts.append((f" {plural(turn['files'], 'file')}", palette.success))
    elif turn["calls"]:
        facts.append((f" {plural(turn['calls'], 'call')}", palette.faint))
    return facts


def _gist(text: str) -> str:
    return without_markdown(clean_line(text))


class OverviewPainter:
    def __init__(self, overview: Overview, look: Look, unfolded: set[str]) -> None:
        """The sections that are `unfolded` are shown whole."""
        self._overview = overview
        self._look = look
        self._palette = look.palette
        self._width = look.size[0] - _LABEL_CELLS
        self._is_roomy = look.size[1] >= _ROOMY_LINES
        self._unfolded = unfolded

    def items(self) -> list[Item]:
        overview = self._overview
        reply = overview.get("lastReply")
        asked = [self._paragraph(turn["text"], turn["event"], 3) for turn in overview["turns"][:1]]
        ended = [self._paragraph(reply["summary"], reply["event"], 4)] if reply else []
        sections = [
            self._section("ASKED", asked, 1),
            self._section("ENDED", ended, 1),
            self._section("OPEN", list(self._todos()), 4, "todo"),
            self._section("CHANGED", [self._file(file) for file in overview["files"]], 6, "file"),
            self._section("COMMITS", list(self._commits()), 4, "commit"),
            self._section("FAILED", [self._failure(failed) for failed in overview["failedCommands"]], 4, "command"),
            self._section("SPENT", self._spent(), 1),
        ]
        items: list[Item] = []
        for section in filter(None, sections):
            items += [*section, Item([[]])] if self._is_roomy else section
        if len(overview["turns"]) > 1:
            if not self._is_roomy:
                items.append(Item([[]]))
            lines = turn_lines(overview, self._palette, self._look.size[0], self._look.now)
            items += [Item([line], turn["event"]) for line, turn in zip(lines, overview["turns"], strict=True)]
        return items

    def _section(self, label: str, items: list[Item], most: int, noun: str = "") -> list[Item]:
        palette = self._palette
        most = most if self._is_roomy else max(1, most // 2)
        if len(items) > most + 1 and label not in self._unfolded:
            rest = Item([[(f"▸ {plural(len(items) - most, f'more {noun}')}", palette.faint)]], section=label)
            items = [*items[:most], rest]
        labelled = []
        for item in items:
            lines = []
            for line in item.lines:
                lines.append([(label.ljust(_LABEL_CELLS), palette.faint + palette.bold), *line])
                label = ""
            labelled.append(item._replace(lines=lines))
        return labelled

    def _paragraph(self, text: str, event: int, most_lines: int) -> Item:
        most_lines = most_lines if self._is_roomy else 2
        lines = wrapped([(_gist(text), self._palette.text)], self._width)
        if len(lines) > most_lines:
            lines[most_lines - 1 :] = [clipped([*lines[most_lines - 1], *lines[most_lines]], self._width)]
        return Item(lines, event)

    def _file(self, file: ChangedFile) -> Item:
        palette = self._palette
        path = clean_line(file["path"])
        counts = file_counts(file, palette)
        room = max(8, self._width - 14)
        folder, slash, name = (path if len(path) <= room else "…" + path[1 - room :]).rpartition("/")
        left = [(folder + slash, palette.faint), (name, palette.faint if file.get("scratch") else palette.text)]
        return Item([clipped([*left, (" ", None), *counts], self._width)], file=file["path"])

    def _commits(self) -> Iterator[Item]:
        """Pull requests first, and then the latest commit, since the end of a long list is folded."""
        palette = self._palette
        for request in self._overview["pullRequests"]:
            number = request["url"].rpartition("/")[2]
            name = (clean_line(f"PR #{number}").ljust(7) + " ", palette.primary)
            title = (clean_line(request["title"] or request["url"]), palette.text)
            yield Item([clipped([name, title], self._width)], request["event"])
        for commit in reversed(self._overview["commits"]):
            name = (clean_line(commit.get("hash", ""))[:7].ljust(7) + " ", palette.secondary)
            yield Item([clipped([name, (clean_line(commit["subject"]), palette.text)], self._width)], commit["event"])

    def _failure(self, failed: FailedCommand) -> Item:
        palette = self._palette
        command = clean_line(failed["command"])
        times = f" {failed['times']}×" if failed["times"] > 1 else ""
        if failed["resolved"]:
            left = [("✓ ", palette.success), (command, palette.muted)]
            return Item([spread(left, [(f"{times} passed later", palette.faint)], self._width)], failed["event"])
        left = [("✗ ", palette.error + palette.bold), (command, palette.text)]
        lines = [spread(left, [(times, palette.faint)], self._width)]
        if failed["error"] and self._is_roomy:
            lines.append(clipped([(f"  {clean_line(failed['error'])}", palette.faint)], self._width))
        return Item(lines, failed["event"])

    def _todos(self) -> Iterator[Item]:
        palette = self._palette
        for todo in self._overview["todos"]:
            if todo["status"] != "completed":
                line = clipped([("☐ ", palette.warning), (clean_line(todo["text"]), palette.text)], self._width)
                yield Item([line], self._overview.get("todosEvent"))

    def _spent(self) -> list[Item]:
        overview = self._overview
        hours, minutes = divmod(round(overview["activeSeconds"] / 60), 60)
        models = [usage["model"] for usage in overview["models"] if usage["model"]]
        facts = []
        if hours or minutes:
            facts.append(f"{hours} h {minutes} min" if hours else f"{minutes} min")
        if "costUsd" in overview:
            facts.append(f"{'over' if overview.get('unpricedTokens') else 'about'} {dollars(overview['costUsd'])}")
        if tokens := overview["tokens"]["total"]:
            facts.append(f"{short_count(tokens)} tokens")
        if overview["subagents"]:
            facts.append(plural(len(overview["subagents"]), "subagent"))
        facts.append(clean_line(", ".join(models)))
        line = joined([(fact, self._palette.muted) for fact in facts], self._palette.faint)
        return [Item([clipped(line, self._width)])] if line else []
