"""Programs that stand in for agents and schedulers, and record how they were run."""

import json
import sys

import pytest

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are scripts with a #! line")

_RECORDER = """#!{python} -IS
import json, os, sys
here, args = os.path.dirname(sys.argv[0]), sys.argv[1:]
with open(os.path.join(here, "calls"), "a") as log:
    print(json.dumps({{"words": [{name!r}, *args], "cwd": os.getcwd(), "variables": dict(os.environ)}}), file=log)
{body}
"""
CRONTAB = """
table = os.path.join(here, "table")
if args == ["-"]:
    open(table, "wb").write(sys.stdin.buffer.read())
elif os.path.exists(table):
    sys.stdout.buffer.write(open(table, "rb").read())
else:
    sys.exit("no crontab for you")
"""


class StandIns:
    """A folder to use as the whole PATH, so that no real program of the same name is in reach."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def __str__(self):
        return str(self.folder)

    def add(self, name, body=""):
        path = self.folder / name
        path.write_text(_RECORDER.format(python=sys.executable, name=name, body=body))
        path.chmod(0o755)
        return self

    @property
    def calls(self):
        log = self.folder / "calls"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    @property
    def commands(self):
        return [call["words"] for call in self.calls]
