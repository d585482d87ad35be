"""The mentor's results as text."""

from __future__ import annotations

from dejavu._base.model import Json
from dejavu._base.text.amounts import plural
from dejavu._cli.paint import Paint
from dejavu._features.mentor.opening import NOTHING_YET, WHOSE_ERRORS

_BAR_CELLS = 10


def provenance(result: Json) -> str:
    if not result["learned"]:
        return ""
    until = result["learned"][:16].replace("T", " ")
    return f"{WHOSE_ERRORS}\nLearned up to {until} UTC; `dejavu mentor learn` reads what is newer."


def learned(paint: Paint, result: Json) -> str:
    news = f"Read {plural(result['read'], 'session')} and found {plural(result['new'], 'new mistake')}."
    whole = f"{plural(result['mistakes'], 'mistake')} on {plural(result['concepts'], 'topic')}"
    held = f"The graph holds {whole}: {result['resolved']} resolved, {result['recurring']} seen more than once."
    return "\n".join([news, held, paint(WHOSE_ERRORS, "dim")])


def fixes(paint: Paint, result: Json) -> str:
    if not result["seen"]:
        return "Not seen before." + " Nothing is learned yet: run `dejavu mentor learn`." * (not result["learned"])
    times = "once" if result["seen"] == 1 else f"{result['seen']} times"
    heading = f"Seen {times} in your sessions" + ("." if result["fixes"] else ", with no fix on record.")
    return "\n\n".join([paint(heading, "bold"), *(_fix(paint, it) for it in result["fixes"] or result["unfixed"])])


def _fix(paint: Paint, fix: Json) -> str:
    facts = " · ".join(filter(None, (fix["concept"], fix["failure_class"], fix["time"][:10])))
    lines = [paint(fix["error"], "error"), f"  {paint.label('from', fix['command'])}"]
    if fix["steps"]:
        lines += [paint("  It passed after:", "good"), *(paint(f"    {step}") for step in fix["steps"])]
    else:
        lines.append("  It passed later, with no change on record." if fix["resolved"] else "  It did not pass again.")
    gone = " (the transcript is gone)" * (not fix["available"])
    return "\n".join([*lines, paint(f"  {facts} · {fix['address']}{gone}", "dim")])


def answer(paint: Paint, result: Json) -> str:
    trace = paint(f"used_node_ids: {', '.join(result['used_node_ids'])}", "dim")
    return "\n\n".join([paint(result["answer"]), *[changes(paint, result)] * bool(result["skills"]), trace])


def changes(paint: Paint, result: Json) -> str:
    links: dict[str, int] = {}
    for edge in result.get("edges", ()):
        shared = f" ({edge['failure_class']})" if "failure_class" in edge else ""
        link = f"+ {edge['kind']} {' ↔ '.join(sorted(edge['concepts']))}{shared}"
        links[link] = links.get(link, 0) + 1
    lines = [link + f" ×{count}" * (count > 1) for link, count in links.items()]
    for skill in result["skills"]:
        lines.append(
            f"{skill['concept']}: {skill['old']:.2f} → {skill['new']:.2f}, {skill['status'].replace('_', ' ')}"
        )
    for it in result.get("removed", ()):
        lines.append(f"{it['concept']}: removed" + f", with {plural(it['mistakes'], 'mistake')}" * bool(it["mistakes"]))
    return paint("\n".join(lines) or "Nothing changed.")


def extent(graph: Json) -> str:
    shown, total = len(graph["nodes"]), graph["total"]
    whole = f"{plural(total['nodes'], 'node')} · {plural(total['edges'], 'edge')}"
    return f"{whole} · {shown} nodes shown; --all shows every one" if shown < total["nodes"] else whole


def outline(paint: Paint, graph: Json) -> str:
    from dejavu._features.mentor.outline import topics_of

    lines = []
    for topic in topics_of(graph):
        lines.append(paint(topic.concept["name"] + " (deprecated)" * topic.concept["deprecated"], "bold"))
        if topic.skill:
            weight = topic.skill["mastery_weight"]
            bar = ("█" * round(weight * _BAR_CELLS)).ljust(_BAR_CELLS, "░")
            lines[-1] += f"  {paint(bar, 'good')} {weight:.2f} {topic.skill['status'].replace('_', ' ')}"
        for mistake, kin in topic.mistakes:
            mark = paint("✓", "good") if mistake["resolved"] else paint("✗", "error")
            times = f" ×{mistake['times']}" * (mistake["times"] > 1)
            family = " · same family: " + ", ".join(dict.fromkeys(it["concept"] for it in kin)) if kin else ""
            address = f" · {mistake['address']}" if mistake.get("available") else ""
            facts = mistake["failure_class"] + times + family + address
            lines += [f"  {mark} {paint(mistake['description'])}", paint(f"    {facts}", "dim")]
    return "\n".join(lines) or NOTHING_YET
