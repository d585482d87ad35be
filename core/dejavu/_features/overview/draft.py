"""A piece of work as Markdown from which to start a pull request's description. Every sentence is the history's."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from dejavu._base.text.amounts import plural
from dejavu._base.text.escaping import code_span, escaped, heading, list_item, paragraph
from dejavu._facts.prose import PLAN_LABEL, directs_process, substance
from dejavu._facts.spending import estimate
from dejavu._features.overview import wording
from dejavu._features.overview.results import Step, Story
from dejavu._features.overview.story_sections import days_of, weight_of
from dejavu._sources.titles import says_nothing, tells_as_talk

_STEPS = 12
#: A request that comes later than this is a detail, and not the reason for the work.
_STEPS_BEFORE_GOAL = 3
_LEAST_GOAL_CHARS = 12
_SHORT_REQUEST_CHARS = 120
_COMMITS = 30
_FILES = 10
_STEPS_BESIDE_COMMITS = 6
_EXPLAINED_COMMITS = 8


def draft(story: Story) -> str:
    """Inert text that names no session. Mask the story first: escaping hides a credential."""
    steps = _own_steps(story)
    goal = goal_of(story)
    commits = list(_commits(story))
    sections = {
        "Why": list(_why(goal, with_reply=bool(commits))) if goal else [],
        "What changed": commits or list(_course([step for step in steps if step is not goal or _reply(step)])),
        "Asked and decided": list(_decisions([step for step in steps if step is not goal])) if commits else [],
        "Files": list(_files(story)),
        "Still open": list(_open_work(story)),
    }
    blocks = [heading(1, story["title"])]
    blocks += [f"## {label}\n\n" + "\n".join(lines) for label, lines in sections.items() if lines]
    return "\n\n".join([*blocks, "---", _footer(story)])


def goal_of(story: Story) -> Step | None:
    """The request that says why the work was done."""
    return next((step for step in _own_steps(story)[:_STEPS_BEFORE_GOAL] if _is_goal(step["text"])), None)


def _own_steps(story: Story) -> list[Step]:
    """A program's prompt, such as a reviewer's, and one that led to several branches, do not say why this was done."""
    steps = [step for step in story["steps"] if not step["shared"]]
    return [step for step in steps if "automated" not in story["sessions"][step["session"]]] or steps


def _is_goal(prompt: str) -> bool:
    return "://" in prompt or (not says_nothing(prompt) and len(prompt) >= _LEAST_GOAL_CHARS)


def _why(goal: Step, with_reply: bool) -> Iterator[str]:
    """A short request, such as an issue's address, is explained by its reply."""
    yield f"> {paragraph(goal['text'])}"
    if with_reply and len(goal["text"]) < _SHORT_REQUEST_CHARS and (reply := _reply(goal)):
        yield from ("", paragraph(reply))


def _commits(story: Story) -> Iterator[str]:
    """Their messages were written for a reviewer, so they say most. The largest keep their explanation."""
    commits = [commit for commit in story["commits"] if commit["subject"]]
    shown = wording.largest(commits, _COMMITS)
    explained = wording.largest([commit for commit in shown if commit["body"]], _EXPLAINED_COMMITS)
    for commit in shown:
        yield list_item(commit["subject"] + (f" ({commit['hash'][:7]})" if "hash" in commit else ""))
        if commit in explained:
            yield f"  {list_item(wording.whole_clauses(commit['body']))}"
    if len(shown) < len(commits):
        yield f"- And {plural(len(commits) - len(shown), 'smaller commit')}"


def _decisions(steps: list[Step]) -> Iterator[str]:
    """Beside commits, which say what was done: the plans, and the user's words that led to changes."""
    told: dict[str, Step] = {}
    for step in steps:
        if step["outcome"].startswith(PLAN_LABEL):
            told.setdefault(step["outcome"], step)
        elif step["files"] and _tells(step["text"]) and (step["corrects"] or not directs_process(step["text"])):
            told.setdefault(f"“{step['text']}”", step)
    kept = _heaviest(told, _STEPS_BESIDE_COMMITS)
    yield from map(list_item, kept)
    yield from _rest(len(told) - len(kept))


def _course(steps: list[Step]) -> Iterator[str]:
    """Without commits, the requests that led to changes and their replies say what was done."""
    told: dict[str, Step] = {}
    for step in [step for step in steps if step["files"]] or steps:
        if text := _reply(step) if says_nothing(step["text"]) else f"“{step['text']}”":
            told.setdefault(text, step)
    kept = _heaviest(told, _STEPS)
    for text in kept:
        yield list_item(text)
        if (reply := _reply(told[text])) not in ("", text):
            yield f"  {list_item(reply)}"
    yield from _rest(len(told) - len(kept))


def _heaviest(told: dict[str, Step], count: int) -> list[str]:
    """In their own order."""
    kept = sorted(told, key=lambda text: -weight_of(told[text]))[:count]
    return [text for text in told if text in kept]


def _rest(count: int) -> list[str]:
    return [f"- And {plural(count, 'smaller request')}"] if count else []


def _tells(prompt: str) -> bool:
    """A bare path does not, nor does pasted JSON."""
    return " " in prompt and not prompt.startswith('"') and not says_nothing(prompt) and tells_as_talk(prompt)


def _reply(step: Step) -> str:
    return reply if tells_as_talk(reply := substance(step["outcome"])) else ""


def _files(story: Story) -> Iterator[str]:
    files = [file for file in story["files"] if not posixpath.isabs(file["path"]) and file["path"][1:3] != ":/"]
    if not files:
        return
    yield from (f"{wording.size_of_change(files)}, by the sum of the agents' edits:", "")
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
