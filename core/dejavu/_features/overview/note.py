"""A journal as Markdown, fit to paste into a stand-up note. What does not fit is left out whole, and counted."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from dejavu._base.ids import short_id
from dejavu._base.paths import name_of
from dejavu._base.text.amounts import plural
from dejavu._base.text.escaping import code_span, heading, list_item, strong
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import length
from dejavu._base.text.vagueness import is_empty
from dejavu._facts.prose import whole_sentences
from dejavu._features.overview import wording
from dejavu._features.overview.pieces import Piece, pieces_of
from dejavu._features.overview.results import ChangedFile, Commit, Journal, JournalEntry

#: For each project and each week.
WEEK_CHARS = 3000
_UNLIMITED = 1_000_000
_COMMAND_CHARS = 100
_REPLY_CHARS = 200
#: No one of so many commits says what they were for.
_COMMITS_UNDER_A_TITLE = 3
_PROMPTS_OF_ONE_REQUEST = 3


class _Detail(NamedTuple):
    """How many of each are named under a piece of work."""

    commits: int
    files: int
    #: Open todos, failed commands, and the piece's other sessions.
    others: int
    replies: bool


_EVERYTHING = _Detail(_UNLIMITED, _UNLIMITED, _UNLIMITED, True)
#: From the richest to the sparest.
_DETAILS = (
    _Detail(10, 4, 3, True),
    _Detail(6, 3, 2, True),
    _Detail(4, 2, 1, True),
    _Detail(4, 2, 1, False),
    _Detail(2, 0, 1, False),
)


def stand_up_note(journal: Journal, week_chars: int | None = WEEK_CHARS) -> str:
    """Inert text. A busy project is told more briefly, so that it fits; with no `week_chars`, nothing is left out.

    Mask the journal first: a credential is not recognised once it has been escaped.
    """
    entries = [entry for day in journal["days"] for entry in day["sessions"]]
    if not entries:
        return ""
    names = _short_names(list(dict.fromkeys(entry["group"] for entry in entries)))
    title = _span(entries, year=True)
    lines = [heading(1, f"{next(iter(names.values()))}, {title}" if len(names) == 1 else title)]
    weeks = _weeks(entries)
    for week in weeks:
        if len(weeks) > 1:
            lines += ["", heading(2, _span(week))]
        for group in sorted({entry["group"] for entry in week}, key=lambda group: (names[group].casefold(), group)):
            lines += ["", strong(names[group])] if len(names) > 1 else [""]
            pieces = pieces_of([entry for entry in week if entry["group"] == group])
            room = week_chars and week_chars - length(lines[0]) - length(lines[-1])
            lines += _fitted(pieces, room, tells_days=week[0]["date"] != week[-1]["date"])
    return "\n".join(lines)


def _weeks(entries: list[JournalEntry]) -> list[list[JournalEntry]]:
    """Up to seven days stay together. More are split before each Monday."""
    days = [date.fromisoformat(entry["date"]) for entry in entries]
    if (days[-1] - days[0]).days < 7:
        return [entries]
    weeks: dict[date, list[JournalEntry]] = {}
    for day, entry in zip(days, entries, strict=True):
        weeks.setdefault(day - timedelta(day.weekday()), []).append(entry)
    return list(weeks.values())


def _span(entries: list[JournalEntry], year: bool = False) -> str:
    first, last = entries[0]["date"], entries[-1]["date"]
    start = f"{wording.day_name(first, year=year and first[:4] != last[:4])} to " if first != last else ""
    return start + wording.day_name(last, year=year)


def _short_names(groups: list[str]) -> dict[str, str]:
    names = [name_of(group) for group in groups]
    return {
        group: one_line(name if names.count(name) == 1 else group) or "unknown project"
        for group, name in zip(groups, names, strict=True)
    }


def _fitted(pieces: list[Piece], room: int | None, tells_days: bool) -> list[str]:
    """One project's week. Details go first, and then the least of the pieces."""
    if room is None:
        return [_item(piece, _EVERYTHING, tells_days) for piece in pieces]
    shown = [piece for piece in pieces if not piece.is_minor] or pieces
    for detail in _DETAILS:
        items = [_item(piece, detail, tells_days) for piece in shown]
        left = room - sum(length(item) + 1 for item in items) - length("- And 100 smaller sessions, 10 with commits")
        if left >= 0:
            break
    while left < 0 and len(items) > 1:
        left += length(items.pop()) + 1
    told = shown[: len(items)]
    return [*items, *_counted([piece for piece in pieces if piece not in told])]


def _counted(pieces: list[Piece]) -> Iterator[str]:
    if pieces:
        sessions = {session for piece in pieces for session in piece.sessions}
        committing = {entry["path"] for piece in pieces for entry in piece.entries if entry["commits"]}
        count = plural(len(sessions), "minor session" if all(piece.is_minor for piece in pieces) else "more session")
        yield list_item(f"And {count}" + (f", {len(committing)} with commits" if committing else ""))


def _item(piece: Piece, detail: _Detail, tells_days: bool) -> str:
    first, *more = (*_achieved(piece, detail), *_open_todos(piece.last, detail))
    lines = [list_item(f"{first} ({_figures(piece, tells_days)})"), *(f"  {list_item(line)}" for line in more)]
    commands = [one_line(failed["command"]) for failed in piece.last["openFailures"]]
    short = [it for it in commands if detail is _EVERYTHING or (len(it) <= _COMMAND_CHARS and not it.endswith("…"))]
    if commands:
        named = _listed(list(map(code_span, short[: detail.others])), len(commands))
        lines.append(f"  - Failed when last run: {named or plural(len(commands), 'command')}")
    return "\n".join(lines)


def _figures(piece: Piece, tells_days: bool) -> str:
    days = list(dict.fromkeys(wording.day_name(entry["date"]).partition(" ")[0] for entry in piece.entries))
    size = plural(len(piece.commits), "commit") if piece.commits else ""
    figures = (
        " and ".join(days) if len(days) < 3 else f"{days[0]} to {days[-1]}",
        size or (wording.size_of_change(piece.files) if piece.files else ""),
        f"on {piece.main['workBranch']}" if piece.main["workBranch"] else "",
        plural(len(piece.sessions), "session") if len(piece.sessions) > 1 else "",
        short_id(piece.main["id"]) or piece.main["source"],
    )
    return ", ".join(filter(None, figures if tells_days else figures[1:]))


def _achieved(piece: Piece, detail: _Detail) -> Iterator[str]:
    """Pull requests and commits say what was done. A title says only what was wanted, so its line claims no more."""
    yield from (f"Opened {wording.request_name(request)}" for request in piece.requests)
    titles = {request["title"] for request in piece.requests}
    commits = [commit for commit in piece.commits if commit["subject"] and commit["subject"] not in titles]
    if len(commits) >= _COMMITS_UNDER_A_TITLE and not piece.requests and _has_own_title(piece):
        yield _topic(piece.main)
    elif commits and not piece.requests:
        lead = max(commits, key=lambda commit: commit["editedLines"])
        commits.remove(lead)
        yield lead["subject"]
    elif not piece.requests:
        yield from _uncommitted(piece, detail)
    yield from _subjects(commits, detail.commits)
    # What other sessions did without a commit is in none of the lines above.
    is_told = piece.requests or piece.commits
    rest = [it for it in piece.entries if not it["commits"] and (it is not piece.main or is_told)]
    told = {_topic(it) for it in piece.entries if it not in rest}
    topics = [_topic(it) for it in rest if detail is _EVERYTHING or wording.in_project(it["files"])]
    yield from [f"Also worked on: {it}" for it in dict.fromkeys(topics) if it not in told][: detail.others]


def _has_own_title(piece: Piece) -> bool:
    """Whether one title in words, given when the work began, stands for all of it."""
    first = piece.entries[0]
    return len(piece.sessions) == 1 and first["named"] and not first["continued"] and " " in first["topic"]


def _uncommitted(piece: Piece, detail: _Detail) -> Iterator[str]:
    main = piece.main
    is_plan = main["planned"] and not piece.files
    yield f"{'Planned' if is_plan else 'Asked' if piece.is_minor else 'Worked on'}: {_topic(main)}"
    if piece.files and detail.files:
        yield "Edited " + _listed(_file_names(piece.files)[: detail.files], len(piece.files))
    own = [entry for entry in piece.entries if entry["path"] == main["path"]]
    reply = own[-1]["outcome"]
    if detail is not _EVERYTHING:
        # After a long talk, the last reply is about its last detail.
        is_the_answer = sum(entry["prompts"] for entry in own) <= _PROMPTS_OF_ONE_REQUEST or is_plan
        reply = whole_sentences(reply, _REPLY_CHARS) if detail.replies and is_the_answer else ""
    if reply and (detail is _EVERYTHING or not is_empty(reply)):
        yield reply if own[-1]["planned"] else f"Last reply: {reply}"


def _topic(entry: JournalEntry) -> str:
    """Without the branch, which stands among the figures."""
    return entry["topic"].replace(f" ({entry['workBranch']})", "", 1) if entry["workBranch"] else entry["topic"]


def _subjects(commits: list[Commit], count: int) -> Iterator[str]:
    """The largest. A line that says "1 more" might as well show it."""
    shown = commits if len(commits) <= count + 1 else wording.largest(commits, count)
    yield from (commit["subject"] for commit in shown)
    if len(shown) < len(commits):
        yield f"And {plural(len(commits) - len(shown), 'more commit')}"


def _file_names(files: list[ChangedFile]) -> list[str]:
    names = [name_of(file["path"]) for file in files]
    return [name if names.count(name) == 1 else file["path"] for file, name in zip(files, names, strict=True)]


def _listed(shown: list[str], total: int, separator: str = ", ") -> str:
    return separator.join(shown) + (f" and {total - len(shown)} more" if 0 < len(shown) < total else "")


def _open_todos(entry: JournalEntry, detail: _Detail) -> Iterator[str]:
    todos = [todo["text"] for todo in entry["openTodos"]]
    age = wording.todo_age(entry["promptsSinceTodos"])
    if todos and (entry["promptsSinceTodos"] <= wording.STALE_AFTER_PROMPTS or detail is _EVERYTHING):
        yield (f"Open ({age}): " if age else "Open: ") + _listed(todos[: detail.others], len(todos), "; ")
