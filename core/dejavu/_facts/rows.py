"""The rows that a session is read into. The tables are made from these declarations.

Texts have the session's credentials masked and are cut, unless a field says otherwise. A bool reads back as 0 or 1.
"""

from typing import Literal, TypedDict

#: How firmly it is said: as a manner ("do small commits"), as a rule ("don't push"), or for good ("from now on").
MANNER, RULE, LASTING = range(3)


class SummaryRow(TypedDict):
    """The active branch as a whole. A session has one."""

    started: str
    ended: str
    #: The time of the last event, which need not be the latest.
    last_time: str
    active_seconds: int
    calls_after_reply: int
    #: The call that last changed the todo list; -1 if none did.
    todos_event: int
    #: The first prompt of any branch, as one line.
    first_prompt: str
    #: How many events there are of each kind, marshalled.
    counts: bytes


class EventRow(TypedDict):
    #: Its `#N`; -1 on an abandoned branch.
    event: int
    #: Its record.
    position: int
    #: "" if the agent stored none.
    time: str


class KeyedRow(EventRow):
    #: Equal in a fork or subagent that copied it: see `keys.py`.
    key: int


class MessageRow(KeyedRow):
    """What the user or the agent said, or attached."""

    role: str
    #: It is speech, and the first block of that in its record. The blocks of a record count as one message.
    begins: bool
    note: str
    #: `Event.ref`, marshalled.
    ref: bytes
    #: Whole and not masked. None if it is all that the index has of its record, which is then not kept twice.
    text: str | None


class PromptRow(EventRow):
    """A prompt of the active branch, and what followed up to the next."""

    ended: str
    text: str
    calls: int
    #: How the last reply to it begins.
    outcome: str
    #: It only tells the agent to go on; it tells the agent to do otherwise.
    assents: bool
    corrects: bool
    #: It names nothing to change: it lets the work go on, or thanks for it.
    goes_on: bool
    #: It answers the agent's question, or comes with refusing its call.
    is_answer: bool
    #: Its first sentences as one line, without a pasted log or Markdown; "" if that is its text.
    gist: str


class QuoteRow(TypedDict):
    kind: Literal["goal", "lastReply"]
    event: int
    text: str
    summary: str


class TodoRow(TypedDict):
    text: str
    status: Literal["pending", "in_progress", "completed"]


class SubagentRow(TypedDict):
    #: The call that started it, and its `full_id`.
    event: int
    child: str


class EditRow(KeyedRow):
    """What one call did to one file."""

    #: Absolute, if the session's folder is known. It is not masked, since files are looked up by it.
    path: str
    action: Literal["edit", "write", "delete"]
    added: int
    removed: int


class NetChangeRow(TypedDict):
    """What all the edits of one file add up to, where the transcript tells its text before and after."""

    path: str
    #: How many rows of `edits` that is.
    edits: int
    added: int
    removed: int


class CommandRow(KeyedRow):
    """A command line that ran to its end."""

    #: As it was run. A very long one ends in "…".
    text: str
    #: Something in it went wrong, which a row of `failures` then describes. Its exit status alone does not tell.
    failed: bool
    #: It throws work away: see `files/discards.py`.
    discards: bool
    #: What it deleted, moved, reverted or rewrote: absolute files, folders and patterns, one a line.
    reaches: str


class FailureRow(KeyedRow):
    #: The part of the command line that failed, and a digest that is equal for the same command however wrapped.
    command: str
    identity: str
    #: A test, linter or build; a command that only reads; or any other.
    kind: Literal["check", "look", "action"]
    error: str
    #: The call that showed the error to be gone; None if none did.
    passed_at: int | None
    #: The session left it failing. If it neither did nor passed, we do not know, and say nothing.
    is_open: bool


class ErrorRow(EventRow):
    """An error at its first appearance, which is a call's result. Trying again is a new failure, but no new error."""

    call_id: str
    concept: str
    category: str
    failure_class: str
    description: str
    #: Of the error lines, one a line, the most telling first.
    signatures: str
    command: str
    #: The failure's identity; "" for a command that only looked.
    identity: str
    #: What mended it, one step a line. None unless it passed, and "" if nothing is known to have made it.
    steps: str | None


class PracticeRow(TypedDict):
    """How the commands of one language or tool went."""

    concept: str
    runs: int
    has_passed: bool
    time: str


class PassRow(TypedDict):
    """A check that passed, and that may have failed in an earlier session."""

    identity: str


class CommitRow(KeyedRow):
    #: When the command ended.
    ended: str
    #: As short as git printed it; "" if it printed none.
    hash: str
    subject: str
    #: How its message goes on, as one line.
    body: str
    amends: bool
    #: Absolute, like an edit's path.
    folder: str


class PullRequestRow(KeyedRow):
    url: str
    title: str
    #: The branch that it was opened from; "" if that is not known.
    head: str


class LinkRow(TypedDict):
    """A pull request that the agent tied the session to, and when it first did."""

    url: str
    time: str
    #: The branch that the session was on, unless a command may have led to the link from anywhere.
    head: str


class BranchRow(TypedDict):
    """The session came to a git branch, for the first time or again. The rows are in order of time."""

    name: str
    time: str


class SayingRow(EventRow):
    """A clause of a prompt that says how to work."""

    text: str
    firmness: int
    #: Digests of the text before it and after it, empty where there is too little; and of the whole prompt.
    lead: str
    trail: str
    prompt: str


class UsageRow(TypedDict):
    """One request to a model."""

    position: int
    time: str
    key: int
    model: str
    #: Input that was not cached.
    fresh: int
    output: int
    cache_read: int
    cache_write: int
    #: The part of `cache_write` that is kept for an hour.
    hour_write: int
    #: "" for the standard one.
    tier: str
    #: It is several requests, whose sizes are unknown.
    is_sum: bool


class LimitRow(TypedDict):
    """How much of an allowance was used, as the agent last recorded it in an hour."""

    time: str
    name: str
    minutes: int
    used_percent: float
    resets: str


class RelayedRow(TypedDict):
    """A subagent's call or request, of which its own transcript, if there is one, has the better record."""

    key: int


class CredentialRow(TypedDict):
    """Whole, so that it can be masked where it stands bare."""

    value: str
    kind: str


class Rows(TypedDict):
    """One session's rows. Each key is a table."""

    summaries: list[SummaryRow]
    messages: list[MessageRow]
    prompts: list[PromptRow]
    quotes: list[QuoteRow]
    todos: list[TodoRow]
    subagents: list[SubagentRow]
    edits: list[EditRow]
    net_changes: list[NetChangeRow]
    commands: list[CommandRow]
    failures: list[FailureRow]
    errors: list[ErrorRow]
    practice: list[PracticeRow]
    passes: list[PassRow]
    commits: list[CommitRow]
    pull_requests: list[PullRequestRow]
    links: list[LinkRow]
    branches: list[BranchRow]
    sayings: list[SayingRow]
    usage: list[UsageRow]
    limits: list[LimitRow]
    relayed: list[RelayedRow]
    credentials: list[CredentialRow]


COLUMNS = {table: tuple(rows.__args__[0].__annotations__) for table, rows in Rows.__annotations__.items()}
