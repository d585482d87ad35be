"""The base of the builders that write a JSONL transcript one record at a time."""

import json
import uuid
from datetime import datetime, timedelta

PROJECT = "/work/shop"


def session_id(number):
    """A UUID whose first eight characters differ for each number."""
    return str(uuid.UUID(int=(0xA0000000 + number) << 96 | number, version=4))


class Log:
    """Each call appends to the file and returns the builder, so calls chain."""

    def __init__(self, path, start):
        self.path = path
        self.clock = datetime.fromisoformat(start)
        self.calls = 0
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"")

    def __fspath__(self):
        return str(self.path)

    __str__ = __fspath__

    def at(self, time):
        self.clock = datetime.fromisoformat(time)
        return self

    def tick(self):
        self.clock += timedelta(seconds=1)
        return f"{self.clock:%Y-%m-%dT%H:%M:%S}.000Z"

    def call_id(self):
        self.calls += 1
        return f"call_{self.calls}"

    def raw(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def write(self, record):
        return self.raw(json.dumps(record, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n")

    def talk(self, *texts):
        """Prompts and replies in turn."""
        for at, text in enumerate(texts):
            (self.reply if at % 2 else self.prompt)(text)
        return self
