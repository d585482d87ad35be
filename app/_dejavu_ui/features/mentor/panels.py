"""The text around the graph: the opening lines, the skills, and what is known of the selected node."""

from typing import NamedTuple

from textual.strip import Strip

from _dejavu_ui.lines import LineView, Piece, clipped, joined, spread, strip, wrapped
from _dejavu_ui.literal import clean_line
from _dejavu_ui.palette import Palette
from dejavu._base.model import Json
from dejavu._base.text.amounts import plural
from dejavu._base.times import local_day
from dejavu._facts.failures.classes import CLASSES, OTHER
from dejavu._features.mentor.opening import WHOSE_ERRORS
from dejavu._features.mentor.outline import Topic
from dejavu._features.mentor.results import Graph
from dejavu._features.mentor.store import DECAYING, MASTERED, SKILL

_BAR_CELLS = 12
_ROOMY_LINES = 6
_Line = list[Piece]


class GraphRow(NamedTuple):
    """One line of the graph."""

    topic: Topic
    #: None for the Concept's own row.
    mistake: Json | None
    kin: list[Json]

    @property
    def id(self) -> str:
        return str((self.mistake or self.topic.concept)["id"])


def bar(palette: Palette, skill: Json) -> _Line:
    filled = round(skill["mastery_weight"] * _BAR_CELLS)
    ink = {MASTERED: palette.success, DECAYING: palette.faint}.get(skill["status"], palette.primary)
    note = {MASTERED: " mastered", DECAYING: " decaying"}.get(skill["status"], "")
    weight = f" {skill['mastery_weight']:.2f}"
    return [
        ("━" * filled, ink),
        ("─" * (_BAR_CELLS - filled), palette.rule),
        (weight, palette.text),
        (note.ljust(9), ink),
    ]


class _Panel(LineView):
    def lines(self, width: int, height: int) -> list[_Line]:
        raise NotImplementedError

    def draw(self, width: int, height: int) -> list[Strip]:
        lines = self.lines(width - 2, height)
        return [strip([(" ", None), *clipped(line, width - 2)], width, self.palette.page) for line in lines]


class SummaryPanel(_Panel):
    """A column beside the graph, or where there is no room, a few lines above it."""

    graph: Graph | None = None
    is_column = True

    def lines(self, width: int, height: int) -> list[_Line]:
        if not self.graph:
            return []
        palette = self.palette
        said = [self._labelled(clean_line(line)) for line in self.graph["lines"]]
        if not self.is_column:
            return [[*said[0], (" ", None), *said[1]], *said[2:]] if len(said) > 1 else []
        lines: list[_Line] = [[]]
        for line in said if self.graph["nodes"] else ():
            lines += [*wrapped(line, width - 1), []]
        skills = sorted(
            (node for node in self.graph["nodes"] if node["kind"] == SKILL), key=lambda skill: -skill["mastery_weight"]
        )
        footer = [[], *wrapped([(WHOSE_ERRORS, palette.faint)], width - 1)]
        room = max(0, height - len(lines) - len(footer) - 1)
        lines += [[("SKILLS", palette.faint)]] if skills else []
        lines += [
            spread([(clean_line(skill["concept"]), palette.text)], bar(palette, skill), width)
            for skill in skills[:room]
        ]
        return lines + footer

    def _labelled(self, line: str) -> _Line:
        label, colon, rest = line.partition(": ")
        return (
            [(label + colon, self.palette.muted), (rest, self.palette.text)] if colon else [(line, self.palette.strong)]
        )


class Details(_Panel):
    row: GraphRow | None = None

    def lines(self, width: int, height: int) -> list[_Line]:
        if self.row is None:
            return []
        body = self._mistake(self.row, width, height) if self.row.mistake else self._concept(self.row)
        if len(body) >= height:
            body[height - 2] = spread(body[height - 2], [(f"+{len(body) - height + 1}", self.palette.faint)], width)
        return [[("─" * width, self.palette.rule)], *body]

    def _concept(self, row: GraphRow) -> list[_Line]:
        palette = self.palette
        topic = row.topic
        facts = [topic.concept["category"], ("deprecated" if topic.concept["deprecated"] else "")]
        if skill := topic.skill:
            facts += [f"confidence {skill['confidence']:.2f}", f"last practised {local_day(skill['last_practised'])}"]
        name = (clean_line(topic.concept["name"]), palette.strong)
        related: _Line = [("Related to ", palette.muted), (clean_line(", ".join(topic.related)), palette.text)]
        return [
            joined([name, *((fact, palette.muted) for fact in facts)], palette.faint),
            related if topic.related else [],
        ]

    def _mistake(self, row: GraphRow, width: int, height: int) -> list[_Line]:
        assert row.mistake
        palette = self.palette
        mistake = row.mistake
        facts = [f"seen {plural(mistake['times'], 'time')}", f"last on {local_day(mistake['last_seen'])}"]
        facts += [
            ("the transcript is gone" if mistake.get("available") is False else ""),
            clean_line(mistake.get("command", "")),
        ]
        error: _Line = [(clean_line(mistake["description"]), palette.error)]
        lines = wrapped(error, width - 1) if height > _ROOMY_LINES else [error]
        lines.append(joined([(fact, palette.muted) for fact in facts], palette.faint))
        if steps := mistake.get("steps"):
            leads = ["Passed after: "] + [" " * 14] * (len(steps) - 1)
            lines += [
                [(lead, palette.success), (clean_line(it), palette.text)] for lead, it in zip(leads, steps, strict=True)
            ]
        else:
            advice = CLASSES.get(mistake["failure_class"], CLASSES[OTHER]).advice
            lines += wrapped([("No fix on record. ", palette.muted), (advice, palette.text)], width - 1)
        for other in row.kin:
            kin = f"{other['concept']}: {other['description']}"
            lines.append([("Same family:  ", palette.secondary), (clean_line(kin), palette.text)])
        return lines
