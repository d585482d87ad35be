"""The time that a question names, as in "last week" or "on 3 March". It is a hint for ranking, never a filter."""

from __future__ import annotations

import re

from dejavu._base.times import DAY_SECONDS, day_at, local_day
from dejavu._search.relevance import Rated

_MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
)  # fmt: skip
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "few": 3, "couple of": 2}
#: The nearest and farthest that each can be, in days.
_AGES = {
    "today": (0, 1), "this morning": (0, 1), "yesterday": (1, 2), "last night": (0, 1), "this week": (0, 7),
    "last week": (3, 14), "this month": (0, 31), "last month": (14, 62),
}  # fmt: skip
#: People misremember a day by about this many.
_NEAR_DAYS = 3
#: What the very day adds to a score.
_BONUS = 0.25


class TimeHint:
    def __init__(self, question: str, now: float) -> None:
        self._year = self._month = self._day = 0
        self._first = self._last = ""
        text = question.lower()
        if age := _age(text):
            self._last, self._first = (day_at(now - part * DAY_SECONDS) for part in age)
        elif "-" in text and (day := re.search(r"\b(20\d\d)-(\d\d)-(\d\d)\b", text)):
            self._year, self._month, self._day = map(int, day.groups())
        elif any(month in text for month in _MONTHS):
            self._read_month(re.findall(r"[a-z]+|\d+", re.sub(r"(?<=\d)(st|nd|rd|th)( of)?\b", "", text)))

    def _read_month(self, words: list[str]) -> None:
        for at, word in enumerate(words):
            around = words[max(0, at - 1) : at + 3]
            numbers = [int(part) for part in around if part.isdecimal() and len(part) <= 4]
            if word in _MONTHS and (word != "may" or numbers or around[0] == "in"):
                self._month = _MONTHS.index(word) + 1
                self._year = next((number for number in numbers if number >= 2000), 0)
                self._day = next((number for number in numbers if number <= 31), 0)
                return

    def __bool__(self) -> bool:
        return bool(self._first or self._month)

    def bonus(self, *timestamps: str) -> float:
        return _BONUS * max(map(self.closeness, timestamps))

    def favour(self, rated: Rated) -> None:
        """Raise a session's score if its best passage was said at that time."""
        if self and rated.middles:
            block, at, _ = rated.dialogue.message_at(rated.middles[0] + 1)
            rated.score += self.bonus(block.timestamps[at] or rated.session.last_active)

    def closeness(self, timestamp: str) -> float:
        """From 0 outside the period to 1 on the very day."""
        timestamp = local_day(timestamp)
        if self._first:
            return float(self._first <= timestamp <= self._last)
        if timestamp[5:7] != f"{self._month:02}" or (self._year and timestamp[:4] != str(self._year)):
            return 0
        day = timestamp[8:10]
        return 1 if self._day and day.isdecimal() and abs(int(day) - self._day) <= _NEAR_DAYS else 0.5


def _age(text: str) -> tuple[float, float] | None:
    if " ago" in text and (ago := re.search(rf"\b(\d{{1,2}}|{'|'.join(_COUNTS)}) (day|week|month)s? ago\b", text)):
        count = _COUNTS.get(ago[1]) or int(ago[1])
        unit = _UNIT_DAYS[ago[2]]
        return max(0, count - 1) * unit, (count + 1) * unit
    return next((age for phrase, age in _AGES.items() if phrase in text), None)
