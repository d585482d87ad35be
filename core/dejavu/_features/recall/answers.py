"""`recall --local` for the browser, which opens a session at the passage that answers."""

from __future__ import annotations

from dataclasses import dataclass

from dejavu._base.environment import Environment
from dejavu._base.model import Json, Session
from dejavu._features.recall.recall import local_hit, rank_locally
from dejavu._features.recall.terms import terms_of
from dejavu._search.filters import Filters


@dataclass(frozen=True, slots=True)
class Answer:
    session: Session
    #: Its entry in the JSON of `recall`.
    hit: Json
    #: The best passage, the record that holds it, and the question's words as this session spells them.
    passage: str
    position: int
    words: tuple[str, ...]


def answers_to(env: Environment, question: str) -> list[Answer] | None:
    """Every candidate, best first. None if the question has no word to look for yet."""
    if not terms_of(question):
        return None
    terms, ranked, skipped = rank_locally(env, question, Filters(env))
    if skipped and not ranked:
        env.warn(f"{skipped[0]['path']} was not searched: {skipped[0]['error']}")
    return [
        Answer(
            rated.session,
            local_hit(env, rated, terms),
            rated.dialogue.excerpt(rated.offset)["text"],
            rated.dialogue.position(rated.offset),
            rated.dialogue.spellings(),
        )
        for rated in ranked
    ]
