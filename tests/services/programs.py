"""Stand-ins for the programs that run models. Each records how it was started, and then runs a given script."""

import json
import sys

import pytest

needs_scripts = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are started by their #! line")

_PRELUDE = """#!{python} -SI
import json, os, sys
words, prompt = sys.argv[1:], sys.stdin.read()
call = dict(words=words, prompt=prompt, cwd=os.getcwd(), files=os.listdir(), mode=os.stat(".").st_mode & 0o777)
with open({log!r}, "a") as log:
    print(json.dumps(dict(call, variables=dict(os.environ))), file=log)
def after(flag): return words[words.index(flag) + 1]
def emit(**event): print(json.dumps(event), flush=True)
def answer(text):
    with open(after("--output-last-message"), "w") as file: file.write(text)
    emit(type="turn.completed", usage=dict(input_tokens=9120, cached_input_tokens=40, output_tokens=210))
"""


class Program:
    """On a PATH of its own, so that no real program of that name is in reach."""

    def __init__(self, home, name, script):
        folder = home.parent / "bin"
        folder.mkdir(exist_ok=True)
        self._log = folder / f"{name}.log"
        self._log.write_text("")
        (folder / name).write_text(_PRELUDE.format(python=sys.executable, log=str(self._log)) + script + "\n")
        (folder / name).chmod(0o755)
        self.variables = {"PATH": str(folder)}

    @property
    def calls(self):
        return [json.loads(line) for line in self._log.read_text().split("\n")[:-1]]


def codex_answering(home, text):
    return Program(home, "codex", f"answer({text!r})")
