"""The file in which an agent finds our hooks, and our part of it. A text of None stands for no file."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from dejavu._base import user_files
from dejavu._base.disk import read_file
from dejavu._base.environment import Environment
from dejavu._base.files import write_private
from dejavu._base.text.comments import without_comments
from dejavu._base.text.digest import digest
from dejavu._base.text.quoting import shell_line
from dejavu._features.hooks import settings
from dejavu._features.hooks.run import TIMEOUT_SECONDS, own_command
from dejavu._sources.hooks import Entry, Hooks

_FILE = "file"
_NOTES_VERSION = 1


def target_of(env: Environment, source: str, hooks: Hooks) -> Target:
    return _Extension(source, hooks) if hooks.extension else _Settings(env, source, hooks)


class Target:
    """Its methods raise `ValueError` for a file that must be left alone."""

    def __init__(self, source: str, hooks: Hooks) -> None:
        self._hooks = hooks
        self._words = own_command("run", "--agent", source)

    def installed(self, text: str | None) -> str | None:
        raise NotImplementedError

    def uninstalled(self, text: str | None) -> str | None:
        raise NotImplementedError

    def our_lines(self, text: str | None) -> list[str]:
        """All that may be shown of it: the rest can hold keys."""
        raise NotImplementedError

    def read(self) -> str | None:
        try:
            return read_file(self._hooks.path).decode() if os.path.exists(self._hooks.path) else None
        except UnicodeDecodeError:
            raise ValueError("it is not saved as UTF-8") from None

    def obstacle(self, text: str) -> tuple[str, str] | None:
        """Why the agent will not run what is installed there, and the remedy."""
        return None

    def state(self, text: str | None) -> str:
        if not self.our_lines(text):
            return "absent"
        return "installed" if self.installed(text) == text else "outdated"

    def write(self, old: str | None, new: str | None) -> None:
        if new is None:
            user_files.remove(self._hooks.path)
        else:
            user_files.rewrite(self._hooks.path, new.encode())


class _Extension(Target):
    def installed(self, text: str | None) -> str | None:
        if text is not None and not self.our_lines(text):
            raise ValueError("dejavu did not write it; rename it, and install again")
        return self._hooks.extension.replace("COMMAND", json.dumps(self._words))

    def uninstalled(self, text: str | None) -> str | None:
        return None if self.our_lines(text) else text

    def our_lines(self, text: str | None) -> list[str]:
        text = (text or "").replace("\r\n", "\n")
        words = r'\["(?:[^"\\]|\\.)*", ' + re.escape(json.dumps(self._words[1:]).removeprefix("["))
        template = re.sub(words, "COMMAND", text, count=1)
        if template == self._hooks.extension or digest(template) in self._hooks.earlier_extensions:
            return text.splitlines()
        if text.startswith(self._hooks.extension.partition("\n")[0]):
            raise ValueError("it was edited since dejavu wrote it; delete it yourself if you do not need the changes")
        return []


class _Settings(Target):
    def __init__(self, env: Environment, source: str, hooks: Hooks) -> None:
        super().__init__(source, hooks)
        self._groups = hooks.groups(self._words, TIMEOUT_SECONDS)
        self._command = settings.command_of(hooks.handler(self._words, TIMEOUT_SECONDS))
        self._ours = settings.Ours(self._groups, shell_line(self._words[1:]))
        # What was there before an install, so that an uninstall leaves even an empty list in place.
        self._notes = Path(env.state_folder, "hooks", f"{source}.json")

    def read(self) -> str | None:
        text = super().read()
        if text and not self._hooks.allows_comments and without_comments(text) != text:
            raise ValueError("it has comments, which this agent's JSON does not allow")
        return text

    def obstacle(self, text: str) -> tuple[str, str] | None:
        return self._hooks.obstacle(settings.parsed(text), self._handlers(text))

    def installed(self, text: str | None) -> str | None:
        text = text if text and text.strip() else settings.EMPTY
        if set(self._entries(text)) == {(event, self._command) for event in self._groups}:
            return text
        return settings.with_groups(settings.without_ours(text, self._ours, self._was_there()), self._groups)

    def uninstalled(self, text: str | None) -> str | None:
        if not (text and self._entries(text)):
            return text
        kept = self._was_there()
        text = settings.without_ours(text, self._ours, kept)
        is_users = _FILE in kept or user_files.is_linked(self._hooks.path)
        return None if text == settings.EMPTY and not is_users else text

    def our_lines(self, text: str | None) -> list[str]:
        return [f"{event}: {command}" for event, command in sorted(self._entries(text))]

    def write(self, old: str | None, new: str | None) -> None:
        was_there = [] if old is None else [_FILE, *settings.containers_in(old.strip() or settings.EMPTY)]
        if entries := self._entries(old):  # An upgrade may add to an event that the user has listed since.
            maybe_ours = {_FILE, settings.HOOKS, *(event for event, _ in entries)} - set(self._was_there())
            was_there = [name for name in was_there if name not in maybe_ours]
        write_private(str(self._notes), json.dumps({"version": _NOTES_VERSION, "wasThere": was_there}).encode())
        super().write(old, new)

    def _handlers(self, text: str | None) -> list[Entry]:
        return settings.our_handlers(text, self._ours) if text and text.strip() else []

    def _entries(self, text: str | None) -> list[tuple[str, str]]:
        return [(event, settings.command_of(group[settings.HOOKS][at])) for event, _, at, group in self._handlers(text)]

    def _was_there(self) -> list[str]:
        return list(json.loads(self._notes.read_bytes())["wasThere"]) if self._notes.exists() else []
