"""A transcript view as text."""

from __future__ import annotations

from dejavu._base.text import jsontext
from dejavu._base.text.units import head, length
from dejavu._cli.paint import Paint
from dejavu._sessions.cards import project_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.handoff.results import PackedSession
    from dejavu._sessions.results import EventEntry, View, Window

#: How bodies are shortened for display when no flag says otherwise.
DIALOGUE_CHARS = 1200
INPUT_CHARS = 300
OUTPUT_CHARS = 600
OUTPUT_LINES = 8
_BANNER_RULE = "─" * 40


def render_view(paint: Paint, view: View | PackedSession, shorten: bool = False) -> str:
    counts = view["counts"]
    summary = f"{counts['user']} user · {counts['assistant']} assistant · {counts['toolCalls']} tool calls"
    sections = [f"{paint.source(view['source'])} · {paint.line(project_named(view), 'bold')} · {summary}"]
    previous = "user"
    for event in view["events"]:
        kind = event["kind"]
        if kind == "tool_call":
            banner = _banner(paint, event, "assistant") + "\n" if previous == "user" else ""
            sections.append(banner + _call(paint, event, shorten))
        elif kind == "tool_result":
            sections.append(_result(paint, event, shorten))
        else:
            text = _cut(event["text"].strip(), DIALOGUE_CHARS) if shorten else event["text"].strip()
            body = paint(text, "dim") if event.get("injected") else paint.prose(text)
            sections.append(f"{_banner(paint, event, kind)}\n{body}")
        previous = kind
    if "window" in view:
        sections.append(paint(_footer(view["window"]), "dim"))
    return "\n\n".join(sections)


def _banner(paint: Paint, event: EventEntry, role: str) -> str:
    time = event.get("timestamp", "")[:19].replace("T", " ")
    title = paint(f"#{event['index']} {role.upper()}", role)
    return f"{paint('───', 'dim')} {title} {paint.line(f'{time} {_BANNER_RULE}'.lstrip(), 'dim')}"


def _cut(text: str, cap: int) -> str:
    return text if length(text) <= cap else head(text, cap) + " [...]"


def _call(paint: Paint, event: EventEntry, shorten: bool) -> str:
    value = event["input"]
    if isinstance(value, dict) and list(value) in (["command"], ["cmd"]):
        value = next((text for text in value.values() if isinstance(text, str)), value)
    text = value if isinstance(value, str) else (jsontext.compact if shorten else jsontext.indented)(value)
    text = _cut(text.strip(), INPUT_CHARS) if shorten else text.strip()
    title = paint.line(f"#{event['index']} ▶ {event['name']}", "tool")
    return f"{title} {_indented(paint(text))}"


def _result(paint: Paint, event: EventEntry, shorten: bool) -> str:
    outcome, style = ("error", "error") if event["isError"] else ("result", "tool")
    title = paint.line(f"#{event['index']} ◀ {event.get('name', 'tool')} {outcome}", style)
    output = event["output"].strip("\r\n").rstrip()
    if not output:
        return f"{title} (empty)"
    shown = head("\n".join(output.split("\n", OUTPUT_LINES)[:OUTPUT_LINES]), OUTPUT_CHARS) if shorten else output
    if shown != output:
        lines = output.count("\n") + 1
        shown += f"\n[... {lines} lines, {length(output)} chars]"
    return f"{title}\n    {_indented(paint(shown, 'dim'))}"


def _indented(text: str) -> str:
    return text.replace("\n", "\n    ")


def _footer(window: Window) -> str:
    parts = [
        f"{window['returnedEvents']}/{window['availableEvents']} events",
        f"{window['usedChars']} body chars",
        "end" if window["nextEvent"] is None else f"continue with --from-event {window['nextEvent']}",
    ]
    if window["clipped"]:
        numbers = ", ".join(f"#{clip['index']}" for clip in window["clipped"])
        parts.append(f"clipped events {numbers} (read one whole with --full --from-event N --limit 1)")
    return f"[{'; '.join(parts)}]"
