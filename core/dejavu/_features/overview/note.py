"""A journal as Markdown, fit to paste into a stand-up note."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from itertools import accumulate, groupby

from dejavu._base.ids import short_id
from dejavu._base.text.amounts import plural
from dejavu._base.text.escaping import code_span, heading, list_item, strong
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import length, shorten
from dejavu._features.overview import wording
from dejavu._features.overview.wording import in_project, last_name, some_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.overview.results import Commit, Journal, JournalEntry

#: For each project and each week.
WEEK_CHARS = 3000
_TITLE_CHARS = 70
#: A todo list that was left alone for more prompts than this says little of what is open.
_STALE_AFTER_PROMPTS = 2
_UNLIMITED = 1_000_000
#: From the richest to the sparest: the characters for a line about a session, and whether those that changed nothing
#: share one line a day.
_LEVELS = (
    *((chars, False) for chars in (900, 700, 550, 450, 380, 320)),
    *((chars, True) for chars in (550, 450, 380, 320, 270, 230, 200, 170, 140, 120, 100, 80, 60, 40)),
)


def stand_up_note(journal: Journal, week_chars: int | None = WEEK_CHARS) -> str:
    """Inert text. A busy project is told more briefly, so that it fits; with no `week_chars`, nothing is left out.

    Mask the journal first: a credential is not recognised once it has been escaped.
    """
    days = journal["days"]
    if not days:
        return ""
    projects: dict[str, list[JournalEntry]] = {}
    for day in days:
        for entry in day["sessions"]:
            projects.setdefault(entry["group"], []).append(entry)
    sections = {group: _fitted(entries, week_chars) for group, entries in projects.items()}
    names = _short_names(list(projects))
    title = wording.day_name(days[-1]["date"])
    if len(days) > 1:
        title = f"{wording.day_name(days[0]['date'], year=days[0]['date'][:4] != days[-1]['date'][:4])} to {title}"
    lines = [heading(1, f"{next(iter(names.values()))}, {title}" if len(names) == 1 else title)]
    for day in days:
        if len(days) > 1:
            lines += ["", heading(2, wording.day_name(day["date"], year=False))]
        for group in dict.fromkeys(entry["group"] for entry in day["sessions"]):
            if len(names) > 1:
                lines += ["", strong(names[group])]
            lines.append(sections[group][day["date"]])
    return "\n".join(lines)


def _short_names(groups: list[str]) -> dict[str, str]:
    names = [last_name(group) for group in groups]
    return {
        group: one_line(name if names.count(name) == 1 else group) or "unknown project"
        for group, name in zip(groups, names, strict=True)
    }


def _fitted(entries: list[JournalEntry], week_chars: int | None) -> dict[str, str]:
    """One project's text for each day."""
    days = {day: list(same) for day, same in groupby(entries, key=lambda entry: entry["date"])}
    span = date.fromisoformat(entries[-1]["date"]) - date.fromisoformat(entries[0]["date"])
    budget = (week_chars or 0) * (span.days // 7 + 1) - len(days) * len("\n\n## Mon 30 Mar\n")
    for chars, folds in _LEVELS if week_chars else [(_UNLIMITED, False)]:
        texts = {day: "\n".join(_day(same, chars, folds)) for day, same in days.items()}
        if sum(map(length, texts.values())) <= budget:
            break
    return texts


def _day(entries: list[JournalEntry], chars: int, folds: bool) -> Iterator[str]:
    quiet = []
    for entry in entries:
        if folds and not _has_results(entry):
            quiet.append(_title(entry))
        else:
            first, *details = (*_achieved(entry, chars), *_open_todos(entry, chars))
            yield list_item(f"{first} ({_figures(entry)})")
            yield from (f"  {list_item(line)}" for line in details)
            if commands := [shorten(one_line(failed["command"]), _TITLE_CHARS) for failed in entry["openFailures"]]:
                yield "  - Failed when last run: " + some_of(commands, max(chars // 2, _TITLE_CHARS), write=code_span)
    if quiet:
        yield list_item(f"Without edits: {some_of(list(dict.fromkeys(quiet)), chars, '; ')}")


def _has_results(entry: JournalEntry) -> bool:
    is_open = entry["openTodos"] or entry["openFailures"]
    return bool(in_project(entry["files"]) or entry["commits"] or entry["pullRequests"] or is_open)


def _title(entry: JournalEntry) -> str:
    """On a later day, a title that is only the first prompt no longer says what the session is about."""
    asked = entry["asked"] if entry["continued"] and not entry["named"] else ""
    return shorten(one_line(asked or entry.get("title") or entry["openingPrompt"]), _TITLE_CHARS)


def _figures(entry: JournalEntry) -> str:
    files = in_project(entry["files"])
    if len(entry["commits"]) > 1:
        size = plural(len(entry["commits"]), "commit")
    else:
        size = wording.size_of_change(files) if files else ""
    return ", ".join(filter(None, (size, short_id(entry["id"]) or entry["source"])))


def _achieved(entry: JournalEntry, chars: int) -> Iterator[str]:
    """Pull requests and commits say best what was done, and more than a title that is only a prompt."""
    requests = entry["pullRequests"]
    titles = {request["title"] for request in requests}
    by_subject = {commit["subject"]: commit for commit in entry["commits"]}
    commits = [commit for subject, commit in by_subject.items() if subject not in titles]
    if not (requests or commits) or (entry["named"] and chars > 2 * _TITLE_CHARS):
        yield _title(entry)
    if requests:
        yield "Opened " + some_of(list(map(wording.request_name, requests)), chars, "; ")
    if commits:
        yield _subjects(commits, chars)
    if not (requests or commits):
        if files := in_project(entry["files"]):
            yield "Edited " + some_of([last_name(file["path"]) for file in files], chars // 3)
        if entry["outcome"] and chars > _TITLE_CHARS:
            yield "Last reply: " + shorten(entry["outcome"], chars * 2 // 3)


def _subjects(commits: list[Commit], chars: int) -> str:
    """As many of the largest as fit."""
    sizes = (length(commit["subject"]) + 2 for commit in sorted(commits, key=lambda commit: -commit["editedLines"]))
    count = max(1, sum(total <= chars for total in accumulate(sizes)))
    subjects = [commit["subject"] or commit.get("hash", "") for commit in wording.largest(commits, count)]
    return "; ".join(subjects if count == len(commits) else [*subjects, "…"])


def _open_todos(entry: JournalEntry, chars: int) -> Iterator[str]:
    todos = [todo["text"] for todo in entry["openTodos"]]
    age = wording.todo_age(entry["promptsSinceTodos"])
    if entry["promptsSinceTodos"] > _STALE_AFTER_PROMPTS and chars < _UNLIMITED:
        yield f"{plural(len(todos), 'todo')} not ticked, on a list {age}"
    elif todos:
        yield (f"Open ({age}): " if age else "Open: ") + some_of(todos, max(chars, _TITLE_CHARS), "; ")
