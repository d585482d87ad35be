"""Reading many sessions whole, in worker processes once there is enough to read."""

from __future__ import annotations

from dejavu._index.refresh import BATCH_BYTES, WORKERS_FROM_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import TypeVar

    from dejavu._base.environment import Environment
    from dejavu._base.model import Session

    Result = TypeVar("Result")


def in_batches(
    env: Environment, function: Callable[[list[Session]], Result], sessions: list[Session]
) -> Iterator[tuple[list[Session], Result]]:
    """Each batch with what an importable function makes of it, in any order."""
    batches: list[list[Session]] = []
    filled = BATCH_BYTES
    for session in sessions:
        if filled >= BATCH_BYTES:
            batches.append([])
            filled = 0
        batches[-1].append(session)
        filled += session.size
    if env.workers < 2 or sum(session.size for session in sessions) < WORKERS_FROM_BYTES:
        return ((batch, function(batch)) for batch in batches)
    from dejavu._base.parallel import run_batches

    return run_batches(function, batches, env.workers)
