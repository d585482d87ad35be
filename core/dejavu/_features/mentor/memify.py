"""Inferring the links that no session recorded."""

from __future__ import annotations

import heapq
import sqlite3
from collections.abc import Iterator
from itertools import chain

from dejavu._base.environment import Environment
from dejavu._base.model import Json
from dejavu._facts.failures.classes import OTHER
from dejavu._facts.failures.signature import telling_words
from dejavu._features.mentor.access import amend
from dejavu._features.mentor.graph import RELATED_TO, SAME_FAMILY_AS, edge
from dejavu._features.mentor.results import Memified, NewEdge
from dejavu._features.mentor.skills import move_skill
from dejavu._features.mentor.store import CONCEPT, MISTAKE, rows

#: A Mistake is linked until it has this many kin. So a small family gets every pair, and a large one grows linearly.
KIN = 3
#: It is compared with this many of the latest, and with as many that have its signature.
_COMPARED = 50
_INSIGHT_GAIN = 0.05
_UNRELATED = """SELECT DISTINCT a.concept, b.concept FROM touched a JOIN touched b USING (session)
    WHERE a.concept < b.concept EXCEPT SELECT source, target FROM related ORDER BY 1, 2"""


def memify(env: Environment) -> Memified:
    with amend(env) as connection:
        links = list(_new_links(connection))
        pairs = connection.execute(_UNRELATED).fetchall()
        connection.executemany("INSERT INTO family VALUES (NULL, ?, ?)", [(a["key"], b["key"]) for a, b in links])
        connection.executemany("INSERT INTO related VALUES (?, ?)", pairs)
        changes = [move_skill(connection, concept, _INSIGHT_GAIN) for concept in _new_insights(connection, links)]
    family: list[NewEdge] = [
        {
            **edge(SAME_FAMILY_AS, MISTAKE, one["key"], MISTAKE, other["key"]),
            "concepts": [one["concept"], other["concept"]],
            "failure_class": one["failure_class"],
        }
        for one, other in links
    ]
    related: list[NewEdge] = [
        {**edge(RELATED_TO, CONCEPT, one, CONCEPT, other), "concepts": [one, other]}  # type: ignore[typeddict-item]
        for one, other in pairs
    ]
    return {"edges": family + related, "skills": [change for change in changes if change]}


def _new_links(connection: sqlite3.Connection) -> Iterator[tuple[Json, Json]]:
    """Each Mistake with the most similar ones of its class on other Concepts. Without a class, only with its twins."""
    kin: dict[str, set[str]] = {}
    for source, target in connection.execute("SELECT source, target FROM family"):
        kin.setdefault(source, set()).add(target)
        kin.setdefault(target, set()).add(source)
    families: dict[tuple[str, str], list[Json]] = {}
    for mistake in rows(connection, "SELECT * FROM mistakes WHERE failure_class != '' ORDER BY last_seen, key"):
        failure_class = mistake["failure_class"]
        mistake["words"] = set(telling_words(mistake["signature"]))
        families.setdefault((failure_class, mistake["signature"] if failure_class == OTHER else ""), []).append(mistake)

    for members in families.values():
        twins: dict[str, list[Json]] = {}
        for mistake in members:
            twins.setdefault(mistake["signature"], []).append(mistake)
        concepts = {mistake["concept"] for mistake in members}
        latest = {
            concept: [member for member in members if member["concept"] != concept][-_COMPARED:] for concept in concepts
        }
        for mistake in members:
            own = kin.setdefault(mistake["key"], set())
            if len(own) >= KIN:
                continue
            candidates = chain(twins[mistake["signature"]][:_COMPARED], latest[mistake["concept"]])
            others = {
                candidate["key"]: candidate
                for candidate in candidates
                if candidate["key"] not in own and candidate is not mistake
            }
            for other in _most_alike(mistake, list(others.values()), KIN - len(own), kin):
                own.add(other["key"])
                kin.setdefault(other["key"], set()).add(mistake["key"])
                yield mistake, other


def _most_alike(mistake: Json, others: list[Json], count: int, kin: dict[str, set[str]]) -> list[Json]:
    def likeness(other: Json) -> tuple[float, int]:
        words = mistake["words"], other["words"]
        return len(words[0] & words[1]) / (len(words[0] | words[1]) or 1), -len(kin.get(other["key"], ()))

    return heapq.nlargest(count, others, key=likeness)


def _new_insights(connection: sqlite3.Connection, links: list[tuple[Json, Json]]) -> list[str]:
    """The Concepts that gain: seeing a pattern helps once, and not when the error has already come back."""
    gaining = []
    for mistake in chain.from_iterable(links):
        values = (mistake["concept"], mistake["failure_class"])
        if connection.execute("INSERT OR IGNORE INTO insights VALUES (?, ?)", values).rowcount:
            query = "SELECT max(times) FROM mistakes WHERE concept = ? AND failure_class = ?"
            gaining += [mistake["concept"]] if connection.execute(query, values).fetchone()[0] == 1 else []
    return list(dict.fromkeys(gaining))
