"""The mentor's results as text."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from dejavu._base.paths import with_tilde
from dejavu._base.text.amounts import plural
from dejavu._cli.paint import Paint
from dejavu._features.mentor.opening import NOTHING_YET, WHOSE_ERRORS
from dejavu._features.mentor.outline import topics_of
from dejavu._features.mentor.results import ChatAnswer, Fix, Fixes, Graph, Learned, Lessons
from dejavu._features.mentor.wording import fix_heading, how_often, no_lessons, times

_BAR_CELLS = 10


def provenance(learned: str | None) -> str:
    return WHOSE_ERRORS if learned else ""


def lessons(paint: Paint, result: Lessons, home: str) -> str:
    place = f"in {with_tilde(result['project'], home)}" if result["project"] else "across your projects"
    blocks = [paint(f"What has mended errors {place}", "bold")] if result["errors"] else []
    for lesson in result["errors"]:
        lines = [paint(lesson["error"], "error"), *(paint(f"  also: {other}", "dim") for other in lesson["also"])]
        lines += [f"  {paint('Fix:', 'good')} {paint(step)}" for step in lesson["steps"]]
        facts = f"  {how_often(lesson)} · last on {lesson['last'][:10]} · {lesson['addresses'][0]}"
        blocks.append("\n".join([*lines, paint(facts, "dim")]))
    if result["instructions"]:
        blocks.append(paint(f"What you keep telling agents {place}", "bold"))
    for said in result["instructions"]:
        facts = f"  {how_often(said)} · {', '.join(dict.fromkeys(said['dates']))} · {said['addresses'][0]}"
        blocks.append(f"“{paint(said['text'])}”\n{paint(facts, 'dim')}")
    hint = " --anywhere looks at every project." if result["project"] else ""
    return "\n\n".join(blocks) or paint(f"{no_lessons(place)}{hint}")


def learned(paint: Paint, result: Learned) -> str:
    news = f"Read {plural(result['read'], 'session')} and found {plural(result['new'], 'new mistake')}."
    whole = f"{plural(result['mistakes'], 'mistake')} on {plural(result['concepts'], 'topic')}"
    held = f"The graph holds {whole}: {result['resolved']} resolved, {result['recurring']} seen more than once."
    return "\n".join([news, held, paint(WHOSE_ERRORS, "dim")])


def fixes(paint: Paint, result: Fixes) -> str:
    if not result["seen"]:
        return "Not seen before."
    ending = "." if result["fixes"] else ", with no fix on record."
    heading = f"Seen {times(result['seen'])} in your sessions{ending}"
    return "\n\n".join([paint(heading, "bold"), *(_fix(paint, fix) for fix in result["fixes"] or result["unfixed"])])


def _fix(paint: Paint, fix: Fix) -> str:
    facts = " · ".join(filter(None, (fix["concept"], fix["failure_class"], fix["time"][:10])))
    lines = [paint(fix["error"], "error"), f"  {paint.label('from', fix['command'])}"]
    if fix["steps"]:
        lines += [paint(f"  {fix_heading(fix['steps'])}:", "good"), *(paint(f"    {step}") for step in fix["steps"])]
    else:
        lines.append("  It passed later, with no change on record." if fix["resolved"] else "  It did not pass again.")
    gone = "" if fix["available"] else " (the transcript is gone)"
    return "\n".join([*lines, paint(f"  {facts} · {fix['address']}{gone}", "dim")])


def answer(paint: Paint, result: ChatAnswer) -> str:
    trace = paint(f"used_node_ids: {', '.join(result['used_node_ids'])}", "dim")
    moved = [changes(paint, result)] if result["skills"] else []
    return "\n\n".join([paint(result["answer"]), *moved, trace])


def changes(paint: Paint, result: Mapping[str, Any]) -> str:
    links: dict[str, int] = {}
    for edge in result.get("edges", ()):
        shared = f" ({edge['failure_class']})" if "failure_class" in edge else ""
        link = f"+ {edge['kind']} {' ↔ '.join(sorted(edge['concepts']))}{shared}"
        links[link] = links.get(link, 0) + 1
    lines = [link + (f" ×{count}" if count > 1 else "") for link, count in links.items()]
    for skill in result["skills"]:
        lines.append(
            f"{skill['concept']}: {skill['old']:.2f} → {skill['new']:.2f}, {skill['status'].replace('_', ' ')}"
        )
    for it in result.get("removed", ()):
        lines.append(
            f"{it['concept']}: removed" + (f", with {plural(it['mistakes'], 'mistake')}" if it["mistakes"] else "")
        )
    return paint("\n".join(lines) or "Nothing changed.")


def extent(graph: Graph) -> str:
    shown = len(graph["nodes"])
    total = graph["total"]
    whole = f"{plural(total['nodes'], 'node')} · {plural(total['edges'], 'edge')}"
    return f"{whole} · {shown} nodes shown; --all shows every one" if shown < total["nodes"] else whole


def outline(paint: Paint, graph: Graph) -> str:
    lines = []
    for topic in topics_of(graph):
        lines.append(paint(topic.concept["name"] + (" (deprecated)" if topic.concept["deprecated"] else ""), "bold"))
        if topic.skill:
            weight = topic.skill["mastery_weight"]
            bar = ("█" * round(weight * _BAR_CELLS)).ljust(_BAR_CELLS, "░")
            lines[-1] += f"  {paint(bar, 'good')} {weight:.2f} {topic.skill['status'].replace('_', ' ')}"
        for mistake, kin in topic.mistakes:
            mark = paint("✓", "good") if mistake["resolved"] else paint("✗", "error")
            repeats = f" ×{mistake['times']}" if mistake["times"] > 1 else ""
            family = " · same family: " + ", ".join(dict.fromkeys(other["concept"] for other in kin)) if kin else ""
            address = f" · {mistake['address']}" if mistake.get("available") else ""
            facts = mistake["failure_class"] + repeats + family + address
            lines += [f"  {mark} {paint(mistake['description'])}", paint(f"    {facts}", "dim")]
    return "\n".join(lines) or NOTHING_YET
