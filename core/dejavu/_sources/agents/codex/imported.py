"""Sessions that `/import` took from another agent. Its calls and their results are folded into messages."""

from __future__ import annotations

import re

from dejavu._sources.sink import Sink

FOLDED = "[external_agent_tool_"
#: Codex ends an import with this, as a reply.
IMPORT_END = "<EXTERNAL SESSION IMPORTED>"
_OPENING = r"(?:\A|(?<=\n\n)|(?<=\]\n))\[external_agent_tool_(call|result)(?:: ([^\]\n]{1,200}))?\](?=\n)"


class Imported:
    """Tells them as calls and results, but not as work: that was the other agent's."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._calls = 0
        #: Results name no call, and come in the calls' order.
        self._unanswered: list[str] = []
        self._was_answered = False

    def unfold(self, role: str, text: str) -> None:
        start = 0
        for opening in re.finditer(_OPENING, text):
            if opening.start() < start:
                continue
            closing = f"\n[/external_agent_tool_{opening[1]}]"
            if (end := text.find(closing, opening.end())) < 0:
                break
            self._sink.say(role, text[start : opening.start()].strip())
            body = text[opening.end() + 1 : end]
            if opening[1] == "call":
                self._call(opening[2] or "", body)
            else:
                self._was_answered = True
                self._sink.result(self._unanswered.pop(0) if self._unanswered else "", body, opening[2] == "error")
            start = end + len(closing)
        self._sink.say(role, text[start:].strip())

    def _call(self, name: str, body: str) -> None:
        if self._was_answered:
            self._unanswered = []
            self._was_answered = False
        self._calls += 1
        call_id = f"import_{self._calls}"
        self._unanswered.append(call_id)
        self._sink.call(call_id, name, body)
        if self._sink.detailed:
            from dejavu._sources.agents.codex.work import tell_nothing_ran

            tell_nothing_ran(self._sink, call_id)
            self._sink.edited(call_id, [])
