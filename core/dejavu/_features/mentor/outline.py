"""The graph in the order in which a terminal shows it: each Concept with its Skill and its Mistakes."""

from __future__ import annotations

from typing import NamedTuple

from dejavu._base.model import Json
from dejavu._features.mentor.graph import RELATED_TO, SAME_FAMILY_AS
from dejavu._features.mentor.results import Graph
from dejavu._features.mentor.store import CONCEPT, MISTAKE, SKILL


class Topic(NamedTuple):
    concept: Json
    skill: Json | None
    #: Each with the Mistakes of its family; the most frequent first.
    mistakes: list[tuple[Json, list[Json]]]
    related: list[str]


def topics_of(graph: Graph) -> list[Topic]:
    """Those with Mistakes first, and of them the weakest."""
    nodes = {node["id"]: node for node in graph["nodes"]}
    linked: dict[str, list[Json]] = {node_id: [] for node_id in nodes}
    for edge in graph["edges"]:
        if edge["kind"] in (SAME_FAMILY_AS, RELATED_TO):
            linked[edge["source"]].append(nodes[edge["target"]])
            linked[edge["target"]].append(nodes[edge["source"]])
    skills = {node["concept"]: node for node in nodes.values() if node["kind"] == SKILL}
    topics = {
        node["name"]: Topic(node, skills.get(node["name"]), [], [other["name"] for other in linked[node["id"]]])
        for node in nodes.values()
        if node["kind"] == CONCEPT
    }
    mistakes = (node for node in nodes.values() if node["kind"] == MISTAKE)
    for mistake in sorted(mistakes, key=lambda node: (node["times"], node["last_seen"]), reverse=True):
        topics[mistake["concept"]].mistakes.append((mistake, linked[mistake["id"]]))
    return sorted(
        topics.values(), key=lambda topic: (not topic.mistakes, topic.skill["mastery_weight"] if topic.skill else 2)
    )
