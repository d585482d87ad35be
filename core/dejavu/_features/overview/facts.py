"""What is cached of one transcript: plain values, with credentials masked and long texts cut.

A `key` is equal in a fork or subagent that copied the call or reply. A `time` is "" if the agent stored none.
"""

from typing import Literal, TypedDict

from dejavu._features.overview.results import Failure, Message, Todo


class Prompt(TypedDict):
    event: int
    time: str
    #: Of the last event before the next prompt.
    ended: str
    text: str
    calls: int
    outcome: str
    #: It only tells the agent to go on; it tells the agent to do otherwise.
    assents: bool
    corrects: bool


class Deed(TypedDict):
    """Something that a call did."""

    event: int
    time: str
    key: int


class Edit(Deed):
    #: Absolute, if the session's folder is known.
    path: str
    action: Literal["edit", "write", "delete"]
    added: int
    removed: int


class Commit(Deed):
    hash: str
    subject: str
    edited_lines: int


class PullRequest(Deed):
    url: str
    title: str


class Facts(TypedDict):
    #: Its title and opening prompt, masked, each by the `text_key` of its text in the index.
    headings: dict[int, str]
    started: str
    ended: str
    active_seconds: int
    prompts: list[Prompt]
    edits: list[Edit]
    commits: list[Commit]
    pull_requests: list[PullRequest]
    #: Each with a number that is equal for the same command.
    failures: list[tuple[Failure, int]]
    todos: list[Todo]
    todos_event: int
    goal: Message | None
    last_reply: Message | None
    calls_after_reply: int
    #: The call that started each subagent, by its id.
    spawns: dict[str, int]


#: One reply's key, time, model, and tokens: fresh input, output, cache reads and cache writes.
Usage = tuple[int, str, str, tuple[int, ...]]
