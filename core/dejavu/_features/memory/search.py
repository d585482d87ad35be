"""`memory search`: by keyword and, where embedding is on, by meaning, with the two rankings fused."""

from __future__ import annotations

from typing import NamedTuple

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._features.memory.corpus import Corpus
from dejavu._features.memory.keywords import Keywords
from dejavu._features.memory.meaning import Similar, similar_notes
from dejavu._features.memory.notes import WIKI, Note
from dejavu._features.memory.provider import may_embed
from dejavu._features.memory.results import NoteHit
from dejavu._features.memory.rules import OFF, Rules
from dejavu._index.remembered import learn_credentials

DEFAULT_LIMIT = 20
DEFAULT_SNIPPETS = 3
#: Reciprocal rank fusion's usual constant.
_FUSION_OFFSET = 60


class NoteMatches(NamedTuple):
    #: Side by side: each note, and its entry in the JSON.
    notes: list[Note]
    results: list[NoteHit]
    #: How many passages have no vector yet.
    waiting: int


def search_notes(
    corpus: Corpus,
    query: str,
    *,
    limit: int = DEFAULT_LIMIT,
    snippets: int = DEFAULT_SNIPPETS,
    project: str | None = None,
    type: str | None = None,
    semantic: bool = True,
) -> NoteMatches:
    env = corpus.env
    keywords = Keywords(query)
    if not keywords.terms:
        raise DejavuError("nothing to search for: give at least one word")
    rules = Rules(env)
    readable = corpus.read()
    searched = [note for note in readable if rules.action(note) != OFF and note.passes(project, type)]
    counts = keywords.rank(searched)
    depth = 2 * max(limit, 10)
    waiting = 0
    similar: dict[Note, Similar] = {}
    try:
        if semantic and may_embed(env):
            similar, waiting = similar_notes(corpus, readable, searched, query, depth)
    except (DejavuError, OSError) as error:
        env.warn(f"searched by keyword only: {reason(error)}")

    scores: dict[Note, float] = {}
    for ranking in (list(counts)[:depth], list(similar)):
        for rank, note in enumerate(ranking, 1):
            scores[note] = scores.get(note, 0) + 1 / (_FUSION_OFFSET + rank)
    best = sorted(scores, key=lambda note: -scores[note])[:limit]  # Stable, so keyword results win ties.
    best.sort(key=lambda note: note.source != WIKI)
    learn_credentials(env)
    results = [_result(env, note, keywords, counts.get(note, 0), similar.get(note), snippets) for note in best]
    return NoteMatches(best, results, waiting)


def _result(
    env: Environment, note: Note, keywords: Keywords, count: int, similar: Similar | None, snippets: int
) -> NoteHit:
    lines = similar.lines()[:snippets] if similar and not count else keywords.snippets(note, snippets)
    masker = note.mask(env.redactor)
    hit: NoteHit = {
        "project": note.project,
        "name": note.name,
        "path": note.path,
        "count": count,
        "snippets": [masker.text(line) for line in lines],
        "description": note.description,
        "type": note.type,
        "source": note.source,
        "match": "keyword" if similar is None else "both" if count else "semantic",
    }
    if similar:
        hit["similarity"] = round(similar.cosine, 3)
    return hit
