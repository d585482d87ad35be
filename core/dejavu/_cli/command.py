"""How a command is declared. Parsing, help and shell completion all derive from this."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from dejavu._cli.arguments import Arguments
    from dejavu._cli.console import Console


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
    Flag("--db", "Use this index file", "PATH"),
    number("--max-parallel", "Most processes or threads to use", 4),
    Flag("-h --help", "Show this help"),
)
