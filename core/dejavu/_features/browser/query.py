"""The query language. Any text is a query: what is not a filter or an exclusion is looked for as it is."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from dejavu._base.environment import Environment
from dejavu._base.git_names import RequestName, request_at
from dejavu._base.text.matching import fold
from dejavu._features.browser.states import LIVE_STATES
from dejavu._index.blocks import COMMANDS, DIALOGUE, OUTPUT, OUTPUT_CHANNELS, THINKING
from dejavu._search.terms import distinct_terms

#: Each filter, with an example and what it does, for the help and for completion.
FILTERS = {
    "source": ("codex", "One agent's sessions"),
    "project": ("api", "A project by its name, or by part of its path"),
    "home": ("laptop", "An extra home by its label; home:local is your own"),
    "branch": ("main", "Worked on a git branch"),
    "pr": ("12", "Belongs to a pull request. Its pasted address does too"),
    "since": ("2w", "Active since today, 12h, 3d, 6m or 2026-03-04"),
    "until": ("2026-03-04", "Started by the end of such a time"),
    "on": ("2026-03", "Last active on that day, or in that month or year"),
    "model": ("opus", "A model of that name replied"),
    "file": ("job.yaml", "Its tools read or changed the file"),
    "changed": ("job.yaml", "It changed the file"),
    "read": ("job.yaml", "It read the file, and did not change it"),
    "tag": ("release", "You gave it this tag"),
    "is": ("pinned", "Also running, waiting, unfinished, automated, subagent, archived, prompts-only"),
    "in": ("commands", "Look in your prompts alone, or in commands, output, thinking or all"),
}
PROMPTS = "prompts"
PLACES = (DIALOGUE, PROMPTS, COMMANDS, OUTPUT, THINKING)
#: Where a query looks only at what was said.
SPEECH_PLACES = ((DIALOGUE,), (PROMPTS,))
FILE_FILTERS = ("file", "changed", "read")
#: Up to so many words are taken for words that were said, and more for a question.
_MOST_KEYWORDS = 3
#: More than anyone types. A pasted page would otherwise cost a scan for each of its words.
MAX_TERMS = 24
#: Words this short are in nearly every session, so they rank nothing.
_SHORT_BYTES = 2

_TOKEN = re.compile(
    rf"""(?P<minus>-(?![-\s]|$))? (?:(?P<key>(?ai:{"|".join(FILTERS)})):)?
    (?: "(?P<quoted>(?:[^"]|"(?=\S))*)"? | (?P<bare>\S*) )""",
    re.VERBOSE,
)


class Token(NamedTuple):
    start: int
    end: int
    negated: bool
    #: A filter's name, or "" for a word or a phrase.
    key: str
    value: str
    is_quoted: bool = False


class Filter(NamedTuple):
    key: str
    value: str
    negated: bool = False


class Query:
    def __init__(self, text: str, is_known: Callable[[RequestName], object] | None = None) -> None:
        """The address of a pull request that `is_known` is a filter. Any other may yet occur in a prompt."""
        self.text = text
        self.tokens = tokens_of(text)
        for at, token in enumerate(self.tokens if is_known and "/" in text else ()):
            if is_known and (request := pasted_request(token)) and is_known(request):
                self.tokens[at] = token._replace(key="pr")
        #: What was left out of the search, and why.
        self.problems: list[str] = []
        self.terms, self.excluded = self._words(negated=False), self._words(negated=True)
        self.needles = [fold(term) for term in self.terms]
        #: A filter without a value is still being typed.
        self.filters = tuple(
            Filter(token.key, token.value, token.negated) for token in self.tokens if token.key and token.value.strip()
        )
        self.places = self._places()

    @property
    def is_rankable(self) -> bool:
        return any(len(needle) > _SHORT_BYTES for needle in self.needles)

    @property
    def phrases(self) -> list[str]:
        """The terms in quotes, which must occur even in a question."""
        return distinct_terms(
            token.value for token in self.tokens if token.is_quoted and not (token.key or token.negated)
        )

    @property
    def loose_words(self) -> list[str]:
        """The other terms, where a session may lack some of them."""
        phrases = self.phrases
        return [term for term in self.terms if term not in phrases] if self.is_in_speech else []

    @property
    def is_in_speech(self) -> bool:
        return self.places in SPEECH_PLACES

    @property
    def is_question(self) -> bool:
        return len(self.loose_words) > _MOST_KEYWORDS

    @property
    def needs_output(self) -> bool:
        return any(place in OUTPUT_CHANNELS for place in self.places)

    def file_named(self, env: Environment) -> str:
        """The file on this machine that a filter or a word names, with any `:LINE`; "" if none does."""
        for value in [*(path for key in FILE_FILTERS for path in self.values(key)), *self.terms]:
            if "\0" not in value and os.path.isfile(env.expand(re.sub(r"(?::\d+){1,2}(?:-\d+)?$", "", value))):
                return value
        return ""

    def values(self, key: str) -> list[str]:
        return [chosen.value for chosen in self.filters if chosen.key == key and not chosen.negated]

    def _words(self, negated: bool) -> list[str]:
        words = distinct_terms(token.value for token in self.tokens if not token.key and token.negated == negated)
        if len(words) > MAX_TERMS:
            self.problems.append(f"only the first {MAX_TERMS} words are used")
        return words[:MAX_TERMS]

    def _places(self) -> tuple[str, ...]:
        wanted: set[str] = set()
        unwanted: set[str] = set()
        for chosen in self.filters:
            for name in filter(None, chosen.value.lower().split(",")) if chosen.key == "in" else ():
                if name in (*PLACES, "all"):
                    (unwanted if chosen.negated else wanted).update(PLACES if name == "all" else [name])
                else:
                    self.problems.append(f"in:{name} is ignored: choose from {', '.join(PLACES)}, all")
        wanted -= unwanted
        if DIALOGUE in wanted:
            wanted.discard(PROMPTS)
        return tuple(place for place in PLACES if place in wanted) or (DIALOGUE,)


def tokens_of(text: str) -> list[Token]:
    return [
        Token(
            *chosen.span(),
            bool(chosen["minus"]),
            (chosen["key"] or "").lower(),
            chosen["quoted"] or chosen["bare"] or "",
            bool(chosen["quoted"]),
        )
        for chosen in _TOKEN.finditer(text)
        if chosen[0]
    ]


def pasted_request(token: Token) -> RequestName | None:
    return None if token.key or token.is_quoted else request_at(token.value)


def written(key: str, value: str) -> str:
    """A filter as it is typed."""
    return f'{key}:"{value}"' if value.startswith('"') or len(value.split()) != 1 else f"{key}:{value}"


def without(text: str, tokens: Iterable[Token]) -> str:
    for token in sorted(tokens, reverse=True):
        text = text[: token.start] + text[token.end :].lstrip()
    return text.strip()


def toggled(text: str, key: str, value: str) -> str:
    """The query with this as its only value of the filter, or without the filter if it had the value already."""
    keys = ("since", "on") if key in ("since", "on") else (key,)
    tokens = [token for token in tokens_of(text) if not token.negated]
    rivals = [token for token in tokens if token.key in keys or (key == "pr" and pasted_request(token))]
    if key == "is":  # The likes of `is:pinned` are not in the facet, and stay.
        rivals = [token for token in rivals if token.value.lower() in (*LIVE_STATES, value)]
    rest = without(text, rivals)
    if not any((token.key, fold(token.value)) == (key, fold(value)) for token in rivals):
        last = tokens_of(rest + " x")[-1]
        closing = '"' if last.start < len(rest) else ""  # An open quote would take the filter in.
        rest = f"{rest}{closing} {written(key, value)}".lstrip()
    return rest and rest + " "
