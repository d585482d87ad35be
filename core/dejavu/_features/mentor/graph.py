"""The graph as nodes and edges: all of it, or the part that is worth drawing."""

from __future__ import annotations

import sqlite3

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Json
from dejavu._facts.failures.signature import signature_of
from dejavu._features.mentor.access import GRAPH
from dejavu._features.mentor.occurrences import shown_occurrence
from dejavu._features.mentor.opening import greeting
from dejavu._features.mentor.references import References, TranscriptPlace
from dejavu._features.mentor.results import Edge, Graph, GraphSize, GraphTotals
from dejavu._features.mentor.store import CHAT, CONCEPT, LEARNER, MISTAKE, SESSION, SKILL, node_id, rows
from dejavu._features.mentor.topics import concept_names, exact_topic
from dejavu._index.remembered import learn_credentials

SAME_FAMILY_AS = "SAME_FAMILY_AS"
RELATED_TO = "RELATED_TO"
#: A drawing stays legible up to about this many Mistakes.
DRAWN_MISTAKES = 20
_DRAWN_CHATS = 3
_NEWEST_LINKS = 2
#: For each kind: its table, the column of its identity, that of its label, and its fields.
_NODES = {
    LEARNER: ("learner", "name", "name", "name current_focus created"),
    CONCEPT: ("concepts", "name", "name", "name category canonical deprecated"),
    SKILL: ("skills", "concept", "concept", "concept mastery_weight confidence status last_practised"),
    SESSION: ("sessions", "key", "summary", "key summary time outcome feedback origin"),
    MISTAKE: (
        "mistakes", "key", "description",
        "key description concept failure_class resolved first_session signature times last_seen confidence",
    ),
}  # fmt: skip
_SWITCHES = ("canonical", "deprecated", "resolved")
_EDGES = {
    "HAS_SKILL": (LEARNER, SKILL, "SELECT name, concept FROM learner, skills"),
    "OF_CONCEPT": (SKILL, CONCEPT, "SELECT concept, concept FROM skills"),
    "TOUCHED": (SESSION, CONCEPT, "SELECT session, concept FROM touched"),
    "REVEALED": (SESSION, MISTAKE, "SELECT DISTINCT session, mistake FROM occurrences"),
    "INDICATES_GAP_IN": (MISTAKE, CONCEPT, "SELECT key, concept FROM mistakes"),
    SAME_FAMILY_AS: (MISTAKE, MISTAKE, "SELECT source, target, serial FROM family"),
    RELATED_TO: (CONCEPT, CONCEPT, "SELECT source, target FROM related"),
}
_EXTENT = "SELECT count(*), (SELECT coalesce(max(serial), 0) FROM family) FROM mistakes"


def edge(kind: str, source_kind: str, source: str, target_kind: str, target: str) -> Edge:
    return {"source": node_id(source_kind, source), "target": node_id(target_kind, target), "kind": kind}


def counts(connection: sqlite3.Connection) -> GraphSize:
    def total(queries: list[str]) -> int:
        return sum(connection.execute(f"SELECT count(*) FROM ({query})").fetchone()[0] for query in queries)

    return {
        "nodes": total([f"SELECT 1 FROM {table}" for table, *_ in _NODES.values()]),
        "edges": total([query for *_, query in _EDGES.values()]),
    }


def read_graph(env: Environment, limit: int | None = None, topic: str | None = None) -> Graph:
    """With a `limit`, that many Mistakes and what surrounds them. With a `topic`, its Mistakes and their kin."""
    with GRAPH.read(env) as connection:
        identities = _chosen(connection, limit, None if topic is None else exact_topic(connection, topic))
        nodes = [node for kind in _NODES for node in _nodes(connection, kind, identities.get(kind))]
        edges = []
        for kind, (source_kind, target_kind, query) in _EDGES.items():
            sources = identities.get(source_kind)
            targets = identities.get(target_kind)
            for source, target, *serial in connection.execute(query + " ORDER BY 1, 2"):
                if (sources is None or source in sources) and (targets is None or target in targets):
                    edges.append(edge(kind, source_kind, source, target_kind, target))
                    if serial:
                        edges[-1]["serial"] = serial[0]
        shown = [(node, shown_occurrence(connection, node["key"])) for node in nodes if node["kind"] == MISTAKE]
        mistakes, newest_link = connection.execute(_EXTENT).fetchone()
        total: GraphTotals = {**counts(connection), "mistakes": mistakes}
        lines = greeting(connection, env.clock())["lines"]
    references = References(env)
    for node, occurrence in shown:
        if occurrence:
            seen, steps = occurrence
            node.update(address=references.address(seen.where), available=references.is_available(seen.where))
            node.update(command=seen.command, steps=steps)
    graph: Graph = {"nodes": nodes, "edges": edges, "total": total, "newest_link": newest_link, "lines": lines}
    _mask(env, graph)
    return graph


def _mask(env: Environment, graph: Graph) -> None:
    """One session can give away what was learned from another, and a signature holds that in another spelling."""
    learn_credentials(env)
    descriptions = [node.get("description") for node in graph["nodes"]]
    env.redactor.document(graph)
    for node, description in zip(graph["nodes"], descriptions, strict=True):
        if node.get("description") != description:
            node["signature"] = signature_of(node["description"])


def moment_of(env: Environment, mistake: str) -> TranscriptPlace:
    with GRAPH.read(env) as connection:
        shown = shown_occurrence(connection, mistake)
    if shown is None:
        raise DejavuError("this mistake has no transcript: it is the demo's, or has been removed")
    return References(env).moment(shown[0].where)


def _nodes(connection: sqlite3.Connection, kind: str, wanted: set[str] | None) -> list[Json]:
    table, identity, label, fields = _NODES[kind]
    return [
        {
            "id": node_id(kind, row[identity]),
            "kind": kind,
            "label": row[label],
            **{name: bool(value) if name in _SWITCHES else value for name, value in row.items()},
        }
        for row in rows(connection, f"SELECT {', '.join(fields.split())} FROM {table} ORDER BY {identity}")
        if wanted is None or row[identity] in wanted
    ]


def _chosen(connection: sqlite3.Connection, limit: int | None, topic: str | None) -> dict[str, set[str]]:
    """The identities to show, by kind. A kind that is missing is shown whole."""
    if limit is None and topic is None:
        return {}
    ranked = rows(
        connection,
        """SELECT key, concept, first_session, row_number() OVER (
            PARTITION BY concept ORDER BY times DESC, resolved, last_seen DESC, key
        ) AS place FROM mistakes ORDER BY 1.0 * place / times, times DESC, last_seen DESC, key""",
    )
    by_key = {mistake["key"]: mistake for mistake in ranked}
    links = connection.execute("SELECT source, target FROM family ORDER BY serial DESC").fetchall()
    own = [mistake["key"] for mistake in ranked if topic in (None, mistake["concept"])]
    if topic is not None:
        first = set(own[:limit])
        links = [link for link in links if not first.isdisjoint(link)]
    # The newest links are always shown, since a live view points them out.
    linked = [key for link in links[: None if limit is None else _NEWEST_LINKS] for key in link]
    mistakes = [by_key[key] for key in list(dict.fromkeys(linked + own))[:limit]]
    concepts = {mistake["concept"] for mistake in mistakes}
    sessions = {mistake["first_session"] for mistake in mistakes}
    if topic is None and limit:
        concepts.update(concept_names(connection)[: max(limit // 2, 1)])
        chats = rows(connection, "SELECT key FROM sessions WHERE origin = ? ORDER BY time DESC", CHAT)
        sessions.update(chat["key"] for chat in chats[:_DRAWN_CHATS])
    concepts.update([topic] if topic else [])
    return {MISTAKE: {mistake["key"] for mistake in mistakes}, CONCEPT: concepts, SKILL: concepts, SESSION: sessions}
