"""Which paragraph of the agent's replies speaks of some code."""

from __future__ import annotations

import re
from bisect import bisect_left

#: As much of a paragraph as is quoted.
SAID_CHARS = 400
_NAME = re.compile(r"\w{4,60}")
_BREAK = re.compile(r"\n(?:\n|(?=[-*] |\d\. ))")
#: Of the paragraphs with a name, so many on each side of the call count. A name that more have tells little.
_NEAREST = 20


class Replies:
    """Those of one turn, read once for all of its calls."""

    def __init__(self, texts: list[str]) -> None:
        #: Each with the number of its reply.
        self._paragraphs = [(at, part) for at, text in enumerate(texts) for part in _BREAK.split(text) if part.strip()]
        self._names = [set(_NAME.findall(part, 0, SAID_CHARS)) for _, part in self._paragraphs]
        self._holders: dict[str, list[int]] = {}
        for number, names in enumerate(self._names):
            for name in names:
                self._holders.setdefault(name, []).append(number)

    def about(self, code: str, at: int) -> str:
        """The paragraph that shares most names with the code, for a call that `at` replies came before."""
        names = self._holders.keys() & _NAME.findall(code)
        before, after = (bisect_left(self._paragraphs, (reply,)) for reply in (at - 1, at))
        rivals = {number for number in (before, after - 1, after) if 0 <= number < len(self._paragraphs)}
        for holders in map(self._holders.__getitem__, names):
            middle = bisect_left(holders, after)
            rivals.update(holders[max(0, middle - _NEAREST) : middle + _NEAREST])

        def score(number: int) -> float:
            reply = self._paragraphs[number][0]
            # An ordinary word says less than `max_retries` or `parseURL`. The words just before the call get a start.
            shared = sum(0.25 if name.isalpha() and name[1:].islower() else 1.0 for name in names & self._names[number])
            return shared + (1.5 if reply == at - 1 else 0.5 / (1 + abs(reply - at)))

        return self._paragraphs[max(sorted(rivals), key=score)][1] if rivals else ""
