"""Speech that Codex stores inside something else: an editor's context, a tag, or a tool's output."""

from __future__ import annotations

import re

from dejavu._sources.content import between, fields_of, is_injected, items_of, joined_texts
from dejavu._sources.decoding import parsed_if_json

IMAGE_TAGS = ("<image name=", "<image>", "</image>")
PLAN_START = "<proposed_plan>"
PLAN_END = "</proposed_plan>"
#: The heading that ends the context which the editor extension and the app put before a request.
REQUEST_HEADING = r"(?m:^## My request(?: for Codex)?:[ \t]*\r?$)"
#: How the output of `request_user_input` starts, and the same as it is stored.
ANSWERS_START = '{"answers":'
ANSWERS_SIGN = rb"{\"answers\":"
_NOTE_LEAD = "user_note: "
#: Around the answers to questions that did not hold up the turn.
_REPLY_TAGS = ("<send_user_message_question_reply>", "</send_user_message_question_reply>")
#: Codex's own words in the user's role that have no snake_case tag.
_NOTICES = (
    "Warning: apply_patch was requested via ", "Warning: The maximum number of unified exec processes",
    "Warning: Your account was flagged for potentially", "Another language model started to solve this problem",
)  # fmt: skip
#: These are sent as prompts are, so their events hold them too.
_SENT_BY_PROGRAMS = (
    "<heartbeat>", "<hook_prompt ", "<codex_internal_context", "<goal_context>", "<subagent_notification>",
    "<codex_delegation>", "Read the Codex goal objective file at ",
)  # fmt: skip


def is_sent_by_program(text: str) -> bool:
    return text.lstrip().startswith(_SENT_BY_PROGRAMS)


def is_wrapper(text: str) -> bool:
    """Codex wraps what it injects in a snake_case tag. If a person typed one, the message's event still says it."""
    text = text.strip()
    if is_injected(text) or text.startswith(IMAGE_TAGS + _NOTICES):
        return True
    if _replies_in(text):
        return False
    tag = text[1:64].partition(">")[0].partition(" ")[0]
    return text.startswith("<") and "_" in tag and tag != "pasted_content" and text.endswith(f"</{tag}>")


def split_request(text: str) -> tuple[str, str]:
    """A prompt as (an editor's context, what was typed). Comments on a diff or a reply are typed too."""
    if replies := _replies_in(text):
        return "", replies
    has_context = "## My request" in text and text.lstrip().startswith(("# ", "<"))
    heading = re.search(REQUEST_HEADING, text) if has_context else None
    if not heading:
        return "", text
    context = text[: heading.start()]
    comments = re.findall(r"^Comment:\n(.*?)(?=^#+ |\Z)", context, re.M | re.S)
    notes = items_of(parsed_if_json(between(context, "<response-annotations>", "</response-annotations>")))
    typed = [*map(str.strip, comments), *(fields_of(note).get("annotation") for note in notes)]
    return context, joined_texts([*typed, text[heading.end() :].strip()])


def _replies_in(text: str) -> str:
    if not text.lstrip().startswith(_REPLY_TAGS[0]):
        return ""
    replies = parsed_if_json(between(text, *_REPLY_TAGS))
    return joined_texts(fields_of(reply).get("answer") for reply in items_of(replies) or [replies])


def split_plan(text: str) -> tuple[str, str]:
    """A reply as (what surrounds its plan, the plan). A tag that is only mentioned has no line of its own."""
    found = re.search(rf"^{PLAN_START}[ \t]*$(.*?)(?:^{PLAN_END}|\Z)", text, re.M | re.S)
    return (text[: found.start()] + text[found.end() :], found[1].strip()) if found else (text, "")


def answers_in(output: str) -> str:
    """What the user chose or wrote, if this is the output of a question."""
    if not output.startswith(ANSWERS_START):
        return ""
    questions = fields_of(fields_of(parsed_if_json(output)).get("answers")).values()
    lines = joined_texts(fields_of(question).get("answers") for question in questions).split("\n")
    return "\n".join(line.removeprefix(_NOTE_LEAD) for line in lines)
