"""What `overview` and `journal` return. Every text has its credentials masked, and every `event` is a `#N`."""

from typing import Literal, NotRequired, TypedDict

from dejavu._base.results import SkippedStore
from dejavu._sessions.results import CacheReloads, Card, CostByKind, ModelUsage, Spending


class Costs(Spending):
    costByKind: NotRequired[CostByKind]
    cacheReloads: NotRequired[CacheReloads]


class Subagent(Card, Spending):
    #: The call that started it.
    event: int


class Turn(Spending):
    """A prompt, and what followed it up to the next one. Its cost includes the subagents that it started."""

    event: int
    #: The start of the prompt.
    text: str
    timestamp: str
    #: How many tool calls were made, commands failed, files changed and commits made.
    calls: int
    failures: int
    files: int
    commits: int
    #: How the last reply to it begins, as one line without Markdown; "" if there was none.
    outcome: str


class ChangedFile(TypedDict):
    #: Relative to the session's folder if it lies below that.
    path: str
    #: With `net`, between its first and its last text. Otherwise summed over its edits.
    added: int
    removed: int
    net: NotRequired[bool]
    #: The calls that edited it. For a subagent's edit, the call that started the subagent.
    events: list[int]
    #: The subagents that edited it.
    subagentIds: NotRequired[list[str]]
    deleted: NotRequired[bool]
    #: A temporary file or an agent's own note, outside the project.
    scratch: NotRequired[bool]


class Commit(TypedDict):
    hash: NotRequired[str]
    subject: str
    event: int
    #: The lines that edits added and removed since the commit before it.
    editedLines: int
    subagentId: NotRequired[str]


class PullRequest(TypedDict):
    url: str
    title: str
    event: int


class Failure(TypedDict):
    #: The call.
    event: int
    #: The part of the command line that failed.
    command: str
    error: str
    #: Whether the same command, or one that covers it, was seen to pass later; and which call that was.
    #: False does not mean that it still fails: in `failedCommands` it does.
    resolved: bool
    resolvedAt: NotRequired[int]
    #: A test, linter or build; a command that only reads; or any other.
    kind: Literal["check", "look", "action"]


class FailedCommand(TypedDict):
    """The failures of one command, with the last of them."""

    event: int
    command: str
    error: str
    resolved: bool
    times: int


class Todo(TypedDict):
    text: str
    status: Literal["pending", "in_progress", "completed"]


class Message(TypedDict):
    event: int
    #: Its start, as written. A goal that opens with a chore is followed by "Then: " and the prompt that says more.
    text: str
    #: Its first sentences that say something, as one line without Markdown. A plan's begins with "Plan: ".
    summary: str


class Overview(Costs):
    """Its tokens, cost, models, files and commits include those of the subagents."""

    session: Card
    #: "" if the agent stores no times.
    startedAt: str
    endedAt: str
    #: The time between events, without pauses.
    activeSeconds: int
    #: The first prompt that asks for something.
    goal: NotRequired[Message]
    turns: list[Turn]
    #: The most changed first, and scratch files last.
    files: list[ChangedFile]
    commits: list[Commit]
    pullRequests: list[PullRequest]
    #: Every command that failed, in order.
    failures: list[Failure]
    #: Those worth knowing of, one entry a command: first what was left failing, then what passed later.
    failedCommands: list[FailedCommand]
    #: The list as the agent left it, and the call that last changed it.
    todos: list[Todo]
    todosEvent: NotRequired[int]
    #: Agents often stop ticking their list, so after many prompts an open item may be done.
    promptsSinceTodos: NotRequired[int]
    subagents: list[Subagent]
    #: The part of the cost that went to prompts which were taken back.
    rewoundCostUsd: NotRequired[float]
    lastReply: NotRequired[Message]
    #: Above 0, it stopped in the middle of its work.
    callsAfterReply: int
    models: list[ModelUsage]


class Sourced(TypedDict):
    #: Its place in `sessions`, to which its `event` belongs.
    session: int


class Step(Spending, Sourced):
    """A request, together with the prompts after it that only answer the agent or let it go on."""

    event: int
    timestamp: str
    #: As one line, without a pasted log or Markdown.
    text: str
    #: How the last reply to it begins; "" if there was none, or if the turn went on to other work.
    outcome: str
    #: It told the agent to do otherwise.
    corrects: bool
    #: What the user chose or said when the agent asked.
    answers: list[str]
    #: It led to other work too, and so may not be about this.
    shared: bool
    prompts: int
    calls: int
    files: int
    commits: int


class Part(Card, Spending):
    """A session's part in a piece of work."""

    startedAt: str
    endedAt: str
    #: It did other work too, which is left out of every figure.
    partial: bool
    subagentCount: int


class SourcedFile(ChangedFile, Sourced):
    """Its `session` and `events` are of the first session that changed it."""

    sessions: list[int]


class SourcedCommit(Commit, Sourced):
    #: How its message goes on, as one line; "" if it does not, or if the command did not hold it.
    body: str


class SourcedRequest(TypedDict):
    url: str
    #: "" for one that was only linked.
    title: str
    session: int
    event: NotRequired[int]


class SourcedFailure(Failure, Sourced):
    pass


class SourcedCommand(FailedCommand, Sourced):
    pass


class SourcedTodo(Todo, Sourced):
    event: int
    #: Work went on after the list was last changed, so an open item may be done.
    stale: bool


class Story(Costs):
    """One piece of work over all its sessions. What a fork or a subagent copied counts once."""

    title: str
    branch: NotRequired[str]
    startedAt: str
    endedAt: str
    #: The oldest first.
    sessions: list[Part]
    #: In order of time.
    steps: list[Step]
    #: The most changed first, from the top of their working tree. Scratch files are left out.
    files: list[SourcedFile]
    commits: list[SourcedCommit]
    pullRequests: list[SourcedRequest]
    failures: list[SourcedFailure]
    #: What was left failing, with no work after it that may have mended it.
    failedCommands: list[SourcedCommand]
    todos: list[SourcedTodo]
    models: list[ModelUsage]
    skippedStores: list[SkippedStore]


class JournalEntry(Card):
    """What one session did on one day."""

    #: The repository, or else the project, that it is listed under.
    group: str
    #: The agent or the user gave it its title, which is otherwise taken from a prompt.
    named: bool
    startedAt: str
    endedAt: str
    prompts: int
    #: The day's first prompt that says something, and how its last reply begins.
    asked: str
    outcome: str
    #: What the day's work was about, in whole words and if possible whole sentences.
    topic: str
    #: The day's last reply is a plan.
    planned: bool
    #: The tool calls that followed the day's prompts.
    calls: int
    #: The branch that the day's work was on; "" if that is a main line, or not known to be a single one.
    workBranch: str
    #: It began on an earlier day.
    continued: bool
    files: list[ChangedFile]
    commits: list[Commit]
    pullRequests: list[PullRequest]
    #: What the session left, on its last day.
    openTodos: list[Todo]
    #: Agents often stop ticking their list, so after many prompts an open item may be done.
    promptsSinceTodos: int
    openFailures: list[FailedCommand]


class JournalDay(TypedDict):
    date: str
    #: By project, then in order of time.
    sessions: list[JournalEntry]


class Journal(TypedDict):
    since: str
    until: NotRequired[str]
    #: The oldest first.
    days: list[JournalDay]
    #: For an empty period: the last day before it on which a session was active.
    lastActive: NotRequired[str]
    skippedStores: list[SkippedStore]
