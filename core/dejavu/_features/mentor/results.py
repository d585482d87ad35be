"""What the mentor's commands return, which is also what `--json` prints."""

from typing import NotRequired, TypedDict, final

from dejavu._base.results import SkippedStore


@final
class ErrorLesson(TypedDict):
    """Errors that one step cures, or one error that has no known cure."""

    #: The Mistake of `error`.
    id: str
    error: str
    #: The lesson's other errors, the most frequent first.
    also: list[str]
    times: int
    sessions: int
    #: Empty if no fix is on record.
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


class KnownFix(TypedDict):
    #: Equal for the same error, so that a fix is given only once.
    id: str
    error: str
    steps: list[str]
    times: int
    address: str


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


class Answer(TypedDict):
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


class Rated(TypedDict):
    topic: str
    feedback: str
    skills: list[SkillChange]


class Edge(TypedDict):
    source: str
    target: str
    kind: str
    #: Of a family link. It only rises.
    serial: NotRequired[int]


class NewLink(Edge):
    concepts: list[str]
    failure_class: NotRequired[str]


class Linked(TypedDict):
    edges: list[NewLink]
    skills: list[SkillChange]


class RemovedConcept(TypedDict):
    concept: str
    mistakes: int


class Forgotten(TypedDict):
    skills: list[SkillChange]
    removed: list[RemovedConcept]
    dryRun: bool


class Size(TypedDict):
    nodes: int
    edges: int


class Total(Size):
    mistakes: int


class Node(TypedDict, total=False):
    """Each has the first three fields, and those of its kind."""

    id: str
    kind: str
    label: str
    # Learner and Concept
    name: str
    current_focus: str
    created: str
    category: str
    canonical: bool
    deprecated: bool
    # Skill
    concept: str
    mastery_weight: float
    confidence: float | None
    status: str
    last_practised: str
    # Session
    key: str
    summary: str
    time: str
    outcome: str
    feedback: str
    origin: str
    # Mistake
    description: str
    failure_class: str
    resolved: bool
    first_session: str
    signature: str
    times: int
    last_seen: str
    address: str
    available: bool
    command: str
    steps: list[str]


class Graph(TypedDict):
    nodes: list[Node]
    edges: list[Edge]
    total: Total
    newest_link: int
    lines: list[str]
