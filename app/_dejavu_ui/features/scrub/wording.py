"""A scrub's plan and its outcome as text for a dialog."""

from collections.abc import Iterator
from itertools import groupby, islice

from textual.content import Content

from _dejavu_ui.literal import literal, literal_line
from dejavu._base.paths import with_tilde
from dejavu._base.text.amounts import plural
from dejavu._base.text.matching import all_spans
from dejavu._base.text.quoting import shell_word
from dejavu._features.scrub.apply import Outcome
from dejavu._features.scrub.edits import PlannedEdit
from dejavu._features.scrub.excerpts import ADDED, REMOVED
from dejavu._features.scrub.plan import Plan
from dejavu._features.scrub.report import STILL_IN_MEMORY, by_reason, marks_line

_FAINT = "$foreground 60%"
_BLANK = Content("")
_STYLES = {REMOVED: "$text-error", ADDED: "$text-success"}
#: More lines would make the dialog slow to open.
_MOST_LINES = 1500
_MOST_PATHS = 8


def summary(plan: Plan) -> Content:
    if plan.obstacles:
        return literal("\n".join(plan.obstacles), "$text-error")
    if not plan.edits:
        return literal("Nothing would change.", "bold")
    return Content.assemble(
        literal(f"Would change {_extent(plan)}.", "bold"), literal(" Nothing is written yet.", _FAINT)
    )


def _extent(plan: Plan) -> str:
    events = f", blanking {plural(len(plan.dropped_events), 'event')}" if plan.dropped_events else ""
    return f"{plural(sum(edit.records for edit in plan.edits), 'record')} in {plural(len(plan.edits), 'file')}{events}"


def changes(plan: Plan, home: str) -> Content:
    lines = list(_remaining("The text would remain in:", plan.remaining, home))
    if plan.marks:
        lines += [literal(marks_line(plan.marks, is_done=False), "$text-warning"), _BLANK]
    all_lines = (line for edit in plan.edits for line in _edit(edit, home))
    lines += islice(all_lines, _MOST_LINES)
    if next(all_lines, None) is not None:
        lines.append(literal("… and more. `dejavu scrub --dry-run --json` lists every file.", _FAINT))
    return Content("\n").join(lines)


def _edit(edit: PlannedEdit, home: str) -> Iterator[Content]:
    yield Content.assemble(
        literal_line(with_tilde(edit.path, home), "bold"), literal(f"  {plural(edit.records, 'record')}", _FAINT)
    )
    if not edit.excerpts:
        what = "Deletes rows that the agent makes again." if edit.records else "Clears its free pages."
        yield literal(f"  {what}", _FAINT)
    for lines, same in groupby(edit.excerpts, key=lambda excerpt: excerpt.lines):
        yield literal(f"  {', '.join(dict.fromkeys(excerpt.place for excerpt in same))}", _FAINT)
        for sign, text in lines:
            line = literal(f"  {sign} {text}", _STYLES.get(sign, _FAINT))
            for start, end in all_spans(line.plain, edit.job.removal.texts) if sign == REMOVED else ():
                line = line.stylize("bold underline", start, end)
            yield line
    if edit.unshown_changes:
        yield literal(f"  … and {plural(edit.unshown_changes, 'more change')}", _FAINT)
    yield _BLANK


def result(plan: Plan, outcome: Outcome, home: str) -> Content:
    lines = [
        literal(f"Changed {_extent(plan)}.", "bold"),
        _BLANK,
        *_remaining("The text remains in:", outcome.remaining, home),
    ]
    if outcome.backup:
        lines += [literal("To undo:"), literal(f"dejavu scrub --restore {shell_word(outcome.backup)}", _FAINT), _BLANK]
    return Content("\n").join([*lines, literal(STILL_IN_MEMORY)])


def _remaining(heading: str, remaining: dict[str, str], home: str) -> Iterator[Content]:
    if remaining:
        yield literal(heading, "bold $text-warning")
        for why, paths in by_reason(remaining.items()).items():
            yield from (literal(f"  {with_tilde(path, home)}") for path in paths[:_MOST_PATHS])
            more = f"and {len(paths) - _MOST_PATHS:,} more: " if len(paths) > _MOST_PATHS else ""
            yield literal(f"    ↳ {more}{why}", _FAINT)
        yield _BLANK
