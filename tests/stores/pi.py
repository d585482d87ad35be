"""Writes Pi and omp transcripts: `Pi(home, 1).prompt("hi").shell("ls", "a.py").reply("done")`."""

import json
import re

from stores.log import PROJECT, Log, session_id

_SEPARATORS = r"[/\\:]"


class Pi(Log):
    root = ".pi/agent"

    def __init__(self, home, number=1, cwd=PROJECT, start="2026-03-04T09:00:00", root=None, name=None, **header):
        self.id, self.tip, self.rows = name or session_id(number), None, 0
        folder = home / (root or self.root) / "sessions" / f"-{re.sub(_SEPARATORS, '-', str(cwd))}--"
        super().__init__(folder / f"{start.replace(':', '-')}-000Z_{self.id}.jsonl", start)
        self.begin()
        self.write(
            {"type": "session", "version": 3, "id": self.id, "timestamp": self.tick(), "cwd": str(cwd), **header}
        )

    def begin(self):
        pass

    def row(self, kind, /, **fields):
        """A record of the tree, after `self.tip`. Set that to an earlier value to go back."""
        self.rows += 1
        parent, self.tip = self.tip, f"{self.id[4:8]}{self.rows:04x}"
        return self.write({"type": kind, "id": self.tip, "parentId": parent, "timestamp": self.tick(), **fields})

    def message(self, role, *blocks, **fields):
        return self.row("message", message={"role": role, "content": list(blocks), **fields})

    def prompt(self, text):
        return self.message("user", {"type": "text", "text": text})

    def reply(self, text):
        usage = {"input": 10, "output": 5, "cacheRead": 100, "cacheWrite": 0}
        return self.message("assistant", {"type": "text", "text": text}, model="model-c", usage=usage)

    def think(self, text):
        return self.message("assistant", {"type": "thinking", "thinking": text})

    def tool(self, name, arguments, output="", error=False):
        call_id = self.call_id()
        self.message("assistant", {"type": "toolCall", "id": call_id, "name": name, "arguments": arguments})
        return self.message(
            "toolResult", {"type": "text", "text": output}, toolCallId=call_id, toolName=name, isError=error
        )

    def shell(self, command, output="", code=0):
        return self.tool(
            "bash", {"command": command}, f"{output}\n\nCommand exited with code {code}" if code else output, bool(code)
        )

    def title(self, text):
        return self.row("session_info", name=text)


class Omp(Pi):
    root = ".omp/agent"

    def begin(self):
        self.title("")

    def title(self, text):
        """Line 1 is overwritten in place, and is always 256 bytes long."""
        line = json.dumps({"type": "title", "title": text, "pad": ""}).encode()
        with self.path.open("r+b") as file:
            file.write(line[:-2].ljust(253) + b'"}\n')
        return self
