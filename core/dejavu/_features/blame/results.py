"""What `blame` returns."""

from typing import NotRequired, TypedDict

from dejavu._base.results import SkippedStore
from dejavu._sessions.results import Card


class AuthorCard(Card):
    #: The subagent that did the work for this session.
    subagentId: NotRequired[str]


class Moment(TypedDict, total=False):
    """A call, and what was said around it."""

    #: Its number in the transcript that `address` names, which may be a subagent's. Absent if it was rewound.
    event: int
    address: str
    timestamp: str
    #: The prompt that asked for it.
    prompt: str
    #: The last prompt before the call, if that only let the work go on.
    goAhead: str
    #: With `goAhead`, the same as `prompt`.
    earlierPrompt: str
    reply: str


class Range(Moment):
    start: int
    end: int
    #: Absent for lines that are not committed.
    commit: NotRequired[str]
    subject: NotRequired[str]
    #: Git could not be asked, so the lines may well be committed.
    commitUnknown: NotRequired[bool]
    session: NotRequired[AuthorCard]
    evidence: NotRequired[str]
    #: The session wrote the same text at another place in the file. Who put it here is not known.
    copied: NotRequired[bool]
    text: list[str]


class FileBlame(TypedDict):
    path: str
    ranges: list[Range]
    skippedStores: list[SkippedStore]


class CommitAuthor(AuthorCard):
    evidence: str
    #: How many of the commit's added lines it wrote.
    lines: int
    #: Its largest edit, or else its `git commit`.
    moment: Moment


class CommitBlame(TypedDict):
    commit: str
    subject: str
    #: How many lines it adds.
    lines: int
    sessions: list[CommitAuthor]
    skippedStores: list[SkippedStore]
