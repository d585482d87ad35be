"""Each script is run in its own shell, if that is installed."""

import shlex
import shutil
import subprocess
import sys

import pytest

CASES = {
    "dejavu res": {"resume"},
    "dejavu --json sk": {"skill"},
    "dejavu skill ": {"install", "print", "uninstall"},
    "dejavu daemon install --a": {"--archive"},
    "dejavu last --sa": {"--said"},
    "dejavu some phrase --sn": {"--snippets"},
    "dejavu find index --us": {"--user"},
    "dejavu resume x --in co": {"codex", "copilot"},
    "dejavu search --in co": {"commands"},
    "dejavu find -s pi,cod": {"pi,codex"},
    "dejavu export x -o my": {"my file.md"},
    "dejavu completion f": {"fish"},
    "dejavu help doc": {"doctor"},
}
#: Outside its line editor zsh has no completion system, so these print what it would be given.
ZSH_STAND_INS = """compdef() { }
compset() { [[ $PREFIX == *,* && $2 == '*,' ]] && IPREFIX=${PREFIX%,*}, PREFIX=${PREFIX##*,} }
_files() { print -l -- $PREFIX* }
compadd() { shift; print -l -- $IPREFIX${^${(M)@:#$PREFIX*}} }; _describe() { compadd -- ${${(P)@[-1]}%%:*} }
"""


def request(shell, line):
    words = shlex.join(line.split(" "))
    if shell == "bash":
        return f"COMP_WORDS=({words}); COMP_CWORD={line.count(' ')}; _dejavu; printf '%s\\n' \"${{COMPREPLY[@]}}\""
    if shell == "zsh":
        return f"words=({words}); CURRENT=$#words; PREFIX=$words[-1] IPREFIX=; _dejavu"
    return f"complete -C '{line}' | string replace -r '\\t.*' '' | string match -- '{line.rpartition(' ')[2]}*'"


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_commands_verbs_flags_and_values_complete(home, cli, shell):
    if not shutil.which(shell) or sys.platform == "win32":
        pytest.skip(f"{shell} is not installed")
    (home / "my file.md").touch()
    requests = "\n".join(f"{request(shell, line)}; echo ---" for line in CASES)
    (home / "script").write_text(ZSH_STAND_INS * (shell == "zsh") + cli("completion", shell).out + requests, "utf-8")
    done = subprocess.run([shell, "script"], capture_output=True, encoding="utf-8")
    assert done.stderr == ""
    assert dict(zip(CASES, (set(it.splitlines()) for it in done.stdout.split("---\n")), strict=False)) == CASES


def test_an_unknown_shell(cli):
    assert "choose from bash, zsh, fish" in cli("completion", "csh").err
