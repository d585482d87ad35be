"""What the recorded fixes of an error have in common. It works on their text, as the graph holds it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

EDIT = "edit "
RUN_AS = "run as: "
UNCONFINED = "run outside the sandbox: "
_GIT = r"\bgit (?:-[cC] \S+ ){0,4}"
_DISCARDS = re.compile(
    rf"{_GIT}(?:checkout (?:\S+ ){{0,8}}(?:--|\.|-f|--force|--ours|--theirs|\S*\.[a-z]\w*|\S+/)(?: |$)"
    r"|restore (?!--staged (?!.*(?:--worktree|-W)))|reset .*--(?:hard|merge)|clean |stash (?:drop|clear)|branch .*-D\b"
    r"|switch .*(?:-f\b|--force|--discard)|push .*(?:-f\b|--force|--delete| \+)"
    r"|worktree remove|rm |\S+ --(?:abort|skip))"
    r"|\b(?:drop|truncate) (?:table|database|schema)|\bdropdb\b|\b(?:db|migrate)[: ](?:reset|drop|fresh)"
    r"|\bdocker\b.*(?: prune|volume rm| down .*(?:-v\b|--volumes))|\b(?:kubectl delete|terraform destroy|shred )"
    r"|\bfind .* -delete",
    re.I,
)
_REMOVAL = re.compile(r"(?:^|[;&|:] |sudo |xargs )rm ([^;&|]*)")
#: What tools make again by themselves.
_REPLACEABLE = re.compile(r"-|.*(?:\.lock|\.pid|\.sock|node_modules|cache_*|\b(?:dist|build|target|\.next|\.?venv))/?$")
_HUNK_SIZE = re.compile(r" \(\+\d+ -\d+ lines\)$")
_MORE_STEPS = "… "
_SETS_VARIABLE = re.compile(r"([A-Za-z_]\w*)=")
_WRAPPER = re.compile(
    r"(?:mise exec|(?:uv|poetry|pipenv|pdm|conda) run|(?:bundle|pnpm|npm) exec|npx|sudo|python3? -m) "
)


def discards_work(step: str) -> bool:
    """Such a step may have been right once, but as advice it can destroy what is not saved."""
    if step.startswith(EDIT):
        return False
    removed = (word.strip("'\"") for removal in _REMOVAL.findall(step) for word in removal.split())
    return bool(_DISCARDS.search(step)) or not all(map(_REPLACEABLE.match, removed))


def usable_steps(stored: str | None) -> list[str]:
    """An earlier release recorded every step, and what it learned from deleted sessions is still here."""
    steps = stored.split("\n") if stored else []
    return [step for step in steps if not step.startswith(_MORE_STEPS) and not discards_work(step)]


def is_reusable(steps: Sequence[str]) -> bool:
    """An edit stays made, but a command or a way to call one is needed again."""
    return bool(steps) and not any(step.startswith(EDIT) for step in steps)


def cure_of(step: str, failed: str = "") -> str:
    """A step without what differs each time: the file that was edited, or the command that was wrapped.

    A variable that the `failed` command had already is not the cure.
    """
    if step.startswith(UNCONFINED):
        return UNCONFINED
    if step.startswith(EDIT):
        return EDIT + (_HUNK_SIZE.sub("", step).partition(": ")[2] or step)
    if not step.startswith(RUN_AS):
        return step
    *setup, command = step.removeprefix(RUN_AS).split(" && ")
    if setup:
        return setup[-1].partition(">")[0].strip()
    command = command.removeprefix("env ")
    while variable := _SETS_VARIABLE.match(command):
        if variable[0] not in failed:
            return variable[0]
        command = command.partition(" ")[2]
    wrapper = _WRAPPER.match(command)
    return wrapper[0].strip() if wrapper else command


def common_fix(fixes: Sequence[Sequence[str]]) -> tuple[int, list[str]]:
    """Of the fixes of one error, the latest first: which one stands for them all, and its steps that most share."""
    cures = [[cure_of(step) for step in fix] for fix in fixes]
    counts = Counter(cure for own in cures for cure in set(own))
    most = max(counts.values())
    best = min(
        (at for at, own in enumerate(cures) if any(counts[cure] == most for cure in own)),
        key=lambda at: not is_reusable(fixes[at]),
    )
    return best, [step for step, cure in zip(fixes[best], cures[best], strict=True) if 2 * counts[cure] > most]
