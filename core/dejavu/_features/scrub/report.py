"""What a scrub did, or would do, as JSON. It never quotes the text."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.environment import Environment
from dejavu._base.model import Json
from dejavu._features.scrub.apply import Outcome, apply_plan
from dejavu._features.scrub.plan import Plan, ScrubRequest, make_plan

STILL_IN_MEMORY = (
    "An agent that has the session open still holds the old text and goes on sending it: restart it. "
    "A credential that reached a model has leaked: replace it."
)


def scrub(env: Environment, request: ScrubRequest, path: str = "", dry_run: bool = False, backup: bool = True) -> Json:
    """`path` is what the user called the session."""
    plan = make_plan(env, request)
    for obstacle in plan.obstacles if dry_run else ():
        env.warn(obstacle)
    return report(plan, None if dry_run else apply_plan(env, plan, backup), path)


def by_reason(remaining: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    for path, why in remaining:
        paths.setdefault(why, []).append(path)
    return paths


def report(plan: Plan, outcome: Outcome | None, path: str = "") -> Json:
    session, remaining = plan.request.session, outcome.remaining if outcome else plan.remaining
    return {
        "path": (path or session.locator) if session else None,
        "source": session.source if session else None,
        "dryRun": outcome is None,
        "backup": (outcome and outcome.backup) or None,
        "droppedEvents": plan.dropped_events,
        "patternLines": sum(edit.pattern_lines for edit in plan.edits),
        "changedRecords": sum(edit.records for edit in plan.edits),
        "changedFiles": [edit.path for edit in plan.edits],
        "remaining": [{"path": path, "reason": why} for path, why in remaining.items()],
    }
