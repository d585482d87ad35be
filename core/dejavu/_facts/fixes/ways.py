"""A way to call a program, apart from the arguments that it had that time."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from dejavu._facts.failures.shell import Part, parts_of

RUN_AS = "run as: "
_VARIABLE = re.compile(r"[A-Za-z_]\w*=")


class Way(NamedTuple):
    #: Commands that prepare the shell, such as `nvm use`.
    setup: tuple[str, ...]
    #: Each as `NAME=value`.
    variables: tuple[str, ...]
    #: What starts the program, with the program last: `mise exec -- go`.
    launcher: tuple[str, ...]
    has_new_launcher: bool
    program: str

    @property
    def name(self) -> str:
        """Equal where only a value or a detail differs."""
        if self.setup:
            return self.setup[-1].partition(">")[0].strip()
        return self.variables[0].partition("=")[0] + "=" if self.variables else " ".join(self.launcher[:2])

    @property
    def step(self) -> str:
        """With an ellipsis for whichever arguments."""
        return RUN_AS + " && ".join([*self.setup, " ".join([*self.variables, *self.launcher, "…"])])

    def applied_to(self, command: str) -> str:
        """That command line, called this way; "" if it does not run the program, or is called so already."""
        parts = [part for part in parts_of(command) if part.program == self.program]
        if self.name in command and not self.has_new_launcher:
            return ""
        if not (self.variables or self.has_new_launcher):
            return " && ".join([*self.setup, command])
        changed = command
        for old, new in dict.fromkeys(map(self._new_start, parts)):
            changed = new.join(re.split(rf"(?<![^\s;&|(]){re.escape(old)}(?![^\s;&|)])", changed))
        return " && ".join([*self.setup, changed]) if changed != command else ""

    def _new_start(self, part: Part) -> tuple[str, str]:
        variables, launcher = _start_of(part)
        names = {variable.partition("=")[0] for variable in self.variables}
        kept = [variable for variable in variables if variable.partition("=")[0] not in names]
        old = part.words[: part.start + 1]
        new = [*kept, *self.variables, *(self.launcher if self.has_new_launcher else launcher)]
        verb = part.words[part.start + 1 : part.start + 2]  # Without it, `go` would be found in a commit's message.
        return " ".join(old + verb), " ".join(new + verb)


@lru_cache(maxsize=4096)
def way_of(step: str, failed: str = "") -> Way | None:
    """How a step calls its program otherwise than the `failed` command did. None if only its arguments differ."""
    parts = parts_of(step.removeprefix(RUN_AS)) if step.startswith(RUN_AS) else []
    # In another folder the arguments are others too.
    if not parts or not all(part.prepares_shell and part.program != "cd" for part in parts[:-1]):
        return None
    variables, launcher = _start_of(parts[-1])
    old_variables, old_launcher = next(map(_start_of, parts_of(failed)), ([], launcher[-1:]))
    way = Way(
        setup=tuple(part.text for part in parts[:-1]),
        variables=tuple(variable for variable in variables if variable not in old_variables),
        launcher=tuple(launcher),
        has_new_launcher=not set(launcher) <= set(old_launcher),
        program=parts[-1].program,
    )
    is_whole = not any("…" in text for text in (*way.setup, *variables, *launcher))
    return way if is_whole and (way.setup or way.variables or way.has_new_launcher) else None


def _start_of(part: Part) -> tuple[list[str], list[str]]:
    """Its variables, and the rest up to its program."""
    words = [word for word in part.words[: part.start + 1] if word != "env"]
    return list(filter(_VARIABLE.match, words)), [word for word in words if not _VARIABLE.match(word)]
