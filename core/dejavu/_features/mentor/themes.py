"""Which sayings are the same instruction, in whatever words."""

from __future__ import annotations

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from dejavu._base.text.matching import word_set

_ALIKE = 0.6
#: A saying is compared with this many of the themes that share each of its words.
_COMPARED = 30
_STEM_CHARS = 6
_FORBIDS = re.compile(
    r"(?:^|[,.:] |^(?:i|we|you|should|must)(?: should| must)? )(?:do not|don'?t|not|never|no|avoid|stop)\b"
)
_EMPTY_WORDS = word_set(
    "a an the this that these those it its them they i me my we us our you your to of in on at for from with by "
    "into as and or but so then is are be do does don t dont not never no always only just please make sure use "
    "using should must can could would will need want remember avoid stop prefer instead rather than any all some "
    "more ever again also now here there when whenever before after every each time going forward future told ve s "
    "ll d re give put keep try if necessary super really very way go"
)
_SYNONYMS = {"linte": "lint", "linter": "lint", "concis": "short", "brief": "short"}


class Gist(NamedTuple):
    forbids: bool
    terms: frozenset[str]

    def likeness(self, other: Gist) -> float:
        shared = len(self.terms & other.terms)
        return 2 * shared / (len(self.terms) + len(other.terms)) if shared and self.forbids == other.forbids else 0


def gist_of(text: str) -> Gist:
    text = text.casefold().replace("’", "'").replace("pull request", "pr")
    # "Use bun instead of pnpm" is not "use pnpm" in other words.
    text = re.sub(r"\b(?:instead of|rather than) \S+", "", text)
    words = (word for word in re.findall(r"[^\W_]+", text) if word not in _EMPTY_WORDS)
    # "Use pnpm, not npm" forbids nothing but the alternative.
    forbids = bool(_FORBIDS.search(text)) and not re.match(r"(?:always |we )?use ", text)
    return Gist(forbids, frozenset(map(_stem, words)))


def _stem(word: str) -> str:
    for ending in ("ing", "ed", "er", "es", "s", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending)
            break
    word = re.sub(r"(.)\1", r"\1", word)  # People double letters, and fail to.
    return _SYNONYMS.get(word[:_STEM_CHARS], word[:_STEM_CHARS])


def settle_themes(connection: sqlite3.Connection) -> None:
    """Gives each saying its theme: a number that alike sayings share, or 0 for a part of a template."""
    query = "SELECT rowid, text, lead, trail, original, theme FROM sayings ORDER BY time, original, text"
    sayings = connection.execute(query).fetchall()
    surroundings = {(side, original) for _, _, *sides, original, _ in sayings for side in sides if side}
    copies = Counter(side for side, _ in surroundings)
    gists = {row: gist_of(text) for row, text, lead, trail, *_ in sayings if max(copies[lead], copies[trail]) < 2}
    themes = _themes(gists.values())
    changes = [(themes[gists[row]] if row in gists else 0, known, row) for row, *_, known in sayings]
    update = "UPDATE sayings SET theme = ? WHERE rowid = ?"
    connection.executemany(update, [(theme, row) for theme, known, row in changes if theme != known])


def _themes(gists: Iterable[Gist]) -> dict[Gist, int]:
    """The most frequent wording leads a theme, so that a chain of small differences cannot join two."""
    themes: dict[Gist, int] = {}
    leaders: dict[str, list[Gist]] = {}
    for gist, _ in sorted(Counter(gists).items(), key=lambda counted: (-counted[1], len(counted[0].terms))):
        near = [leader for term in sorted(gist.terms) for leader in leaders.get(term, ())[:_COMPARED]]
        closest = max(near, key=gist.likeness, default=None)
        if closest and gist.likeness(closest) >= _ALIKE:
            themes[gist] = themes[closest]
            continue
        themes[gist] = len(themes) + 1 if gist.terms else 0
        for term in gist.terms:
            leaders.setdefault(term, []).append(gist)
    return themes
