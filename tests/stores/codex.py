"""Writes Codex rollouts: `Codex(home, 1).prompt("hi").shell("ls", "a.py").reply("done")`."""

import json

from stores.log import PROJECT, Log, session_id


class Codex(Log):
    def __init__(self, home, number=1, cwd=PROJECT, start="2026-03-04T09:00:00", rollout=None, base=None, **header):
        """`rollout` numbers a later file of the same thread. `base` is another builder's `cut()`."""
        self.home, self.id = home, session_id(number)
        self.rollout_id = session_id(rollout) if rollout else self.id
        self.ordinal = base["end_ordinal_exclusive"] if base else 0
        name = f"rollout-{start.replace(':', '-')}-{self.id}{f'_{self.rollout_id}' if rollout else ''}.jsonl"
        super().__init__(home / ".codex/sessions" / start[:10].replace("-", "/") / name, start)
        self.record("session_meta", id=self.id, cwd=str(cwd), git={"branch": "main"}, history_base=base, **header)

    def cut(self):
        size = self.path.stat().st_size
        return {"thread_id": self.rollout_id, "end_ordinal_exclusive": self.ordinal, "end_byte_offset": size}

    def record(self, kind, /, **payload):
        self.ordinal += 1
        return self.write({"timestamp": self.tick(), "ordinal": self.ordinal - 1, "type": kind, "payload": payload})

    def item(self, kind, /, **fields):
        return self.record("response_item", type=kind, **fields)

    def event(self, kind, /, **fields):
        return self.record("event_msg", type=kind, **fields)

    def message(self, role, *texts):
        kind = "output_text" if role == "assistant" else "input_text"
        return self.item("message", role=role, content=[{"type": kind, "text": text} for text in texts])

    def prompt(self, text):
        return self.message("user", text).event("user_message", message=text)

    def reply(self, text):
        return self.event("agent_message", message=text).message("assistant", text)

    def think(self, text):
        return self.item("reasoning", summary=[{"type": "summary_text", "text": text}], encrypted_content="c2VhbGVk")

    def tool(self, name, arguments, output=""):
        call_id = self.call_id()
        self.item("function_call", name=name, arguments=json.dumps(arguments), call_id=call_id)
        return self.item("function_call_output", call_id=call_id, output=output)

    def shell(self, command, output="", code=0):
        return self.tool("exec_command", {"cmd": command}, f"Process exited with code {code}\nOutput:\n{output}")

    def script(self, source):
        """Starts a code-mode call, which `printed` answers."""
        return self.item("custom_tool_call", name="exec", call_id=self.call_id(), input=source)

    def printed(self, *values, status="Script completed"):
        texts = [f"{status}\nWall time 0.1 seconds\nOutput:\n"]
        texts += [value if isinstance(value, str) else json.dumps(value) for value in values]
        parts = [{"type": "input_text", "text": text} for text in texts]
        return self.item("custom_tool_call_output", call_id=f"call_{self.calls}", output=parts)

    def executed(self, command, output="", code=0, **fields):
        item = {"type": "CommandExecution", "id": f"exec-{self.ordinal}", "command": ["/bin/sh", "-lc", command]}
        item |= {"aggregated_output": output, "exit_code": code, "status": "failed" if code else "completed"}
        return self.event("item_completed", item=item | fields)

    def changed(self, changes, status="completed"):
        item = {"type": "FileChange", "id": f"exec-{self.ordinal}", "changes": changes, "status": status}
        return self.event("item_completed", item=item)

    def count(self, last, total):
        """A `token_count` event. Each of the two is (input, output) or (input, output, cached input)."""
        names = ("input_tokens", "output_tokens", "cached_input_tokens")
        given = {"last_token_usage": last, "total_token_usage": total}
        info = {key: dict(zip(names, counts, strict=False)) for key, counts in given.items() if counts}
        return self.event("token_count", info=info)

    def title(self, text):
        with (self.home / ".codex/session_index.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps({"id": self.id, "thread_name": text}) + "\n")
        return self
