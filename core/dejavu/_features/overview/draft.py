"""A piece of work as Markdown from which to start a pull request's description. Every sentence is the history's."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from itertools import groupby

from dejavu._base.text.amounts import plural
from dejavu._base.text.escaping import code_span, escaped, heading, list_item, paragraph
from dejavu._base.text.vagueness import is_empty
from dejavu._base.times import local_day
from dejavu._facts.prose import PLAN_LABEL, whole_sentences
from dejavu._facts.spending import estimate
from dejavu._features.overview import wording
from dejavu._features.overview.results import Step, Story
from dejavu._features.overview.story_sections import days_of, weight_of
from dejavu._sources.titles import says_nothing

_STEPS = 12
_COMMITS = 30
_FILES = 15
_REPLY_CHARS = 240


def draft(story: Story) -> str:
    """Inert text, without ids or folders of this machine. Mask the story first: escaping hides a credential."""
    goal = next((step for step in story["steps"] if not says_nothing(step["text"])), None)
    sections = {
        "Why": [f"> {paragraph(goal['text'])}"] if goal else [],
        "What changed": list(_commits(story)),
        "How it came about": list(_course(story, goal)),
        "Files": list(_files(story)),
        "Still open": list(_open_work(story)),
    }
    blocks = [heading(1, story["title"])]
    blocks += [f"## {label}\n\n" + "\n".join(lines) for label, lines in sections.items() if lines]
    return "\n\n".join([*blocks, "---", _footer(story)])


def _commits(story: Story) -> Iterator[str]:
    commits = [commit for commit in story["commits"] if commit["subject"]]
    shown = wording.largest(commits, _COMMITS)
    for commit in shown:
        yield list_item(commit["subject"] + (f" ({commit['hash'][:7]})" if "hash" in commit else ""))
    if len(shown) < len(commits):
        yield f"- And {plural(len(commits) - len(shown), 'smaller commit')}"


def _course(story: Story, goal: Step | None) -> Iterator[str]:
    """The requests that led to changes or to a plan. Talk and chores tell a reviewer nothing."""
    steps = [step for step in story["steps"] if step["files"] or step["outcome"].startswith(PLAN_LABEL)]
    told = [(step, *_told(step, step is goal)) for step in steps or story["steps"]]
    told = [it for it in told if any(it[1:])]
    kept = sorted(sorted(range(len(told)), key=lambda at: -weight_of(told[at][0]))[:_STEPS])
    days = [
        (day, list(run)) for day, run in groupby((told[at] for at in kept), lambda it: local_day(it[0]["timestamp"]))
    ]
    for at, (day, run) in enumerate(days):
        if day and len(days) > 1:
            yield from [*[""] * bool(at), heading(3, wording.day_name(day, year=False)), ""]
        for _, asked, reply in run:
            yield list_item(f"Asked: {asked}" if asked else reply)
            if asked and reply:
                yield f"  {list_item(reply)}"
    if len(kept) < len(told):
        yield f"- And {plural(len(told) - len(kept), 'smaller request')}"


def _told(step: Step, is_goal: bool) -> tuple[str, str]:
    """Its request and its reply, each only if it says something."""
    reply = whole_sentences(step["outcome"], _REPLY_CHARS) or step["outcome"]
    return "" if is_goal or says_nothing(step["text"]) else step["text"], "" if is_empty(reply) else reply


def _files(story: Story) -> Iterator[str]:
    files = [file for file in story["files"] if not posixpath.isabs(file["path"]) and file["path"][1:3] != ":/"]
    if not files:
        return
    yield from (f"The agents edited {wording.size_of_change(files)}, summed over their sessions.", "")
    for file in files[:_FILES]:
        yield f"- {code_span(file['path'])} {'deleted' if 'deleted' in file else wording.line_counts([file])}".rstrip()
    if files[_FILES:]:
        yield f"- And {len(files) - _FILES} more"


def _open_work(story: Story) -> Iterator[str]:
    for failed in story["failedCommands"]:
        yield f"- [ ] {code_span(failed['command'])} failed when last run: {code_span(failed['error'])}"
    for todo in story["todos"]:
        if todo["status"] != "completed" and not todo["stale"]:
            yield f"- [ ] {escaped(todo['text'])}"


def _footer(story: Story) -> str:
    sessions = story["sessions"]
    facts = [
        f"From {plural(len(sessions), 'session')} of {', '.join(dict.fromkeys(it['source'] for it in sessions))}",
        f"on {story['branch']}" if "branch" in story else "",
        days_of(story),
        f"{cost} at list prices" if (cost := estimate(story)) else "",
        *(request["url"] for request in story["pullRequests"]),
    ]
    return paragraph(" · ".join(filter(None, facts)))
