"""Scrubbing Pi. It does not hold a transcript open, and keeps no history of prompts."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from dejavu._base.disk import names_in
from dejavu._base.model import Json
from dejavu._sources.scrubbing import LINES, SEALED, Dropper, Holder, Scrubber, Slot, slots_in

_LONG_OUTPUT = "pi-bash-"


class PiDropper(Dropper):
    def whole(self, record: Json) -> Iterator[Slot]:
        yield from slots_in(record.get("message"), "content", "details")
        yield from slots_in(record, "summary", "shortSummary", "content", "details", "preserveData")


class PiScrubber(Scrubber):
    refusal = ""
    dropper: type[Dropper] = PiDropper

    def roots(self) -> Iterable[str]:
        folder = self.env.get("TMPDIR") or self.env.get("TEMP") or "/tmp"
        names = names_in(folder, ".log") if os.path.isdir(self.store.path) else []
        logs = (os.path.join(folder, name) for name in names if name.startswith(_LONG_OUTPUT))
        return [self.store.path, *(log for log in logs if os.access(log, os.W_OK))]  # Not other users'.

    def holder(self, path: str) -> Holder:
        if path.endswith((".jsonl", ".jsonl.gz")):
            return Holder(path, LINES, self.identified(path).id or path)
        if os.path.basename(path).startswith(_LONG_OUTPUT):
            return Holder(path, SEALED, reason="it is a command's long output, in a folder that all share: delete it")
        return Holder(path, SEALED)

    def mend(self, node: Json, placeholder: str) -> None:
        # Thinking without a signature is sent as plain text. A signature can also hold the text.
        node.pop("thinkingSignature", None)
