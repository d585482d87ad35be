"""The vocabulary of everything else: a store holds sessions, and a session is a list of events."""

from __future__ import annotations

from dejavu._base.text.jsontext import compact
from dejavu._base.text.quoting import percent_encode
from dejavu._base.text.vagueness import words_of
from dejavu._base.times import day_in_path, local_day
from dejavu._base.titles import FROM_OUTCOME, FROM_PROMPT, tells, with_subject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Final, Literal

    from dejavu._base.results import SkippedStore

    StoreStatus = Literal["", "archived", "promptsOnly", "absent"]

#: A record of an agent's, whose shape is not ours to declare.
Json = dict[str, "Any"]

USER = "user"
ASSISTANT = "assistant"
THINKING = "thinking"
TOOL_CALL = "tool_call"
TOOL_RESULT = "tool_result"
#: Notes on a dialogue event: a summary of earlier turns, or a stand-in such as `[image]`.
COMPACTION = "compaction"
ATTACHMENT = "attachment"
#: A note on speech that is stored inside the tool call or result with the same `ref`.
IN_TOOL = "in tool"
#: The status of a store that the agent cannot use: our archive, its log of prompts, or one in an absent home.
#: Each is also the key that marks such a session in JSON.
ARCHIVED: Final = "archived"
PROMPTS_ONLY: Final = "promptsOnly"
ABSENT: Final = "absent"
STATUS_NAMES = {ARCHIVED: "archived", PROMPTS_ONLY: "prompts only", ABSENT: "home absent"}
#: What filters call the user's own home, which has no label.
OWN_HOME = "local"
#: How a request was served, where that changes its price.
FAST, PRIORITY, FLEX, BATCH = TIERS = ("fast", "priority", "flex", "batch")
_RANDOM_ID_CHARS = 20
#: A command, its wrapper, what it expands to, and the reply.
_COMMAND_MESSAGES = 4
_DEFAULT_BRANCHES = ("", "HEAD", "main", "master", "trunk", "develop", "development", "dev", "staging")


#: Among a session's `roots`: its store does not say where it ran, so it may belong to any excluded project.
ANY_FOLDER = "?"


class Store:
    """One folder or database in which an agent keeps sessions."""

    __slots__ = (
        "source", "path", "profile", "fallback", "is_partial", "home", "home_folder", "status", "reader", "exclusions",
    )  # fmt: skip

    def __init__(self, source: str, path: str, profile: str = "", fallback: bool = False) -> None:
        self.source = source
        self.path = path
        #: What the source's resume command needs to reach this store; empty for the default one.
        self.profile = profile
        #: Holds older copies: its sessions give way to those with the same address in an earlier store.
        self.fallback = fallback
        #: Its copies lack much, so they give way to those in any other store of the agent, whichever home has that.
        self.is_partial = False
        #: The label and folder of the extra home that it belongs to; "" for the user's own.
        self.home = self.home_folder = ""
        #: "" for a store that the agent uses. Any other has a `Source` of its own: see `discovery.reader_of`.
        self.status: StoreStatus = ""
        self.reader: Any = None
        #: The `Exclusions` that its sessions are read under; None if no project is excluded.
        self.exclusions: Any = None

    def problem(self, error: str, path: str = "") -> SkippedStore:
        """An entry of `skippedStores`."""
        return {"source": self.source, "path": path or self.path, "error": error}


class Session:
    """What is known of a session apart from its events. A reader fills it in, and the index keeps it."""

    #: The fields that the index stores, in column order.
    FACTS = (
        "id", "part", "cwd", "branch", "title", "opening", "started", "updated", "messages", "prompts",
        "parent", "origin", "family", "resume_key", "subagent", "superseded", "stub", "size", "broken", "problem",
        "derived_title", "automated", "remote", "repository", "planned_in", "models", "dialogue_chars",
        "has_vague_title", "subject", "subject_rank", "branches", "git_hints", "carried_from", "carried_until",
    )  # fmt: skip
    __slots__ = ("store", "locator", "row", "stamp", "credentials", "roots", "is_screened", "retimed_until", *FACTS)

    def __init__(self, store: Store, locator: str) -> None:
        self.store = store
        #: The transcript's path, or `<source>://<database>#<id>`.
        self.locator = locator
        #: Its key in the index, and the version of it that was indexed; 0 when read directly.
        self.row = self.stamp = 0
        #: What any of its text gives away: each one's kind, by its value.
        self.credentials: dict[str, str] = {}
        #: The agent's own id, and for a file that belongs to that session (a subagent) its path below it.
        self.id = self.part = ""
        #: The folder it started in, and the git branch there.
        self.cwd = self.branch = ""
        #: Known only after reading it: every folder that it belongs to, and whether a call of it was excluded.
        self.roots: tuple[str, ...] = ()
        self.is_screened = False
        #: Also known only then: the position up to which a fork repeats its origin under new times; 0 if it does not.
        self.retimed_until = 0
        #: The user's name for it, else the agent's; and its first real prompt, shortened.
        self.title = self.opening = ""
        #: Timestamps of the oldest and newest visible message.
        self.started = self.updated = ""
        #: How many visible messages it has, and how many of them are real prompts.
        self.messages = self.prompts = 0
        #: The id of the session that started this subagent, and of the one that this forks or continues.
        self.parent = self.origin = ""
        #: The address of the session, of any agent, whose conversation this one starts with, and the position at which
        #: that ends. See `_sources/carried.py`.
        self.carried_from = ""
        self.carried_until = 0
        #: Equal for sessions that open with the same copied history.
        self.family = ""
        #: What the resume command names, when that is neither the id nor the path.
        self.resume_key = ""
        #: `superseded`: a newer session has replaced it. `stub`: the agent's housekeeping, never listed.
        self.subagent = self.superseded = self.stub = False
        #: Bytes in the store, and records that could not be read.
        self.size = self.broken = 0
        #: Why some or all of it could not be understood.
        self.problem = ""
        #: A title made from the dialogue, for when nobody gave one. See `shown_title`.
        self.derived_title = ""
        #: That title could be any session's, as "commit and push" could.
        self.has_vague_title = False
        #: Then, what the session turned out to be about, and how good a source said so. See `titles.FROM_OUTCOME`.
        self.subject = ""
        self.subject_rank = 0
        #: A program started it, not a person at the agent's screen.
        self.automated = False
        #: The git remote that the agent recorded, as `projects.remote_name` spells it.
        self.remote = ""
        #: The main working tree of its repository, for when its folder no longer tells. See `projects.repository_for`.
        self.repository = ""
        #: The id of the session whose plan it carries out.
        self.planned_in = ""
        #: The models that replied, in order of first use.
        self.models: list[str] = []
        #: About how long its prompts and replies are.
        self.dialogue_chars = 0
        #: One a line: the later branches that the agent recorded; and the branches and pull requests that only the
        #: facts can confirm, which `_index/git_hints.py` explains.
        self.branches = self.git_hints = ""

    @property
    def source(self) -> str:
        return self.store.source

    @property
    def recorded_branches(self) -> set[str]:
        return {self.branch, *self.branches.split()} - {"", "HEAD"}

    def was_carried(self, position: int) -> bool:
        """Whether a record was said in another session."""
        return bool(self.carried_from) and position <= self.carried_until

    def is_said_here(self, position: int) -> bool:
        """False for a copy of a message, if its time would not show it to be one."""
        return not (self.was_carried(position) or 0 < position <= self.retimed_until)

    @property
    def topic_branch(self) -> str:
        """Its branch, if the name says what the work is."""
        return self.branch if is_topic_branch(self.branch) else ""

    @property
    def _is_one_named_command(self) -> bool:
        """A command whose name tells, such as `/crop-yields`, is all there is to a session that it ends at once."""
        name = self.derived_title.removeprefix("/")
        is_bare = name != self.derived_title and " " not in name and len(words_of(name)) > 1
        return is_bare and self.messages <= _COMMAND_MESSAGES and tells(name, self.cwd, words=1)

    @property
    def has_partial_title(self) -> bool:
        """Whether its title tells but is only the start of a prompt, and no outcome has said anything else."""
        return self.subject_rank >= FROM_PROMPT and not self.subject

    @property
    def lacks_subject(self) -> bool:
        """Whether its title is vague, and may yet get a better subject."""
        return self.has_vague_title and self.subject_rank < FROM_OUTCOME

    @property
    def shown_title(self) -> str:
        """One that could be any session's, whoever gave it, is followed by its branch or its subject."""
        # A parent knows its subagent by that name, and a single word is a person's label, since agents write phrases.
        if self.title and (self.subagent or self.title.isalnum()):
            return self.title
        if not self.has_vague_title or self.has_partial_title:
            if self.title and not tells(self.title, self.cwd, words=1):
                return with_subject(self.title, "", self.derived_title)
            return self.title or self.derived_title
        if self.title and tells(self.title, self.cwd):
            return self.title
        if not self.lacks_subject:
            return with_subject(self.title or self.derived_title, "", self.subject)
        # A line of talk is worth less than a given title that says anything.
        subject = "" if tells(self.title, self.cwd, words=1) or self._is_one_named_command else self.subject
        return with_subject(self.title or self.derived_title, self.topic_branch, subject)

    @property
    def full_id(self) -> str:
        return f"{self.id}/{self.part}" if self.part else self.id

    @property
    def address(self) -> str:
        """`dejavu://<source>/<id>[/<part>]`, which survives a move of the file; "" without an id."""
        if not self.id:
            return ""
        return f"dejavu://{self.source}/{percent_encode(self.id)}" + (f"/{self.part}" if self.part else "")

    @property
    def name(self) -> str:
        """What any command takes it by."""
        return self.address or self.locator

    def name_at(self, event: int) -> str:
        """One of its events. That of an abandoned branch has no number, and so only the session is named."""
        return f"{self.name}#event-{event}" if event >= 0 else self.name

    @property
    def last_active(self) -> str:
        """A timestamp or a day to sort by; "" when undated, which sorts as oldest."""
        return self.updated or day_in_path(self.locator)

    def day_of(self, timestamp: str) -> str:
        """The day of one of its messages; "" when undated."""
        return local_day(timestamp) or day_in_path(self.locator)


class Event:
    """One thing said, thought, called or returned."""

    __slots__ = (
        "kind", "text", "position", "timestamp", "ref", "index", "injected", "note", "abandoned",
        "name", "input", "call_id", "is_error", "exit_code", "child", "edits", "runs", "folder", "files",
    )  # fmt: skip

    def __init__(self, kind: str, text: str, position: int = 0, timestamp: str = "", ref: Json | None = None) -> None:
        self.kind = kind
        #: What was said or thought, or a tool's output. Empty for a call.
        self.text = text
        #: Which record it came from. Unlike `index`, this stays as it is when the active branch changes.
        self.position = position
        self.timestamp = timestamp
        #: Where the record lies in the store.
        self.ref = ref
        #: Its `#N` on the active branch; -1 on an abandoned one.
        self.index = -1
        #: Nobody said it in the dialogue: instructions, wrappers, summaries, API errors.
        self.injected = False
        self.note = ""
        self.abandoned = False
        self.name = self.call_id = ""
        self.input: Any = None
        self.is_error = False
        self.exit_code: int | None = None
        #: On a call that started a subagent: that session's `full_id`.
        self.child = ""
        #: On a call, what the agent recorded as done: its `FileEdit`s, and for each command a result whose `input` that
        #: command is. None where it recorded nothing.
        self.edits: list[Any] | None = None
        self.runs: list[Event] | None = None
        #: On a call: where it ran, if the agent records that with each; and its `FileRecord`s, if they were asked for.
        self.folder = ""
        self.files: tuple[Any, ...] = ()

    @property
    def is_speech(self) -> bool:
        """A real prompt or reply."""
        return self.kind in (USER, ASSISTANT) and not self.injected and self.note != ATTACHMENT

    @property
    def has_random_id(self) -> bool:
        """Of a call: whether only a copy of it, as in a fork, shares its id."""
        return is_random_id(self.call_id)

    @property
    def body(self) -> str:
        """The text that caps and budgets count."""
        if self.kind != TOOL_CALL:
            return self.text
        return self.input if isinstance(self.input, str) else compact(self.input)


def is_topic_branch(name: str) -> bool:
    return name not in _DEFAULT_BRANCHES


def is_random_id(call_id: str) -> bool:
    return len(call_id) >= _RANDOM_ID_CHARS and ":" not in call_id
