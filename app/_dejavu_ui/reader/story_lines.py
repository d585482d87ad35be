"""The overview of several sessions as lines: first what came of the work, and then its course."""

from _dejavu_ui.lines import Piece, clipped, folded, joined, spread
from _dejavu_ui.literal import clean_line
from _dejavu_ui.reader.items import LABEL_CELLS, ROOMY_LINES, Item, cost_items, gist, section
from _dejavu_ui.reader.look import Look
from _dejavu_ui.reader.overview_lines import file_line, pull_line
from dejavu._features.overview.draft import goal_of
from dejavu._features.overview.results import Story
from dejavu._features.overview.sections import cost_lines
from dejavu._features.overview.story_sections import Row, effort, story_sections
from dejavu._features.overview.wording import size_of_change

_STORY = "STORY"
_INDENT = "    "


def story_items(story: Story, look: Look, unfolded: set[str]) -> list[Item]:
    return _Painter(story, look).items(unfolded)


class _Painter:
    def __init__(self, story: Story, look: Look) -> None:
        self._story = story
        self._palette = look.palette
        self._whole_width = look.size[0]
        self._width = look.size[0] - LABEL_CELLS
        self._is_roomy = look.size[1] >= ROOMY_LINES

    def items(self, unfolded: set[str]) -> list[Item]:
        rows = story_sections(self._story, full=_STORY in unfolded)
        whole = story_sections(self._story, full=True)
        stale = [row for row in whole["OPEN"] if row.after]
        open_work = [row for row in whole["OPEN"] if not row.after or "OPEN" in unfolded]
        sections = {
            "ASKED": self._goal(),
            "PULLS": self._pull_requests(),
            "CHANGED": self._files(),
            "COMMITS": [self._row(row) for row in reversed(whole["COMMITS"])],
            "OPEN": [self._row(row) for row in open_work],
            "SPENT": self._spent(),
        }
        if stale and "OPEN" not in unfolded:
            sections["OPEN"].append(self._more(f"{len(stale):,} older todos, which may be done", "OPEN"))
        items: list[Item] = []
        for label, own in sections.items():
            most = None if label in unfolded else (4 if self._is_roomy else 2) + (label == "CHANGED")
            items += section(label, own, most, self._palette)
            if own and self._is_roomy:
                items.append(Item([[]]))
        for row in rows[_STORY]:
            if row.kind in ("heading", "note") and items and items[-1].lines != [[]]:
                items.append(Item([[]]))
            if row.kind == "reply":
                items[-1].lines.extend(self._reply(row))
            else:
                items.append(self._step(row))
        return items

    def _more(self, text: str, label: str) -> Item:
        return Item([clipped([(f"▸ {text}", self._palette.faint)], self._width)], section=label)

    def _goal(self) -> list[Item]:
        if not (goal := goal_of(self._story)):
            return []
        lines = folded([(gist(goal["text"]), self._palette.text)], self._width, 4 if self._is_roomy else 2)
        return [Item(lines, goal["event"], session=goal["session"])]

    def _spent(self) -> list[Item]:
        facts = reversed(effort(self._story))  # The cost must not be cut off.
        line = joined([(clean_line(fact), self._palette.muted) for fact in facts], self._palette.faint)
        return cost_items(line, cost_lines(self._story), self._palette, self._width)

    def _pull_requests(self) -> list[Item]:
        return [
            Item(
                [pull_line(it["url"], it["title"], self._palette, self._width)], it.get("event"), session=it["session"]
            )
            for it in self._story["pullRequests"]
        ]

    def _files(self) -> list[Item]:
        files = self._story["files"]
        total = [Item([[(size_of_change(files), self._palette.muted)]])] if len(files) > 2 else []
        return total + [
            Item([file_line(file, self._palette, self._width)], file["events"][0], session=file["session"])
            for file in files
        ]

    def _row(self, row: Row) -> Item:
        palette = self._palette
        ink = {"commit": palette.secondary, "failure": palette.error}.get(row.kind, palette.warning)
        left = [(clean_line(row.before).ljust(len(row.before)), ink), (clean_line(row.text), palette.text)]
        return Item([spread(left, [(row.after, palette.faint)], self._width)], row.event, session=row.session)

    def _step(self, row: Row) -> Item:
        palette = self._palette
        if row.session is None:
            return self._more(row.text, _STORY)
        if row.kind == "heading":
            return Item([self._heading(row, row.session)], session=row.session)
        after: list[Piece] = [(row.after, palette.success)] if row.after else []
        room = self._whole_width - len(_INDENT) - len(row.after) - 2  # A gap, and the space that ends a wrapped line.
        first, *rest = folded([(gist(row.text), palette.text)], room, 1 + self._is_roomy)
        lines = [spread([("  › ", palette.primary), *first], after, self._whole_width)]
        return Item(lines + [[(_INDENT, None), *line] for line in rest], row.event, session=row.session)

    def _heading(self, row: Row, at: int) -> list[Piece]:
        palette = self._palette
        session = self._story["sessions"][at]
        left = [
            (row.when + "  " if row.when else "", palette.faint),
            (session["source"] + "  ", palette.source(session["source"])),
            (clean_line(session.get("title") or session["openingPrompt"]), palette.strong),
        ]
        return spread(left, [(row.after or "again" * row.is_resumed, palette.muted)], self._whole_width)

    def _reply(self, row: Row) -> list[list[Piece]]:
        pieces: list[Piece] = [(row.before.lstrip(), self._palette.secondary), (gist(row.text), self._palette.faint)]
        return [[(_INDENT, None), *line] for line in folded(pieces, self._whole_width - len(_INDENT), 1)]
