"""Continuing a session: the command, the folder that it runs in, and starting it."""

from __future__ import annotations

import os
import sys

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import ABSENT, Session
from dejavu._base.programs import find_program
from dejavu._base.text.quoting import powershell_line, powershell_word, shell_word
from dejavu._sessions.new_folder import working_folder
from dejavu._sources import SOURCES
from dejavu._sources.base import Resume
from dejavu._sources.discovery import reader_of

_FLAGS_SETTING = "resumeFlags"
#: Windows runs a batch file through cmd.exe, which acts on these however they are quoted.
_BATCH_SPECIALS = '"%!&|<>^\r\n'


class Launch:
    """An agent's command and its folder. `line` is for pasting; `check` and `start` run it without a shell."""

    def __init__(self, env: Environment, resume: Resume, folder: str) -> None:
        self._env = env
        self.resume = resume
        #: "" if the session recorded none.
        self.folder = folder
        #: What to type inside the running agent instead; "" if it has no such command.
        self.slash_command = resume.slash_command
        #: The text of the file that the command names, if it starts a new session from one.
        self.brief = ""
        #: Why it must not be started now.
        self.obstacle = ""
        self._is_powershell = sys.platform == "win32" and not (env.get("SHELL") or env.get("MSYSTEM"))

    @property
    def command(self) -> str:
        """The agent's command alone, quoted for this system's shell."""
        if not self._is_powershell:
            return self.resume.shell()
        settings = [f"$env:{name}={powershell_word(value)}" for name, value in self.resume.variables.items()]
        return "; ".join([*settings, *map(powershell_line, self._steps())])

    @property
    def line(self) -> str:
        """The whole line to paste: agents work in the folder that they are started from."""
        if not self.folder:
            return self.command
        if self._is_powershell:
            return f"Set-Location -ErrorAction Stop -LiteralPath {powershell_word(self.folder)}; {self.command}"
        return f"cd {shell_word(self.folder)} && {self.command}"

    @property
    def folder_problem(self) -> str:
        if not self.folder or os.path.isdir(self.folder):
            return ""
        return f"the session's folder {self.folder} is gone; create it again, or run the agent's command elsewhere"

    @property
    def _is_batch_file(self) -> bool:
        return self._program().lower().endswith((".bat", ".cmd"))

    def _program(self) -> str:
        return find_program(self._env, self.resume.arguments[0])

    def check(self) -> str:
        """The agent's program. Raises if it or the folder is missing, so a screen can say so before it closes."""
        if self.obstacle:
            raise DejavuError(self.obstacle)
        if self.folder_problem:
            raise DejavuError(f"{self.folder_problem}: {self.command}")
        if not (program := self._program()):
            raise DejavuError(f"`{self.resume.arguments[0]}` is not installed, or not on the PATH")
        words = "".join(word for step in self._steps() for word in step)
        if self._is_batch_file and any(char in words for char in _BATCH_SPECIALS):
            raise DejavuError(f"{program} is a batch file, which cannot take this safely: {self.command}")
        return program

    def start(self) -> int:
        """Become the agent. Windows cannot, so there it waits and returns the agent's exit code."""
        import signal
        import subprocess

        program = self.check()
        folder = self.folder or self._env.cwd
        variables = {**self._env.variables, **self.resume.variables, "PWD": folder}
        *before, last = ([program, *step[1:]] for step in self._steps())
        for step in before:
            if code := subprocess.call(step, cwd=folder, env=variables):
                raise DejavuError(f"`{' '.join(self._steps()[0])}` failed with exit code {code}")
        if sys.platform == "win32":
            signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is the agent's to handle.
            return subprocess.call(last, cwd=folder, env=variables)
        for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec would pass that on.
            signal.signal(ignored, signal.SIG_DFL)
        os.chdir(folder)
        return os.execve(program, last, variables)

    def _steps(self) -> list[list[str]]:
        return [words for words in (self.resume.first, self.resume.arguments) if words]


def launch_of(env: Environment, session: Session) -> Launch | None:
    """How to continue a session in its own agent, with the user's flags. None if that cannot be done."""
    source = SOURCES[session.source]
    store = session.store
    resume = None if session.subagent or store.status else source.resume(session)
    if resume is None:
        return None
    name, *below = source.home_variable
    if store.home_folder and (name == "HOME" or not resume.variables):
        resume.variables[name] = os.path.join(store.home_folder, *below)
    folder = session.cwd
    if source.flags_to_move(folder) is not None and (folder := working_folder(env, session)) != session.cwd:
        resume.arguments += source.flags_to_move(folder) or []
    resume.arguments += configured_flags(env, session.source)
    return Launch(env, resume, folder)


def editor_launch(env: Environment, session: Session) -> Launch | None:
    """For a chat that no command resumes: how to open its folder in the editor that lists it."""
    editor = "" if session.store.status else SOURCES[session.source].editor(session)
    if not (editor and session.cwd) or launch_of(env, session):
        return None
    if session.resume_key:  # A remote folder, or a workspace of several.
        return Launch(env, Resume([editor, session.resume_key]), "")
    return Launch(env, Resume([editor, "."]), session.cwd)


def require_launch(env: Environment, session: Session) -> Launch:
    """Like `launch_of`, but raises with the reason and the way on."""
    if launch := launch_of(env, session):
        return launch
    if session.subagent:
        parent = f": `dejavu resume {shell_word(session.parent)}`" if session.parent else ""
        raise DejavuError(f"a subagent's session cannot be resumed; resume the one that started it{parent}")
    name = shell_word(session.name)
    store = session.store
    if store.status == ABSENT:
        raise DejavuError(f"the session's home {store.home!r} is absent; mount or sync it again first")
    if editor := editor_launch(env, session):
        raise DejavuError(
            f"no command resumes this chat; `{editor.line}` opens its folder in the editor that lists it, "
            f"and `dejavu resume {name} --in AGENT` hands it over"
        )
    why = reader_of(store).why_not_resumable(session)
    why = why or f"{SOURCES[session.source].title} cannot resume this session"
    raise DejavuError(f"{why}; `dejavu resume {name} --in AGENT` hands it over")


def configured_flags(env: Environment, source: str) -> list[str]:
    try:
        setting = env.config.get(_FLAGS_SETTING, {})
    except DejavuError as error:
        env.warn(str(error))
        return []
    flags = setting.get(source, []) if isinstance(setting, dict) else None
    if isinstance(flags, list) and all(isinstance(flag, str) and "\0" not in flag for flag in flags):
        return flags
    env.warn(f'{_FLAGS_SETTING} in {env.config_path} is ignored: write it like {{"SOURCE": ["--flag", "value"]}}')
    return []
