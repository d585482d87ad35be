"""The text around the graph: the opening lines, the skills, and what is known of the selected node."""

from __future__ import annotations

from typing import TYPE_CHECKING

from _dejavu_ui.lines import LineView, Piece, clipped, joined, spread, strip, wrapped
from _dejavu_ui.literal import clean_line, counted
from dejavu._mentor.classes import CLASSES, OTHER
from dejavu._mentor.opening import WHOSE_ERRORS
from dejavu._mentor.store import DECAYING, MASTERED, SKILL

if TYPE_CHECKING:
    from textual.strip import Strip

    from _dejavu_ui.features.mentor.graph_view import Row
    from _dejavu_ui.inks import Inks
    from dejavu._session import Json

_BAR_CELLS = 12
_ROOMY_LINES = 6
_Line = list[Piece]


def bar(inks: Inks, skill: Json) -> _Line:
    filled = round(skill["mastery_weight"] * _BAR_CELLS)
    ink = {MASTERED: inks.success, DECAYING: inks.faint}.get(skill["status"], inks.primary)
    note = {MASTERED: " mastered", DECAYING: " decaying"}.get(skill["status"], "")
    weight = f" {skill['mastery_weight']:.2f}"
    return [("━" * filled, ink), ("─" * (_BAR_CELLS - filled), inks.rule), (weight, inks.text), (note.ljust(9), ink)]


class _Panel(LineView):
    def lines(self, width: int, height: int) -> list[_Line]:
        raise NotImplementedError

    def draw(self, width: int, height: int) -> list[Strip]:
        lines = self.lines(width - 2, height)
        return [strip([(" ", None), *clipped(line, width - 2)], width, self.inks.page) for line in lines]


class Overview(_Panel):
    """A column beside the graph, or where there is no room, a few lines above it."""

    graph: Json | None = None
    is_column = True

    def lines(self, width: int, height: int) -> list[_Line]:
        if not self.graph:
            return []
        inks = self.inks
        said = [self._labelled(clean_line(line)) for line in self.graph["lines"]]
        if not self.is_column:
            return [[*said[0], (" ", None), *said[1]], *said[2:]] if len(said) > 1 else []
        lines: list[_Line] = [[]]
        for line in said if self.graph["nodes"] else ():
            lines += [*wrapped(line, width - 1), []]
        skills = sorted(
            (node for node in self.graph["nodes"] if node["kind"] == SKILL), key=lambda it: -it["mastery_weight"]
        )
        footer = [[], *wrapped([(WHOSE_ERRORS, inks.faint)], width - 1)]
        room = max(0, height - len(lines) - len(footer) - 1)
        lines += [[("SKILLS", inks.faint)]] * bool(skills)
        lines += [spread([(clean_line(it["concept"]), inks.text)], bar(inks, it), width) for it in skills[:room]]
        return lines + footer

    def _labelled(self, line: str) -> _Line:
        label, colon, rest = line.partition(": ")
        return [(label + colon, self.inks.muted), (rest, self.inks.text)] if colon else [(line, self.inks.strong)]


class Details(_Panel):
    row: Row | None = None

    def lines(self, width: int, height: int) -> list[_Line]:
        if self.row is None:
            return []
        body = self._mistake(self.row, width, height) if self.row.mistake else self._concept(self.row)
        if len(body) >= height:
            body[height - 2] = spread(body[height - 2], [(f"+{len(body) - height + 1}", self.inks.faint)], width)
        return [[("─" * width, self.inks.rule)], *body]

    def _concept(self, row: Row) -> list[_Line]:
        inks, topic = self.inks, row.topic
        facts = [topic.concept["category"], "deprecated" * topic.concept["deprecated"]]
        if skill := topic.skill:
            facts += [f"confidence {skill['confidence']:.2f}", f"last practised {skill['last_practised'][:10]}"]
        name = (clean_line(topic.concept["name"]), inks.strong)
        related: _Line = [("Related to ", inks.muted), (clean_line(", ".join(topic.related)), inks.text)]
        return [joined([name, *((fact, inks.muted) for fact in facts)], inks.faint), related * bool(topic.related)]

    def _mistake(self, row: Row, width: int, height: int) -> list[_Line]:
        assert row.mistake
        inks, mistake = self.inks, row.mistake
        facts = [f"seen {counted(mistake['times'], 'time')}", f"last on {mistake['last_seen'][:10]}"]
        facts += [
            "the transcript is gone" * (mistake.get("available") is False),
            clean_line(mistake.get("command", "")),
        ]
        error: _Line = [(clean_line(mistake["description"]), inks.error)]
        lines = wrapped(error, width - 1) if height > _ROOMY_LINES else [error]
        lines.append(joined([(fact, inks.muted) for fact in facts], inks.faint))
        if steps := mistake.get("steps"):
            leads = ["Passed after: "] + [" " * 14] * (len(steps) - 1)
            lines += [
                [(lead, inks.success), (clean_line(it), inks.text)] for lead, it in zip(leads, steps, strict=True)
            ]
        else:
            advice = CLASSES.get(mistake["failure_class"], CLASSES[OTHER]).advice
            lines += wrapped([("No fix on record. ", inks.muted), (advice, inks.text)], width - 1)
        for other in row.kin:
            kin = f"{other['concept']}: {other['description']}"
            lines.append([("Same family:  ", inks.secondary), (clean_line(kin), inks.text)])
        return lines
