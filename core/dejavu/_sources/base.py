"""What every agent's module provides."""

from __future__ import annotations

import os
from collections.abc import Mapping

from dejavu._base.environment import Environment
from dejavu._base.model import Json, Session, Store
from dejavu._base.text.quoting import is_shell_safe, shell_line, shell_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.results import SkippedStore
    from dejavu._sources.hooks import Hooks
    from dejavu._sources.retention import Retention
    from dejavu._sources.running import Running
    from dejavu._sources.scrubbing import Scrubber
    from dejavu._sources.sink import Sink

#: What reading a record of an unexpected shape raises. It costs that record.
MALFORMED = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)


class MustRereadError(Exception):
    """What was added to a session cannot be understood without what came before."""


class Resume:
    """How to continue a session."""

    __slots__ = ("arguments", "variables", "first", "slash_command")

    def __init__(
        self,
        arguments: list[str],
        variables: dict[str, str] | None = None,
        *,
        first: list[str] | None = None,
        slash_command: str = "",
    ) -> None:
        self.arguments = arguments
        #: What makes the agent use the right profile or database.
        self.variables = variables or {}
        #: A command that must succeed beforehand.
        self.first = first
        #: What to type inside the running agent instead, if it has such a command.
        self.slash_command = slash_command

    def shell(self) -> str:
        settings = "".join(f"{name}={shell_word(value)} " for name, value in self.variables.items())
        return " && ".join(settings + shell_line(words) for words in (self.first, self.arguments) if words)


class Source:
    """An agent: where its stores are, how to read them, and how to resume a session.

    Every command imports every source, so a source imports its reader, and anything else that is slow, on first use.
    """

    #: As typed after `--source`, and as the agent calls itself.
    name = title = ""
    #: Its folders are named after projects with `-` for `/`, so a project filter takes the two as equal.
    dashes_for_slashes = False
    #: Its shell outlives a call, so that a `cd` holds for the next, and its records do not say where that is.
    keeps_shell = False
    #: Variables in which it tells its shell the session's id or path, and one that only says whose shell it is.
    session_variables: tuple[str, ...] = ()
    shell_variable = ""
    #: Starts a new interactive session, given a first prompt as one more argument; empty if it has no such way.
    start_command: tuple[str, ...] = ()
    #: Continues a session, given its id as one more argument. An agent that needs more overrides `resume`.
    resume_command: tuple[str, ...] = ()
    #: The flag that lets it read one more folder without asking.
    folder_flag = ""
    #: Whether an argument `@PATH` adds that file to the first prompt.
    attaches_files = False
    #: The variable that points it at another home's history, and the folder below that home which it takes.
    home_variable: tuple[str, ...] = ("HOME",)
    #: The folders that lead from that variable's path to the user's skills; empty if it has none.
    skills_below: tuple[str, ...] = ()
    #: Its `Scrubber`, for `from_agents`. Without one, its transcripts are searched and never edited.
    scrubber_class = ""
    #: It deletes old sessions unless it is told otherwise. Then it has a `retention`.
    cleans_up = False

    def path_in(self, env: Environment, *names: str) -> str:
        """A path below the folder that `home_variable` names, or below its default."""
        return os.path.join(env.path(*self.home_variable), *names)

    def profile_variables(self, session: Session) -> dict[str, str]:
        """What resumes a session whose store's profile is a value of `home_variable`."""
        return {self.home_variable[0]: session.store.profile} if session.store.profile else {}

    def stores(self, env: Environment) -> list[Store]:
        """Every place to look, in order, whether or not it exists."""
        raise NotImplementedError

    def claim(self, path: str) -> Store | None:
        """The store of a transcript or database outside the configured stores, if its path shows that it is ours."""
        return None

    def stamp(self, store: Store) -> int | None:
        """A cheap number that changes when anything in the store does, where `list_sessions` is slow."""
        return None

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        """Each session's locator, with a number that changes when the session does.

        Raises `UnreadableError` or `OSError` when the store cannot be listed. A part of it that cannot goes into
        `problems`, and what was indexed at or below that path is kept.
        """
        raise NotImplementedError

    def read(self, sink: Sink, cursor: Any = None) -> Any:
        """Tell the sink about `sink.session`, whose store and locator are set.

        May return a cursor of plain values. Given that back, along with the session's facts, it tells only what is
        new, or raises `MustRereadError`.
        """
        raise NotImplementedError

    def prompt_log(self, store: Store) -> Store | None:
        """The log of typed prompts that goes with a store, if there is one. The store itself need not exist."""
        return None

    def files_of(self, session: Session) -> list[str]:
        """The transcript, then the side files that the agent needs to resume it; none if it is rows of a larger file.

        All lie below the folder that holds the store. Subagents' transcripts are sessions of their own.
        """
        return []

    def without_settings(self, path: str) -> bytes | None:
        """What the archive keeps of one of `files_of` that also holds the agent's settings; None for any other.

        Empty if the file is to be left out.
        """
        return None

    def moved_to(self, store: Store, path: str) -> str:
        """Where the agent now keeps a file that is no longer at this path; "" if it has none."""
        return ""

    def label_files(self, store: Store) -> list[str]:
        """The files that `labels` reads."""
        return []

    def labels(self, store: Store) -> dict[str, Json]:
        """Facts kept outside the transcripts, by session id: any of `title`, `cwd`, `roots`, `parent`, `subagent`."""
        return {}

    def calling(self, env: Environment) -> list[str]:
        """The ids or paths of its session that is running this process, if one is."""
        return [env.get(name) for name in self.session_variables if env.get(name)]

    def variables_in_call(self, meta: Mapping[str, object]) -> dict[str, str]:
        """Its `session_variables`, from the `_meta` of an MCP call. A server outlives the session that started it."""
        return {}

    def skills_folder(self, env: Environment) -> str:
        """Where it loads the user's `<name>/SKILL.md` from; "" if it has no skills."""
        return self.path_in(env, *self.skills_below) if self.skills_below else ""

    def hooks(self, env: Environment) -> Hooks | None:
        """How to give it context unasked; None if we know of no way."""
        return None

    def is_set_up(self, env: Environment) -> bool:
        """Whether the user has it, even if it has no history yet."""
        return os.path.isdir(os.path.dirname(self.skills_folder(env)))

    def retention(self, store: Store) -> Retention:
        """How long it keeps the store's sessions. Only asked if it `cleans_up`."""
        raise NotImplementedError

    def shortest_project_retention(self, store: Store) -> float:
        """In days. A project's settings override the user's while the agent runs there. It reads many files."""
        raise NotImplementedError

    def idle_since(self, path: str) -> float:
        """The time, in epoch seconds, from which its clean-up counts a transcript's age."""
        return os.stat(path).st_mtime

    def guess_folder(self, session: Session) -> str:
        """The lossy name that the store gives the folder of a session that recorded none, such as `-home-me-app`."""
        return ""

    def why_not_resumable(self, session: Session) -> str:
        """For the reader of a store that the agent does not use: what became of the session, and any remedy."""
        return ""

    def start_with_file(self, prompt: str, path: str) -> list[str]:
        """The command for a new session whose first prompt asks it to read a file outside the project."""
        program, *words = self.start_command
        # With `=`, since a flag that takes several folders would take the prompt for one.
        access = [f"{self.folder_flag}={os.path.dirname(path)}"] if self.folder_flag else []
        return [program, *access, *words, *([f"@{path}"] if self.attaches_files else []), prompt]

    def resume(self, session: Session) -> Resume | None:
        """None if the agent cannot continue it. Not asked of subagents."""
        if not self.resume_command or not is_plain_id(session.id) or self.why_not_resumable(session):
            return None
        return Resume([*self.resume_command, session.id], self.profile_variables(session))

    def flags_to_move(self, folder: str) -> list[str] | None:
        """What makes `resume` work in this folder instead of the session's own; None if the agent cannot."""
        return None

    def running(self, env: Environment, store: Store, only: str, with_panes: bool) -> list[Running]:
        """The store's sessions that a live process has. Given `only`, others than that id may be left out.

        Every card asks, so it imports nothing slow until something suggests that a session runs.
        """
        return []

    def how_to_release(self, pid: int) -> str:
        """If the process is its service, which outlives the screens: how the user gets that to close a session."""
        return ""

    def editor(self, session: Session) -> str:
        """For a chat that no command resumes: the command of the editor that lists it; "" if none does."""
        return ""

    def scrubber(self, env: Environment, store: Store) -> Scrubber:
        """How `scrub` treats the store."""
        from dejavu._sources.scrubbing import Scrubber

        kind: type[Scrubber] = from_agents(self.scrubber_class) if self.scrubber_class else Scrubber
        return kind(env, store)


def is_plain_id(text: str) -> bool:
    """Whether it can follow a flag without being taken for another."""
    return is_shell_safe(text) and not text.startswith("-")


def from_agents(path: str) -> Any:
    """A class or function below `agents`, such as `pi.reader.PiReader`, whose module is imported only now."""
    module, _, name = path.rpartition(".")
    return getattr(__import__(f"dejavu._sources.agents.{module}", fromlist=[name]), name)
