"""What the mentor's commands return, which is also what `--json` prints."""

from typing import NotRequired, TypedDict, final

from dejavu._base.model import Json
from dejavu._base.results import SkippedStore


@final
class ErrorLesson(TypedDict):
    """Errors that one step cures. `chat` also answers with one that has no such cure."""

    #: The Mistake of `error`.
    id: str
    error: str
    #: The lesson's other errors, the most frequent first.
    also: list[str]
    times: int
    sessions: int
    steps: list[str]
    #: Where the fix was found comes first, then the latest.
    addresses: list[str]
    command: str
    concept: str
    failure_class: str
    projects: list[str]
    last: str


@final
class Instruction(TypedDict):
    #: In the user's own words.
    text: str
    #: Other words in which it was said.
    also: list[str]
    times: int
    sessions: int
    #: The latest first, and the day of each.
    addresses: list[str]
    dates: list[str]
    projects: list[str]


class Lessons(TypedDict):
    errors: list[ErrorLesson]
    instructions: list[Instruction]
    #: The repository or the `--project`; None for every project.
    project: str | None
    learned: str | None
    #: With `--markdown`: the lines for AGENTS.md, and the files that were found to say the rest.
    lines: NotRequired[list[str]]
    files: NotRequired[list[str]]


class Fix(TypedDict):
    id: str
    error: str
    address: str
    #: False if the transcript is gone.
    available: bool
    steps: list[str]
    resolved: bool
    command: str
    concept: str
    failure_class: str
    time: str


class Fixes(TypedDict):
    seen: int
    fixes: list[Fix]
    unfixed: list[Fix]
    learned: str | None


class Learned(TypedDict):
    read: int
    new: int
    sessions: int
    concepts: int
    mistakes: int
    resolved: int
    recurring: int
    skippedStores: list[SkippedStore]
    elapsedMs: int


class Opening(TypedDict):
    lines: list[str]
    errors: list[ErrorLesson]
    instructions: list[Instruction]
    strength: str | None
    weak_spot: str | None
    current_focus: str | None
    used_node_ids: list[str]
    learned: str | None


class SkillChange(TypedDict):
    concept: str
    old: float
    new: float
    status: str


class Evidence(TypedDict):
    id: str
    concept: str
    description: str
    failure_class: str


class ChatAnswer(TypedDict):
    topic: str
    answer: str
    errors: list[ErrorLesson]
    instructions: list[Instruction]
    evidence: list[Evidence]
    used_node_ids: list[str]
    feedback: str
    skills: list[SkillChange]
    reworded: NotRequired[bool]
    #: Why the model's wording was not used.
    fallback: NotRequired[str]


class FeedbackResult(TypedDict):
    topic: str
    feedback: str
    skills: list[SkillChange]


class Edge(TypedDict):
    #: Ids of nodes.
    source: str
    target: str
    kind: str
    #: Of a link between Mistakes: it rises with each new one.
    serial: NotRequired[int]


class GraphSize(TypedDict):
    nodes: int
    edges: int


class GraphTotals(GraphSize):
    mistakes: int


class Graph(TypedDict):
    #: Each has an `id`, a `kind` and a `label`, and the columns of its kind's table.
    nodes: list[Json]
    edges: list[Edge]
    total: GraphTotals
    newest_link: int
    lines: list[str]


class NewEdge(Edge):
    concepts: list[str]
    failure_class: NotRequired[str]


class Memified(TypedDict):
    edges: list[NewEdge]
    skills: list[SkillChange]


class RemovedConcept(TypedDict):
    concept: str
    mistakes: int


class Forgotten(TypedDict):
    skills: list[SkillChange]
    removed: list[RemovedConcept]
    dryRun: bool
