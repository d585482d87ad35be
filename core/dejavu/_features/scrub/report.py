"""What a scrub did, or would do, as JSON. It never quotes the text."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.environment import Environment
from dejavu._base.text.amounts import plural
from dejavu._features.scrub.apply import Outcome, apply_plan
from dejavu._features.scrub.plan import Plan, ScrubRequest, make_plan
from dejavu._features.scrub.results import ScrubReport

STILL_IN_MEMORY = (
    "An agent that has the session open still holds the old text and goes on sending it: restart it. "
    "A credential that reached a model has leaked: replace it."
)


def scrub(
    env: Environment, request: ScrubRequest, path: str = "", dry_run: bool = False, backup: bool = True
) -> ScrubReport:
    """`path` is what the user called the session."""
    plan = make_plan(env, request)
    for obstacle in plan.obstacles if dry_run else ():
        env.warn(obstacle)
    return report(plan, None if dry_run else apply_plan(env, plan, backup), path)


def marks_line(count: int, is_done: bool) -> str:
    """Marks are the user's own words, and no backup holds them."""
    what = plural(count, "name or tag", "names or tags")
    verb = "Removed" if is_done else "Would remove"
    return f"{verb} {what} of yours with the text; --restore does not bring marks back"


def by_reason(remaining: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    for path, why in remaining:
        paths.setdefault(why, []).append(path)
    return paths


def report(plan: Plan, outcome: Outcome | None, path: str = "") -> ScrubReport:
    session = plan.request.session
    remaining = outcome.remaining if outcome else plan.remaining
    return {
        "path": (path or session.locator) if session else None,
        "source": session.source if session else None,
        "dryRun": outcome is None,
        "backup": outcome.backup if outcome and outcome.backup else None,
        "droppedEvents": plan.dropped_events,
        "patternLines": sum(edit.pattern_lines for edit in plan.edits),
        "changedRecords": sum(edit.records for edit in plan.edits),
        "changedFiles": [edit.path for edit in plan.edits],
        "removedMarks": plan.marks,
        "remaining": [{"path": path, "reason": why} for path, why in remaining.items()],
    }
