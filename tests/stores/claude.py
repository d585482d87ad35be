"""Writes Claude Code transcripts: `Claude(home, 1).prompt("hi").shell("ls", "a.py").reply("done")`."""

import re

from stores.log import PROJECT, Log, session_id


class Claude(Log):
    def __init__(self, home, number=1, cwd=PROJECT, start="2026-03-04T09:00:00", subagent=None, root=".claude"):
        self.id, self.cwd, self.subagent = session_id(number), str(cwd), subagent
        self.tip, self.rows = None, 0
        self.branch = "main"
        name = f"{self.id}/subagents/agent-{subagent}" if subagent else self.id
        super().__init__(home / root / "projects" / re.sub(r"\W", "-", self.cwd) / f"{name}.jsonl", start)

    def row(self, kind, **fields):
        """A row of the tree, after `self.tip`. Set that to an earlier value to rewind."""
        self.rows += 1
        parent, self.tip = self.tip, f"{self.id[:8]}-{self.subagent or 'row'}-{self.rows}"
        common = {"uuid": self.tip, "parentUuid": parent, "timestamp": self.tick(), "sessionId": self.id}
        return self.write(
            {
                "type": kind,
                **common,
                "cwd": self.cwd,
                "gitBranch": self.branch,
                "isSidechain": bool(self.subagent),
                **fields,
            }
        )

    def prompt(self, content, **fields):
        return self.row("user", message={"role": "user", "content": content}, **fields)

    def blocks(self, *blocks, reply_id=None, **fields):
        usage = {"input_tokens": 10, "output_tokens": 5, "cache_read_input_tokens": 100}
        message = {"id": reply_id or f"msg_{self.id[:8]}{self.subagent}{self.rows}", "model": "model-a", "usage": usage}
        return self.row("assistant", message={**message, "role": "assistant", "content": list(blocks)}, **fields)

    def reply(self, text, **fields):
        return self.blocks({"type": "text", "text": text}, **fields)

    def think(self, text):
        return self.blocks({"type": "thinking", "thinking": text, "signature": "c2lnbmVk"})

    def result(self, call_id, output, error=False, **fields):
        return self.prompt(
            [{"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": error}], **fields
        )

    def tool(self, name, arguments, output="", error=False, details=None):
        call_id = self.call_id()
        self.blocks({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
        return self.result(call_id, output, error, toolUseResult=details or {"stdout": output})

    def shell(self, command, output="", code=0):
        return self.tool("Bash", {"command": command}, f"Exit code {code}\n{output}" if code else output, bool(code))

    def on(self, branch):
        """Later rows record this git branch."""
        self.branch = branch
        return self

    def link(self, address):
        return self.write({"type": "pr-link", "sessionId": self.id, "prUrl": address, "timestamp": self.tick()})

    def title(self, text):
        return self.write({"type": "custom-title", "customTitle": text})
