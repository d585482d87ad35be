"""How close each session comes in meaning to a question, by the vectors that `index embed` made."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._index import session_vectors
from dejavu._search.relevance import Rated
from dejavu._services.local_model import LocalEmbedder

#: What meaning counts for beside the words, where the best session of each kind counts 1.
_WEIGHT = 0.35


class Closeness(NamedTuple):
    #: From 0 for a session of middling closeness to 1 for the closest.
    share: float
    #: Of its closest message, in the session's `EventLog`.
    place: int


class Meaning:
    """Making one loads the model and every vector, which takes most of a second."""

    def __init__(self, env: Environment, model_folder: str) -> None:
        import numpy

        self._embed = LocalEmbedder(env, model_folder).embed_query
        dimensions = len(numpy.frombuffer(self._embed(""), "<f4"))
        with session_vectors.STORE.read(env) as connection:
            stored = session_vectors.load(connection)
        self._sessions = [each for each in stored if 0 < len(each.vectors) == dimensions * len(each.places)]
        self._vectors = [numpy.frombuffer(each.vectors, numpy.int8).reshape(-1, dimensions) for each in self._sessions]
        self._lengths = [numpy.linalg.norm(vectors, axis=1).clip(1) for vectors in self._vectors]

    def closeness(self, question: str) -> dict[str, Closeness]:
        """By locator, closest first. Half of the sessions are left out."""
        import numpy

        query = numpy.frombuffer(self._embed(question), "<f4")
        best = []
        for session, vectors, lengths in zip(self._sessions, self._vectors, self._lengths, strict=True):
            cosines = vectors @ query / lengths
            best.append((float(cosines.max()), session.locator, session.places[int(cosines.argmax())]))
        best.sort(reverse=True)
        middling = best[len(best) // 2][0] if best else 0
        return {
            locator: Closeness((cosine - middling) / (best[0][0] - middling), place)
            for cosine, locator, place in best
            if cosine > middling
        }


@contextmanager
def meaning_may_fail(env: Environment) -> Iterator[None]:
    """A model that fails costs a warning, since the words still rank the sessions."""
    try:
        yield
    except DejavuError as error:
        env.warn(f"not ranked by meaning: {error}")


def meaning_of(env: Environment) -> Meaning | None:
    """None unless the user has asked for it with `index embed`."""
    folder = session_vectors.chosen_model(env)
    return Meaning(env, folder) if folder else None


def blend(ranked: Iterable[Rated], closeness: dict[str, Closeness]) -> None:
    """Add meaning to the scores. A session without any of the words gets its closest message as its passage."""
    ranked = list(ranked)
    best = max((rated.score for rated in ranked), default=0) or 1
    for rated in ranked:
        if close := closeness.get(rated.session.locator):
            rated.score += _WEIGHT * best * close.share
            if not rated.middles and rated.dialogue.messages:
                rated.middles = [rated.dialogue.offset_of(close.place)]
