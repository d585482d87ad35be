"""How a command is declared, and its arguments parsed. Help and shell completion derive from the same declaration.

argparse has other rules for `--`, errors and exit codes, and is slow to import.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dejavu._base.errors import DejavuError
from dejavu._cli.console import Console

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


_LARGEST_NUMBER = 2**53


class Flag:
    def __init__(
        self,
        names: str,
        help: str,
        value: str = "",
        *,
        default: object = None,
        minimum: int | None = None,
        repeats: bool = False,
        choices: Sequence[str] = (),
    ) -> None:
        """`names` is like "-n --limit". Without a `value` label it is a switch; with a `minimum`, a whole number."""
        self.names = names.split()
        #: What `Arguments` calls it: its first long name, as in `no_tools`.
        self.key = next(name for name in self.names if name.startswith("--"))[2:].replace("-", "_")
        self.help = help
        self.value = value
        self.default = default
        self.minimum = minimum
        self.repeats = repeats
        #: Offered by shell completion. The core checks the value.
        self.choices = choices


def number(names: str, help: str, default: int | None = None, minimum: int = 1) -> Flag:
    return Flag(names, help, "N", default=default, minimum=minimum)


class Command:
    def __init__(
        self,
        name: str,
        summary: str,
        run: Callable[[Arguments, Console], int | None] | None = None,
        *,
        usage: str = "",
        details: str = "",
        flags: Sequence[Flag] = (),
        keys: str = "",
        jq: str = "",
        exits: str = "0 on success; 1 on an error",
        verbs: Sequence[Command] = (),
        default_verb: str = "",
        dashed_positionals: bool = False,
    ) -> None:
        #: For a verb, with its command: "index update".
        self.name = name
        self.summary = summary
        #: Returns the exit code, or None for 0. A command with verbs has none.
        self.run = run
        #: Its positionals as help shows them; "" if it takes none.
        self.usage = usage
        self.details = details
        self.flags = [*flags, *GLOBAL_FLAGS]
        #: The top-level JSON keys, optional ones ending in `?`, and a jq filter that works on them.
        self.keys = keys.split()
        self.jq = jq
        self.exits = exits
        self.verbs = {verb.name.rpartition(" ")[2]: verb for verb in verbs}
        self.default_verb = default_verb
        #: A positional may start with a single dash.
        self.dashed_positionals = dashed_positionals


GLOBAL_FLAGS = (
    Flag("--json", "Print one JSON document"),
    Flag("-q --quiet", "Print no status line, progress or warning"),
    Flag("--color", "Colour the output even when it is piped"),
    Flag("--no-color", "Never colour the output"),
    Flag("--no-redact", "Show credentials as they are, not masked"),
    Flag("--db", "Use this index file", "PATH"),
    number("--max-parallel", "Most processes or threads to use", 4),
    Flag("-h --help", "Show this help"),
)


class Arguments:
    """`args["limit"]` is a flag's value or default: a bool for a switch, a list for a flag that repeats."""

    def __init__(self, command: Command, words: list[str]) -> None:
        self.command = command
        self.positionals: list[str] = []
        self._values: dict[str, Any] = {}
        self._flags = {name: flag for flag in command.flags for name in flag.names}
        self._parse(words[::-1])
        #: The keys of the flags that were typed.
        self.given = set(self._values)
        for flag in command.flags:
            self._values.setdefault(flag.key, [] if flag.repeats else flag.default if flag.value else False)
        if self.positionals and not command.usage:
            raise self.error(f"unexpected argument {self.positionals[0]!r}")

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def get(self, key: str) -> Any:
        """None for a flag that this command does not have."""
        return self._values.get(key)

    def only_positional(self, what: str) -> str:
        if len(self.positionals) > 1:
            raise self.error(f"unexpected argument {self.positionals[1]!r}")
        if not self.positionals:
            raise self.error(f"missing {what}")
        return self.positionals[0]

    def refuse_together(self, key: str, *others: str) -> None:
        clash = next((other for other in others if other in self.given), None)
        if key in self.given and clash:
            raise self.error(f"--{key} cannot be combined with --{clash}".replace("_", "-"))

    def error(self, message: str) -> DejavuError:
        return DejavuError(f"{message} (see `dejavu {self.command.name} --help`)")

    def _parse(self, stack: list[str]) -> None:
        while stack:
            word = stack.pop()
            name, has_value, value = word.partition("=")
            if word[2:].isdecimal() and word[:2] == "-n" and not self.command.dashed_positionals:  # `-n3`
                name = word[:2]
                has_value = "="
                value = word[2:]
            flag = self._flags.get(name)
            if word == "--":
                self.positionals += reversed(stack)
                return
            if flag is None:
                if is_flag(word) and (word.startswith("--") or not self.command.dashed_positionals):
                    raise self.error(f"unknown flag {name}; to pass it as text, put it after --")
                self.positionals.append(word)
            elif not flag.value:
                if has_value:
                    raise self.error(f"{name} takes no value")
                self._values[flag.key] = True
            elif has_value or (stack and not stack[-1].startswith("-")):
                self._set(flag, name, value if has_value else stack.pop())
            else:
                raise self.error(f"{name} needs a value; write {name}=VALUE for one that starts with a dash")

    def _set(self, flag: Flag, name: str, text: str) -> None:
        value: object = text
        if flag.minimum is not None:
            if not text.isdecimal() or float(text) < flag.minimum:
                raise self.error(f"{name} needs a whole number of at least {flag.minimum}, not {text!r}")
            value = int(min(float(text), _LARGEST_NUMBER))  # SQLite and slices take no more than 64 bits.
        if flag.repeats:
            self._values.setdefault(flag.key, []).append(value)
        elif flag.key in self._values:
            raise self.error(f"{name} was given twice")
        else:
            self._values[flag.key] = value


def is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"
