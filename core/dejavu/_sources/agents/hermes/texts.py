"""Telling what was said from what Hermes wrapped around it."""

from __future__ import annotations

from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.decoding import loads, parsed_if_json

SUMMARY_STARTS = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]:", "[PRIOR CONTEXT")
_PARTS = "\0json:"
_SKILL = "[IMPORTANT: The user has invoked the "
_SKILL_WORDS = "alongside the skill invocation: "
_NOTES = ("[System note:", "[Note: model was just switched")
_NOTICES = (
    "[IMPORTANT:", "[System:", "[ASYNC DELEGATION", "[Your active task list", "[Continuing toward your standing goal]",
    *_NOTES,
)  # fmt: skip
#: What Hermes gives as the answer to a question when nobody answered.
_UNANSWERED = ("The user did not provide a response", "[user did not respond", "[clarify prompt", "[oneshot mode")
_STEERING = ("\n[OUT-OF-BAND USER MESSAGE", "\n[/OUT-OF-BAND USER MESSAGE]")
_ATTACHED = "\n\n--- Attached Context ---"
_IMAGE_LINES = ("[Image attached at: ", "[screenshot]")


def plain(content: str) -> tuple[str, int]:
    """A row's text, and how many images came with it."""
    if not content.startswith(_PARTS):
        return content, 0
    value = loads(content.removeprefix(_PARTS))
    parts = items_of(value) or items_of(fields_of(value).get("content")) or [value]
    texts = [text_of(part) or text_of(fields_of(part).get("text")) for part in parts]
    return "\n".join(filter(None, texts)), sum("image" in text_of(fields_of(part).get("type")) for part in parts)


def split_summary(text: str) -> tuple[str, str, str]:
    """A row as (a message before the summary, the summary, a message after it)."""
    if not text.startswith(SUMMARY_STARTS):
        return text, "", ""
    before = ""
    if text.startswith("[PRIOR CONTEXT"):
        before, _, rest = text.partition("\n")[2].partition("[END OF PRIOR CONTEXT")
        text = rest.partition("\n")[2]
    summary, _, rest = text.partition("--- END OF CONTEXT SUMMARY")
    return before.strip(), summary.strip(), rest.partition("\n")[2].strip()


def split_prompt(text: str) -> tuple[str, str, int]:
    """User text as (what Hermes added, what was typed, how many images it named)."""
    added = ""
    while text.startswith(_NOTES) and "]" in text:
        end = text.find("]\n") + 1 or text.find("]") + 1
        added = added + text[:end]
        text = text[end:].lstrip()
    if text.startswith(_SKILL) and _SKILL_WORDS in text:
        skill, _, text = text.rpartition(_SKILL_WORDS)
        added += skill
    elif text.startswith(_NOTICES):
        return added + text, "", 0
    text, marker, attached = text.partition(_ATTACHED)
    markers = []
    while (last := text.rstrip().rpartition("\n"))[2].startswith(_IMAGE_LINES):
        markers.append(last[2])
        text = last[0].rstrip()
    images = max(sum(line.startswith(start) for line in markers) for start in _IMAGE_LINES)
    return added + marker + attached, text, images


def typed_in_result(tool: str, output: str) -> str:
    """The answer to a question, and what the user typed while the tool ran, which Hermes appends to its result."""
    words = []
    if tool == "clarify":
        answer = text_of(fields_of(parsed_if_json(output.partition("\n")[0])).get("user_response"))
        words.append("" if answer.startswith(_UNANSWERED) else answer)
    if output.endswith(_STEERING[1]):
        words += [part.partition("\n")[2].partition(_STEERING[1])[0] for part in output.split(_STEERING[0])[1:]]
    return "\n".join(filter(None, words))
