"""What the overview of several sessions shows, as plain rows. The command and the browser each draw them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from dejavu._base.ids import short_id
from dejavu._base.paths import name_of
from dejavu._base.text.amounts import plural, short_count
from dejavu._base.times import local_time
from dejavu._facts.spending import estimate
from dejavu._features.overview import wording
from dejavu._features.overview.results import Part, Step, Story
from dejavu._features.overview.sections import cost_lines, price
from dejavu._sessions.cards import project_named

_ROWS = 10
#: Shared among the sessions, each of which keeps at least its first step.
_STEPS = 30


class Row(NamedTuple):
    """Its texts are not yet inert. `text` may be cut, so that what is before and after it stays in view."""

    text: str
    before: str = ""
    after: str = ""
    #: "heading", "asked", "reply", "note", "file", "commit", "pull", "failure", "todo" or "cost".
    kind: str = "note"
    #: Where it leads: a place in the story's `sessions`, and an event there.
    session: int | None = None
    event: int | None = None
    #: For a heading, the time that its text begins with, and whether its session has had one before.
    when: str = ""
    is_resumed: bool = False


def heading_lines(story: Story) -> list[str]:
    """What stands under the title: where and when, and how much."""
    sessions = story["sessions"]
    projects = dict.fromkeys(name_of(project_named(session)) for session in sessions)
    branch = story.get("branch", "")
    place = [", ".join(projects), "" if branch == story["title"] else branch, days_of(story)]
    count = f"{plural(len(sessions), 'session')} of {', '.join(dict.fromkeys(it['source'] for it in sessions))}"
    return [" · ".join(filter(None, facts)) for facts in (place, [count, *effort(story)])]


def effort(story: Story) -> list[str]:
    """Its prompts, subagents, commits, tokens and cost, as far as it has any."""
    subagents = sum(session["subagentCount"] for session in story["sessions"])
    facts = [
        plural(sum(step["prompts"] for step in story["steps"]), "prompt"),
        plural(subagents, "subagent") if subagents else "",
        plural(len(story["commits"]), "commit") if story["commits"] else "",
        f"{short_count(story['tokens']['total'])} tokens" if story["tokens"]["total"] else "",
        estimate(story),
    ]
    return list(filter(None, facts))


def days_of(story: Story) -> str:
    first, last = (local_time(story[key])[:10] for key in ("startedAt", "endedAt"))
    start = f"{wording.day_name(first, year=first[:4] != last[:4])} to " if first != last else ""
    return start + wording.day_name(last)


def story_sections(story: Story, full: bool = False) -> dict[str, list[Row]]:
    """The rows under each label, which may be none. Unless `full`, long lists end in a count of the rest."""
    files = [
        Row(
            it["path"],
            "",
            "deleted" if "deleted" in it else wording.line_counts([it]),
            "file",
            it["session"],
            it["events"][0],
        )
        for it in story["files"]
    ]
    commits = story["commits"]
    shown = commits if full or len(commits) <= 2 * _ROWS + 1 else wording.largest(commits, 2 * _ROWS)
    return {
        "STORY": list(_timeline(story, full)),
        "CHANGED": [Row(wording.size_of_change(story["files"]))] * (len(files) > 2) + _some(files, full),
        "COMMITS": [
            *(
                Row(it["subject"], f"{it.get('hash', '-')[:7]:8}", "", "commit", it["session"], it["event"])
                for it in shown
            ),
            *_rest(len(commits) - len(shown), "smaller"),
        ],
        "PULLS": _some(
            [
                Row(f"{it['url']} {it['title']}", "", "", "pull", it["session"], it.get("event"))
                for it in story["pullRequests"]
            ],
            full,
        ),
        "OPEN": _some(list(_open_work(story, full)), full),
        "COST": [Row(line, kind="cost") for line in cost_lines(story)],
    }


def telling_steps(steps: Sequence[Step], count: int) -> list[Step]:
    """In order: each session's first, and of the others those that changed most or changed course."""
    firsts = set({step["session"]: at for at, step in reversed(list(enumerate(steps)))}.values())
    others = sorted((at for at in range(len(steps)) if at not in firsts), key=lambda at: -weight_of(steps[at]))
    return [steps[at] for at in sorted([*firsts, *others[: max(count - len(firsts), count // 3)]])]


def weight_of(step: Step) -> int:
    return step["calls"] + 10 * step["files"] + 5 * step["commits"] + 30 * (step["corrects"] and step["files"] > 0)


def _timeline(story: Story, full: bool) -> Iterator[Row]:
    """Sessions that ran side by side take turns."""
    steps = story["steps"]
    shown = steps if full else telling_steps(steps, _STEPS)
    introduced = set()
    for at, run in groupby(shown, key=lambda step: step["session"]):
        own = list(run)
        yield _session_row(story["sessions"][at], at, own[0]["timestamp"], at in introduced)
        introduced.add(at)
        for step in own:
            done = [
                plural(count, noun) for noun, count in (("file", step["files"]), ("commit", step["commits"])) if count
            ]
            done += ["among other work"] * step["shared"]
            yield Row(step["text"], "  › ", ", ".join(done), "asked", at, step["event"])
            if step["answers"]:
                yield Row("; ".join(step["answers"]), "    answered: ", "", "reply", at, step["event"])
            if step["outcome"]:
                yield Row(step["outcome"], "    ", "", "reply", at, step["event"])
    for at, session in enumerate(story["sessions"]):
        if at not in introduced:
            yield _session_row(session, at, session["startedAt"], False)
    yield from _rest(len(steps) - len(shown), "smaller requests" if len(steps) > len(shown) + 1 else "smaller request")


def _session_row(session: Part, at: int, timestamp: str, is_resumed: bool) -> Row:
    time = local_time(timestamp)
    when = f"{wording.day_name(time, year=False)} {time[11:]}".strip()
    facts = [when, session["source"], short_id(session["id"]), name_of(session["project"]) * ("repository" in session)]
    if is_resumed:
        return Row(" · ".join(filter(None, [*facts, "again"])), kind="heading", session=at, when=when, is_resumed=True)
    after = " ".join(filter(None, ["in part" * session["partial"], price(session)]))
    return Row(" · ".join(filter(None, [*facts, session.get("title")])), "", after, "heading", at, when=when)


def _open_work(story: Story, full: bool) -> Iterator[Row]:
    for failed in story["failedCommands"]:
        yield Row(f"{failed['command']}: {failed['error']}", "✗ ", "", "failure", failed["session"], failed["event"])
    todos = [todo for todo in story["todos"] if todo["status"] != "completed"]
    shown = [todo for todo in todos if full or not todo["stale"]]
    for todo in shown:
        yield Row(todo["text"], "☐ ", "may be done" * todo["stale"], "todo", todo["session"], todo["event"])
    if len(todos) > len(shown):
        yield Row(f"{plural(len(todos) - len(shown), 'older todo')} not ticked, after which work went on")


def _some(rows: list[Row], full: bool) -> list[Row]:
    return rows if full or len(rows) <= _ROWS + 1 else rows[:_ROWS] + _rest(len(rows) - _ROWS, "more")


def _rest(count: int, words: str) -> list[Row]:
    return [Row(f"and {count} {words}")] if count else []
