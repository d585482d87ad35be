"""What `blame` prints for a person."""

from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._base.text.units import shorten
from dejavu._cli import cards
from dejavu._cli.paint import Paint
from dejavu._features.blame.results import AuthorCard, CommitBlame, FileBlame, Moment, Range

_HASH_CHARS = 8
_LINES_QUOTED = 4
_LABEL_CELLS = 10


def some_lines(paint: Paint, result: FileBlame) -> str:
    return "\n\n".join(_range(paint, result["path"], run) for run in result["ranges"])


def whole_file(paint: Paint, result: FileBlame) -> str:
    """The lines with a numbered session in the margin, and then what each number stands for."""
    ranges = result["ranges"]
    sessions: dict[str, list[Range]] = {}
    for run in ranges:
        if "session" in run:
            sessions.setdefault(run["session"]["path"], []).append(run)
    numbers = {path: f"[{number}]" for number, path in enumerate(sessions, 1)}
    number_cells = len(f"[{len(sessions)}]")
    source_cells = max((len(run["session"]["source"]) for run in ranges if "session" in run), default=0)
    line_cells = len(str(ranges[-1]["end"])) if ranges else 0
    rows = []
    for run in ranges:
        margin = " " * (number_cells + source_cells + 12)
        if card := run.get("session"):
            name = f"{numbers[card['path']]:{number_cells}} {card['source']:{source_cells}}"
            margin = f"{paint.source(card['source'], name)} {paint(f'{_day(run, card):10}', 'dim')}"
        commit_hash = paint(f"{run.get('commit', '')[:_HASH_CHARS]:{_HASH_CHARS}}", "dim")
        for line, text in enumerate(run["text"], run["start"]):
            rows.append(f"{commit_hash} {margin} {paint(f'{line:{line_cells}}', 'dim')}  {paint(text)}".rstrip())
    legend = [_legend(paint, numbers[path], own) for path, own in sessions.items()]
    return "\n\n".join(["\n".join(rows), *legend]) if rows else "The file is empty."


def commit(paint: Paint, result: CommitBlame) -> str:
    sections = [f"{paint(result['commit'][:_HASH_CHARS], 'warning')} {paint.line(result['subject'], 'bold')}"]
    for card in result["sessions"]:
        sections.append("\n".join(_story(paint, card, card["moment"], card["evidence"])))
    if not result["sessions"]:
        sections.append("No session's edits or `git commit` match this commit.")
    return "\n\n".join(sections)


def status(result: FileBlame) -> str:
    lines = sum(len(run["text"]) for run in result["ranges"])
    traced = [run for run in result["ranges"] if "session" in run]
    sessions = plural(len({run["session"]["path"] for run in traced}), "session")
    return f"{sum(len(run['text']) for run in traced):,} of {plural(lines, 'line')} traced to {sessions}"


def _range(paint: Paint, path: str, run: Range) -> str:
    span = f"{run['start']}-{run['end']}" if run["end"] > run["start"] else str(run["start"])
    origin = "commit unknown" if "commitUnknown" in run else "not committed"
    if "commit" in run:
        origin = f"{run['commit'][:_HASH_CHARS]} {run['subject']}"
    rows = [f"{paint.line(f'{path}:{span}', 'bold')} · {paint.line(origin, 'dim')}"]
    shown = run["text"] if len(run["text"]) <= _LINES_QUOTED + 1 else run["text"][:_LINES_QUOTED]
    cells = len(str(run["end"]))
    rows += [f"  {paint(f'{line:{cells}} │', 'dim')} {paint(text)}" for line, text in enumerate(shown, run["start"])]
    if len(shown) < len(run["text"]):
        rows.append(paint(f"  {'':{cells}} │ … {len(run['text']) - len(shown):,} more lines", "dim"))
    if "session" in run:
        rows += _story(paint, run["session"], run, run["evidence"])
    else:
        rows.append("No session's edit matches: written by hand or by a program, or in a session that is gone.")
    return "\n".join(rows)


def _legend(paint: Paint, number: str, ranges: list[Range]) -> str:
    """A session, told by its largest range."""
    largest = max(ranges, key=lambda run: len(run["text"]))
    card = largest["session"]
    lines = plural(sum(len(run["text"]) for run in ranges), "line")
    rows = [f"{paint.source(card['source'], number)} {_heading(paint, card, largest)} · {lines}"]
    if prompt := largest.get("prompt"):
        rows.append(_field(paint, "Prompt", shorten(prompt, 160), "user"))
    return "\n".join([*rows, _field(paint, "Address", largest["address"])])


def _story(paint: Paint, card: AuthorCard, moment: Moment, evidence: str) -> list[str]:
    rows = [_heading(paint, card, moment)]
    if "prompt" in moment:
        rows.append(_field(paint, "Prompt", moment["prompt"], "user"))
    if "goAhead" in moment:
        rows.append(_field(paint, "Then", moment["goAhead"], "user"))
    if "reply" in moment:
        rows.append(_field(paint, "Agent", moment["reply"], "assistant"))
    return [*rows, _field(paint, "Evidence", evidence), _field(paint, "Address", moment["address"])]


def _heading(paint: Paint, card: AuthorCard, moment: Moment) -> str:
    title = card.get("title") or card["id"]
    notes = [*cards.provenance(card), *(["by a subagent"] if "subagentId" in card else [])]
    parts = [paint(_day(moment, card), "dim"), paint.source(card["source"]), paint.line(title, "bold")]
    return " · ".join([*parts, *(paint.line(note) for note in notes)])


def _field(paint: Paint, name: str, text: str, style: str = "dim") -> str:
    return f"  {paint(f'{name}:'.ljust(_LABEL_CELLS), style)}{paint.line(text)}"


def _day(moment: Moment, card: AuthorCard) -> str:
    return moment.get("timestamp", "")[:10] or card["date"]
