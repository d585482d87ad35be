"""The graph as DOT, as Mermaid, and as a page. Labels are history text, so each is escaped for its language."""

from __future__ import annotations

import base64
import hashlib
import json
from importlib.resources import files

from dejavu._base.model import Json
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import shorten
from dejavu._features.mentor.graph import RELATED_TO, SAME_FAMILY_AS
from dejavu._features.mentor.results import Graph
from dejavu._features.mentor.store import CONCEPT, LEARNER, MISTAKE, SESSION, SKILL

_COLOURS = {LEARNER: "#b9a0f5", CONCEPT: "#8fbcf7", SKILL: "#86d6a0", SESSION: "#c9ced6", MISTAKE: "#f59a93"}
_DOT_STYLES = {SAME_FAMILY_AS: ", color=magenta, penwidth=4", RELATED_TO: ", color=blue, style=dashed"}
_MERMAID_ARROWS = {SAME_FAMILY_AS: "==>", RELATED_TO: "-.->"}
_LABEL_CHARS = 60


def as_dot(graph: Graph) -> str:
    lines = ["digraph mentor {", "  rankdir=LR;", '  node [shape=box, style="rounded,filled"];']
    for node in graph["nodes"]:
        label = _label(node).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        lines.append(f'  "{node["id"]}" [label="{label}", fillcolor="{_COLOURS[node["kind"]]}"];')
    for edge in graph["edges"]:
        style = _DOT_STYLES.get(edge["kind"], "")
        lines.append(f'  "{edge["source"]}" -> "{edge["target"]}" [label="{edge["kind"]}"{style}];')
    return "\n".join([*lines, "}"])


def as_mermaid(graph: Graph) -> str:
    lines = ["flowchart LR"]
    for node in graph["nodes"]:
        label = "".join(char if char.isalnum() or char in " .,'/-" else f"#{ord(char)};" for char in _label(node))
        lines.append(f'  {node["id"].replace("-", "_")}["{label}"]:::{node["kind"]}')
    for edge in graph["edges"]:
        source, target = (end.replace("-", "_") for end in (edge["source"], edge["target"]))
        lines.append(f"  {source} {_MERMAID_ARROWS.get(edge['kind'], '-->')}|{edge['kind']}| {target}")
    return "\n".join(lines + [f"  classDef {kind} fill:{colour},color:#000" for kind, colour in _COLOURS.items()])


def as_html(graph: Graph | None) -> str:
    """One file that loads nothing. Without a graph it asks its server for one."""
    folder = files(__package__) / "page"
    frame, style, script = ((folder / name).read_text("utf-8") for name in ("frame.html", "style.css", "view.js"))
    script = (folder / "layout.js").read_text("utf-8") + script
    policy = f"default-src 'none'; style-src {_hashed(style)}; script-src {_hashed(script)}; img-src data:"
    return frame.format(
        policy=policy + ("; connect-src 'self'" if graph is None else ""),
        style=style,
        script=script,
        graph=json.dumps(graph).replace("<", "\\u003c"),
    )


def _hashed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _label(node: Json) -> str:
    label = shorten(one_line(node["label"]), _LABEL_CHARS)
    return f"{label} {node['mastery_weight']:.2f}" if node["kind"] == SKILL else label
