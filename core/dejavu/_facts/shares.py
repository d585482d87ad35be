"""Which part of a session was a branch's work: the one rule for it."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence

from dejavu._base.model import is_topic_branch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._facts.rows import BranchRow, Rows

#: From a timestamp up to, and without, another.
Span = tuple[str, str]
#: It sorts after every timestamp, and a timestamp with it appended just after that timestamp.
END = "~"
ALWAYS: Span = ("", END)
_AGREEING = ("yes", "yeah", "yep", "sure,", "go ahead", "do it,")


class Share:
    """Some stretches of a session's time."""

    def __init__(self, spans: Iterable[Span] = (ALWAYS,)) -> None:
        self.spans = [(start, end) for start, end in spans if start < end]

    def __bool__(self) -> bool:
        return bool(self.spans)

    def holds(self, time: str) -> bool:
        for start, end in self.spans:  # noqa: SIM110 - it is asked of every request
            if start <= time < end:
                return True
        return False

    def within(self, span: Span) -> Share:
        return Share((max(start, span[0]), min(end, span[1])) for start, end in self.spans)


def branch_at(moves: Sequence[BranchRow], time: str) -> str:
    """The one that was checked out; "" if none is known."""
    return next((move["name"] for move in reversed(moves) if move["time"] <= time), moves[0]["name"] if moves else "")


def turn_at(rows: Rows, time: str) -> Span:
    """From the prompt before a time to the one after it."""
    starts = ["", *sorted(prompt["time"] for prompt in rows["prompts"]), END]
    at = bisect_right(starts, time)
    return starts[at - 1], starts[at]


def share_of(rows: Rows, is_wanted: Callable[[str], bool]) -> Share:
    """The time that went into the wanted branches. A session that knows no branch is on ""."""
    moves = rows["branches"]
    stays = [("", moves[0]["name"] if moves else "")]
    earliest = ""
    for move, following in zip(moves[1:], [*(move["time"] for move in moves[2:]), END], strict=False):
        start = move["time"]
        if is_topic_branch(move["name"]):
            start = max(earliest, _start_of_work(rows, move["time"], following))
            earliest = move["time"] + END
        stays = [*(stay for stay in stays if stay[0] < start), (start, move["name"])]
    ends = [*(start for start, _ in stays[1:]), END]
    return Share((start, end) for (start, name), end in zip(stays, ends, strict=True) if is_wanted(name))


def _start_of_work(rows: Rows, entered: str, left: str) -> str:
    """Work is asked for, and often done, before its branch is made. What was handed in elsewhere stays there."""
    handed_in = max(
        (row["time"] + END for row in (*rows["commits"], *rows["pull_requests"]) if row["time"] < entered), default=""
    )
    start = entered
    if any(entered <= commit["time"] < left for commit in rows["commits"]):  # The checkout carried the edits along.
        start = min([start, *(edit["time"] for edit in rows["edits"] if handed_in <= edit["time"])])
    for prompt in reversed([prompt for prompt in rows["prompts"] if handed_in <= prompt["time"] <= start]):
        start = prompt["time"]
        if prompt["text"].lower().startswith(_AGREEING) and not prompt["goes_on"]:
            # "Yes, and add tests" ends a discussion. If that is all the session had done, it was about this.
            is_first = not handed_in and all(edit["time"] >= start for edit in rows["edits"])
            return rows["prompts"][0]["time"] if is_first else start
        if not (prompt["goes_on"] or prompt["is_answer"]):
            return start
    # With no prompt since, one request led to several branches.
    return handed_in if start == entered or not handed_in else start
