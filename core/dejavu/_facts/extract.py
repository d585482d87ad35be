"""Reading one transcript into its rows. Only a session that changed comes here, so imports may be slow."""

from __future__ import annotations

from collections.abc import Iterator
from operator import itemgetter

from dejavu._base.credentials.masker import Masker, masked
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._base.readonly import OpenDatabases
from dejavu._base.text.matching import to_utf8
from dejavu._facts import speech, work
from dejavu._facts.edits import edit_rows, edits_by_call
from dejavu._facts.endings import ending_rows
from dejavu._facts.files.net import net_rows
from dejavu._facts.keys import key_from
from dejavu._facts.relayed import relayed_calls, relayed_rows
from dejavu._facts.rows import COLUMNS, Rows, UsageRow
from dejavu._facts.sayings import sayings_in
from dejavu._sessions.steps import calls_in
from dejavu._sessions.transcript import Transcript, load_transcript, mask_events
from dejavu._sources import faults
from dejavu._sources.base import MALFORMED
from dejavu._sources.decoding import has_msgspec

#: By table, the values of a session's rows. A table without any is left out.
Tables = dict[str, list[list[object]]]

#: A larger count is damage, and its sums would be too large for SQLite.
_MOST_TOKENS = 1 << 40
_POSITION = itemgetter("position")


def extract_all(sessions: list[Session], redact: bool = True) -> list[Tables | str]:
    """A worker's job. For each session its rows, or why it cannot be read."""
    has_msgspec(sum(session.size for session in sessions))
    with OpenDatabases() as databases:
        return [_extract(session, databases, redact) for session in sessions]


def _extract(session: Session, databases: OpenDatabases, redact: bool) -> Tables | str:
    try:
        return _values(rows_of(load_transcript(session, databases=databases, with_files=True), redact))
    except DejavuError as error:
        return str(error)
    except (MemoryError, *MALFORMED) as error:
        return f"cannot read {session.locator}: {faults.reader_fault(error)}"


def rows_of(loaded: Transcript, redact: bool) -> Rows:
    """The transcript is left masked."""
    session = loaded.session
    credentials = session.credentials if redact else {}
    masker = Masker(credentials, session.cwd)
    calls = calls_in(loaded.all_events)
    edited = edits_by_call(calls)
    relayed = relayed_calls(loaded)
    # These are of the text as it is. The rest is cut, and half a credential is not recognised.
    messages = speech.message_rows(loaded.all_events)
    edits = edit_rows(edited | edits_by_call(relayed, has_results=True), session.cwd)
    net_changes = net_rows(loaded, edits)
    mask_events(loaded.all_events + loaded.relayed, masker)
    active = [call for call in calls if not call.event.abandoned]
    prompts = speech.prompt_rows(loaded.events)
    quotes = speech.quote_rows(loaded.events, prompts)
    todos, todos_event = work.todo_rows(active)
    done = work.CommandWork(calls, edits_by_call(calls) if masker else edited, session, masked if redact else str)
    said_here = (event for event in loaded.all_events if session.is_said_here(event.position))
    delegated = work.CommandWork(relayed, {}, session, masked if redact else str)
    branches = done.branches(loaded.branches)
    return {
        "summaries": [speech.summary_row(loaded, quotes, todos_event)],
        "messages": messages,
        "prompts": speech.shortened(prompts),
        "quotes": quotes,
        "endings": ending_rows(loaded),
        "todos": todos,
        "subagents": [{"event": call.event.index, "child": call.event.child} for call in active if call.event.child],
        "edits": sorted(edits, key=_POSITION),
        "net_changes": net_changes,
        "commands": sorted(done.commands() + delegated.commands(), key=_POSITION),
        "failures": done.failures(),
        "errors": done.errors(),
        "practice": done.practice(),
        "passes": done.passes(),
        "commits": sorted(done.commits() + delegated.commits(), key=_POSITION),
        "pull_requests": sorted(done.pull_requests(branches) + delegated.pull_requests([]), key=_POSITION),
        "links": done.links(loaded.links, branches),
        "branches": branches,
        # A subagent's prompts are another agent's words, and a headless run's are a program's.
        "sayings": [] if session.subagent or session.automated else sayings_in(said_here),
        "usage": list(_usage_rows(loaded)),
        "limits": [
            {"time": time, "name": name, "minutes": minutes, "used_percent": used, "resets": resets}
            for position, time, name, minutes, used, resets in loaded.limits
            if session.is_said_here(position)
        ],
        "relayed": relayed_rows(loaded, relayed),
        "credentials": [{"value": value, "kind": kind} for value, kind in credentials.items()],
    }


def _usage_rows(loaded: Transcript) -> Iterator[UsageRow]:
    for reply, (position, time, model, tier, is_sum, counts) in loaded.requests.items():
        if loaded.session.was_carried(position):  # Some agents need counts on every reply, so those have zeros.
            continue
        fresh, output, read, written, hour = (count if 0 < count < _MOST_TOKENS else 0 for count in counts)
        yield {
            "position": position,
            "time": time,
            "key": key_from(loaded.session.source + reply),
            "model": model,
            "fresh": fresh,
            "output": output,
            "cache_read": read,
            "cache_write": written,
            "hour_write": min(hour, written),
            "tier": tier,
            "is_sum": is_sum,
        }


def _values(rows: Rows) -> Tables:
    """In the order of the columns. SQLite refuses lone surrogates, which stand for the bad bytes of a file name."""
    return {
        table: [
            [to_utf8(value).decode() if type(value) is str and not value.isascii() else value for value in values]
            for values in (map(row.__getitem__, COLUMNS[table]) for row in found)
        ]
        for table, found in rows.items()
        if isinstance(found, list) and found
    }
