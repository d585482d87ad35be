"""An invented session, in no agent's format."""

from __future__ import annotations

import json
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from dejavu._base.times import from_epoch_ms


@dataclass(frozen=True)
class Request:
    text: str


@dataclass(frozen=True)
class Reply:
    text: str


@dataclass(frozen=True)
class Think:
    text: str


@dataclass(frozen=True)
class Shell:
    command: str
    output: str = ""
    code: int = 0


@dataclass(frozen=True)
class Read:
    path: str
    text: str
    #: It is all of the file, and not some lines from somewhere in it.
    is_whole: bool = False


@dataclass(frozen=True)
class Patch:
    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Delegate:
    """Starts a subagent. Its last step is its answer."""

    task: str
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Compact:
    summary: str


Step = Request | Reply | Think | Shell | Read | Patch | Delegate | Compact


@dataclass(frozen=True)
class Script:
    title: str
    cwd: str
    branch: str
    #: Epoch seconds.
    start: float
    steps: tuple[Step, ...]
    #: The script whose first steps this one repeats.
    fork_of: Script | None = None

    @property
    def id(self) -> str:
        return str(uuid.UUID(bytes=uuid.uuid5(uuid.NAMESPACE_OID, self.title).bytes, version=4))

    def timed(self) -> Iterator[tuple[int, int, Step]]:
        """Each step with its number and its time in epoch milliseconds. People take longer than agents."""
        seconds = self.start
        for number, step in enumerate(self.steps):
            seconds += 140 if isinstance(step, Request) and number else 17
            yield number, round(seconds * 1000), step

    @property
    def started(self) -> str:
        return from_epoch_ms(self.start * 1000)


def tokens(number: int, step: Step) -> tuple[int, int, int]:
    """Plausible fresh input, output and cached tokens of a reply."""
    return 300 + 37 * number, 40 + len(repr(step)) // 3, 11_000 + 1900 * number


def write_records(path: Path, records: Iterable[object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8", newline="") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
