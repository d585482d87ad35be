"""What `recover`, `diff` and `commands` return."""

from typing import NotRequired, TypedDict

from dejavu._base.results import SkippedStore
from dejavu._facts.files.texts import Basis, Change
from dejavu._sessions.results import Card


class Moment(TypedDict):
    """When a file had a text."""

    time: str
    session: Card
    #: -1 on a branch that was rewound.
    event: int
    address: str
    #: What `--at` takes to give this version.
    at: str
    #: The path that the agent had for the file, and whether that is in another worktree or clone.
    recordedPath: str
    elsewhere: NotRequired[bool]
    change: Change
    whole: bool
    #: Why it is not whole.
    missing: NotRequired[str]
    #: The user's request that it came under.
    prompt: NotRequired[str]
    abandoned: NotRequired[bool]


class ListedVersion(Moment):
    lines: NotRequired[int]


class Versions(TypedDict):
    path: str
    #: Newest first.
    versions: list[ListedVersion]
    skippedStores: list[SkippedStore]


class Recovered(Moment):
    path: str
    content: NotRequired[str]
    #: On request, the best that there is of a text that is not whole.
    partialContent: NotRequired[str]
    basis: Basis
    #: Of a basis in git.
    commit: NotRequired[str]
    #: How many edits were replayed on the basis.
    edits: int
    #: What may make it differ from the file, though nothing shows that it does.
    doubts: list[str]
    #: The step that then did away with it.
    lost: NotRequired[Moment]
    #: The nearest whole version, if this is none; or else the last that was lost before it.
    nearest: NotRequired[Moment]
    skippedStores: list[SkippedStore]


class FilePatch(TypedDict):
    #: From the top of the working tree.
    path: str
    movedFrom: NotRequired[str]
    #: Unless it is whole, these are the sums of its edits, and the patch is empty.
    added: int
    removed: int
    whole: bool
    patch: str
    missing: NotRequired[str]
    basis: Basis
    doubts: list[str]


class NetDiff(TypedDict):
    session: Card
    #: Where the patch applies.
    root: str
    files: list[FilePatch]
    #: The files that it changed elsewhere.
    outside: list[str]


class RanCommand(TypedDict):
    command: str
    times: int
    lastRun: str
    #: Of the last run, as the rest is.
    failed: bool
    discards: bool
    address: str
    source: str
    project: str


class Commands(TypedDict):
    commands: list[RanCommand]
    total: int
    skippedStores: list[SkippedStore]


class ChangedFile(TypedDict):
    #: Absolute, as the agent had it.
    path: str
    project: str
    edits: int
    sessions: int
    lastChanged: str
    #: It is on this machine now.
    exists: bool


class ChangedFiles(TypedDict):
    #: The latest first.
    files: list[ChangedFile]
    skippedStores: list[SkippedStore]
