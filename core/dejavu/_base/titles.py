"""Joining a title from its parts, which come from `_sources/titles.py`."""

from __future__ import annotations

from itertools import islice

from dejavu._base.text.units import shorten_at_word
from dejavu._base.text.vagueness import telling_words, words_of

#: Where a subject was found, from the weakest. An outcome is a commit, a pull request or a plan.
FROM_NARRATION, FROM_REPLY, FROM_PROMPT, FROM_OUTCOME = range(1, 5)
#: A title tells with this many words.
TELLING_WORDS = 2
#: A chore is cut to this before its subject.
_CHORE_CHARS = 60


def project_words(folder: str) -> list[str]:
    """All sessions of a project share its name, so that tells none from another."""
    return words_of(folder.replace("\\", "/").rpartition("/")[2])


def tells(title: str, folder: str, words: int = TELLING_WORDS) -> bool:
    return any(islice(telling_words(title, project_words(folder)), words - 1, None))


def with_subject(chore: str, branch: str, subject: str) -> str:
    if not subject or subject == chore:
        return f"{chore} ({branch})" if branch else chore
    if words_of(subject)[: len(words_of(chore))] == words_of(chore):
        return subject
    chore = shorten_at_word(chore.rstrip(".?!"), _CHORE_CHARS)
    return f"{chore} ({branch}): {subject}" if branch else f"{chore}: {subject}"
