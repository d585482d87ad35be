"""An overview as lines, each with the place that it leads to."""

from __future__ import annotations

from typing import TYPE_CHECKING

from _dejavu_ui.labels import line_counts, time_label
from _dejavu_ui.lines import Piece, clipped, folded, joined, spread
from _dejavu_ui.literal import clean_line
from _dejavu_ui.reader.items import LABEL_CELLS, ROOMY_LINES, Item, cost_items, gist, section
from dejavu._base.paths import name_of
from dejavu._base.text.amounts import plural
from dejavu._features.browser.periods import seconds_of
from dejavu._features.overview.sections import (
    active_time,
    dearest,
    price,
    sections,
    session_cost_lines,
    spending,
    weight_of_spending,
)

if TYPE_CHECKING:
    from rich.style import Style

    from _dejavu_ui.palette import Palette
    from _dejavu_ui.reader.look import Look
    from dejavu._features.overview.results import ChangedFile, FailedCommand, Message, Overview, Turn
    from dejavu._sessions.results import Spending

_MENDED = "MENDED"


def file_line(file: ChangedFile, palette: Palette, width: int) -> list[Piece]:
    path = clean_line(file["path"])
    room = max(8, width - 14)
    folder, slash, name = (path if len(path) <= room else "…" + path[1 - room :]).rpartition("/")
    left = [(folder + slash, palette.faint), (name, palette.faint if file.get("scratch") else palette.text)]
    deleted: Piece = (" deleted" if file.get("deleted") else "", palette.error)
    return clipped([*left, (" ", None), deleted, *line_counts(file["added"], file["removed"], palette)], width)


def pull_line(url: str, title: str, palette: Palette, width: int) -> list[Piece]:
    return _named_line(f"#{name_of(url)}", palette.primary, title or url, palette, width)


def _named_line(name: str, ink: Style, title: str, palette: Palette, width: int) -> list[Piece]:
    return clipped([(clean_line(name).ljust(7) + " ", ink), (clean_line(title), palette.text)], width)


def turn_lines(overview: Overview, palette: Palette, width: int, now: float) -> list[list[Piece]]:
    """A line for each prompt. The day is named where it changes, and at the start if it ever does."""
    turns = overview["turns"]
    times = [seconds_of(turn["timestamp"]) for turn in turns]
    labels = [time_label(time, now, before) for time, before in zip(times, times[-1:] + times, strict=False)]
    time_cells = max(map(len, labels), default=0)
    price_cells = max((len(price(turn)) for turn in turns), default=0)
    top = dearest(turns)
    lines = []
    for number, (turn, label) in enumerate(zip(turns, labels, strict=True), 1):
        lead = (f"{number:>{len(str(len(turns)))}}  {label:>{time_cells}}  ", palette.faint)
        facts = _turn_facts(turn, palette)
        if price_cells:
            facts.append((price(turn).rjust(price_cells + 2), palette.warning if turn is top else palette.muted))
        lines.append(spread([lead, (gist(turn["text"]), palette.text)], facts, width))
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


def overview_items(overview: Overview, look: Look, unfolded: set[str]) -> list[Item]:
    return OverviewPainter(overview, look, unfolded).items()


class OverviewPainter:
    def __init__(self, overview: Overview, look: Look, unfolded: set[str]) -> None:
        """The sections that are `unfolded` are shown whole."""
        self._overview = overview
        self._look = look
        self._palette = look.palette
        self._width = look.size[0] - LABEL_CELLS
        self._is_roomy = look.size[1] >= ROOMY_LINES
        self._unfolded = unfolded

    def items(self) -> list[Item]:
        overview = self._overview
        items: list[Item] = []
        own = {_MENDED: self._mended(), "SPENT": self._spent(), "DEAREST": self._dearest(), "AGENTS": self._subagents()}
        for label, rows in (sections(overview, self) | own).items():
            items += self._section(label, rows)
            if rows and self._is_roomy:
                items.append(Item([[]]))
        if len(overview["turns"]) > 1:
            if not self._is_roomy:
                items.append(Item([[]]))
            lines = turn_lines(overview, self._palette, self._look.size[0], self._look.now)
            items += [Item([line], turn["event"]) for line, turn in zip(lines, overview["turns"], strict=True)]
        return items

    def _section(self, label: str, items: list[Item]) -> list[Item]:
        most = 6 if label == "CHANGED" else 4
        most = most if self._is_roomy else most // 2
        return section(label, items, None if label in self._unfolded else most, self._palette)

    def quote(self, message: Message) -> list[Item]:
        lines = folded([(gist(message["summary"]), self._palette.text)], self._width, 4 if self._is_roomy else 2)
        return [Item(lines, message["event"])]

    def files(self) -> list[Item]:
        return [self._file(file) for file in self._overview["files"]]

    def _file(self, file: ChangedFile) -> Item:
        return Item([file_line(file, self._palette, self._width)], file=file["path"])

    def commits(self) -> list[Item]:
        """The latest first, since the end of a long list is folded."""
        palette = self._palette
        return [
            Item(
                [_named_line(commit.get("hash", "")[:7], palette.secondary, commit["subject"], palette, self._width)],
                commit["event"],
            )
            for commit in reversed(self._overview["commits"])
        ]

    def pull_requests(self) -> list[Item]:
        pulls = self._overview["pullRequests"]
        return [
            Item([pull_line(pull["url"], pull["title"], self._palette, self._width)], pull["event"]) for pull in pulls
        ]

    def failures(self) -> list[Item]:
        return [self._failure(failed) for failed in self._overview["failedCommands"] if not failed["resolved"]]

    def _mended(self) -> list[Item]:
        """One line until it is unfolded, since these need nobody's attention."""
        mended = [failed for failed in self._overview["failedCommands"] if failed["resolved"]]
        if len(mended) < 2 or _MENDED in self._unfolded:
            return list(map(self._failure, mended))
        line = [(f"▸ {len(mended):,} commands failed, and passed later", self._palette.faint)]
        return [Item([clipped(line, self._width)], section=_MENDED)]

    def _failure(self, failed: FailedCommand) -> Item:
        palette = self._palette
        command = clean_line(failed["command"])
        times = f" {failed['times']}×" if failed["times"] > 1 else ""
        if failed["resolved"]:
            left = [(command, palette.muted)]
            return Item([spread(left, [(f"{times} passed later", palette.faint)], self._width)], failed["event"])
        left = [("✗ ", palette.error + palette.bold), (command, palette.strong)]
        lines = [spread(left, [(times, palette.faint)], self._width)]
        if failed["error"] and self._is_roomy:
            lines.append(clipped([(f"  {clean_line(failed['error'])}", palette.faint)], self._width))
        return Item(lines, failed["event"])

    def todos(self) -> list[Item]:
        palette = self._palette
        texts = [clean_line(todo["text"]) for todo in self._overview["todos"] if todo["status"] != "completed"]
        lines = [clipped([("☐ ", palette.warning), (text, palette.text)], self._width) for text in texts]
        return [Item([line], self._overview.get("todosEvent")) for line in lines]

    def _spent(self) -> list[Item]:
        facts = [active_time(self._overview), *reversed(spending(self._overview))]  # The cost must not be cut off.
        line = joined([(clean_line(fact), self._palette.muted) for fact in facts], self._palette.faint)
        return cost_items(line, session_cost_lines(self._overview), self._palette, self._width)

    def _dearest(self) -> list[Item]:
        turns = self._overview["turns"]
        turn = dearest(turns) if len(turns) > 1 else None
        return [self._priced(turn["text"], turn, turn["event"], self._palette.warning)] if turn else []

    def _subagents(self) -> list[Item]:
        """The dearest first. Each leads to the call that started it."""
        ranked = sorted(self._overview["subagents"], key=weight_of_spending, reverse=True)
        return [
            self._priced(it.get("title") or it["openingPrompt"], it, it["event"], self._palette.muted) for it in ranked
        ]

    def _priced(self, text: str, spent: Spending, event: int, style: Style) -> Item:
        return Item([spread([(gist(text), self._palette.text)], [(price(spent), style)], self._width)], event)
