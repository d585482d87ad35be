"""What the recorded fixes of an error have in common. It works on their text, as the graph holds it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from dejavu._facts.fixes.guards import EDIT, defeats_a_guard, discards_work
from dejavu._facts.fixes.ways import RUN_AS, way_of

_HUNK_SIZE = re.compile(r" \(\+\d+ -\d+ lines\)$")
_MORE_STEPS = "… "
#: These change certain files or commits, as an edit does.
_DONE_ONCE = re.compile(
    r"(?:sed|perl|mv|patch|echo|printf|cat|tee|touch) |git (?!(?:submodule|lfs|fetch|pull)\b)|gh (?!auth\b)"
)


def usable_steps(stored: str | None) -> list[str]:
    """An earlier release recorded every step, and what it learned from deleted sessions is still here."""
    steps = stored.split("\n") if stored else []
    if any(map(defeats_a_guard, steps)):
        return []  # Whatever else was done, that is why it passed.
    return [step for step in steps if not step.startswith(_MORE_STEPS) and not discards_work(step)]


def is_repeatable(step: str, failed: str = "") -> bool:
    """An edit stays made, but a step of set-up or a way to call a program is needed again."""
    if way_of(step, failed):
        return True
    command = step.removeprefix(RUN_AS)
    return not (step.startswith(EDIT) or _DONE_ONCE.match(command) or "…" in command)


def cure_of(step: str, failed: str = "") -> str:
    """A step without what differs each time: the file that was edited, or the arguments of the `failed` command."""
    if step.startswith(EDIT):
        return EDIT + (_HUNK_SIZE.sub("", step).partition(": ")[2] or step)
    way = way_of(step, failed)
    return way.name if way else step.removeprefix(RUN_AS)


def common_fix(fixes: Sequence[Sequence[str]]) -> tuple[int, list[str]]:
    """Of the fixes of one error, the latest first: which one stands for them all, and its steps that most share."""
    cures = [[cure_of(step) for step in fix] for fix in fixes]
    counts = Counter(cure for own in cures for cure in set(own))
    most = max(counts.values())
    best = min(
        (at for at, own in enumerate(cures) if any(counts[cure] == most for cure in own)),
        key=lambda at: not all(map(is_repeatable, fixes[at])),
    )
    return best, [step for step, cure in zip(fixes[best], cures[best], strict=True) if 2 * counts[cure] > most]
