"""Working through many files or sessions, with progress, and in other processes if that is quicker."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from dejavu._base.environment import Environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.parallel import Batch as Item
    from dejavu._base.parallel import Result

BATCH_BYTES = 12 << 20
#: Opening a file, or a session in a database, costs about as much as reading this much.
_ITEM_BYTES = 32 << 10


def in_batches(
    env: Environment,
    what: str,
    work: Callable[[list[Item]], Result],
    items: list[Item],
    size_of: Callable[[Item], int],
    isolated: bool = False,
) -> Iterator[tuple[list[Item], Result]]:
    """Each batch with what an importable function makes of it, in any order. `isolated` work is never done here."""
    batches: list[list[Item]] = []
    filled = BATCH_BYTES
    for size, item in sorted(((size_of(item), item) for item in items), key=lambda pair: -pair[0]):
        if filled >= BATCH_BYTES:
            batches.append([])
            filled = 0
        batches[-1].append(item)
        filled += size + _ITEM_BYTES
    results: Iterable[tuple[list[Item], Result]] = ((batch, work(batch)) for batch in batches)
    if batches and (isolated or (len(batches) > 2 and env.workers > 1)):
        from dejavu._base.parallel import run_batches

        results = run_batches(work, batches, env.workers)
    done = 0
    if items:
        env.report(what, done, len(items))
    for batch, result in results:
        yield batch, result
        env.report(what, done := done + len(batch), len(items))
