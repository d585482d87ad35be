from __future__ import annotations

from dejavu._cli.command import Arguments, Command
from dejavu._cli.completion import SHELLS
from dejavu._cli.console import Console


def run(args: Arguments, console: Console) -> None:
    shell = args.only_positional(f"the shell: {', '.join(SHELLS)}")
    if shell not in SHELLS:
        raise args.error(f"there is no completion for {shell!r}: choose from {', '.join(SHELLS)}")
    script = SHELLS[shell]()
    console.result({"shell": shell, "script": script}, lambda: script)


COMMAND = Command(
    "completion",
    "Print a shell's completion script",
    run,
    usage="|".join(SHELLS),
    details="""Save it where your shell looks: ~/.local/share/bash-completion/completions/dejavu, a file called _dejavu
    on zsh's $fpath, or ~/.config/fish/completions/dejavu.fish. Save it again after an update.""",
    keys="shell script",
    jq=".script",
)
