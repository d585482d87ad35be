"""Dialogue that Claude Code stores inside tool calls and their results."""

from __future__ import annotations

import re

from dejavu._base.model import ASSISTANT, USER, Json
from dejavu._sources.content import fields_of, joined_texts, text_of

PLAN_TOOLS = ("ExitPlanMode", "exit_plan_mode")
#: The tools that show a text to the user or hand it to the calling agent, each with the key of that text.
REPLY_KEYS = {
    **dict.fromkeys(PLAN_TOOLS, "plan"),
    **dict.fromkeys(("SendUserMessage", "Brief", "SubagentHandback"), "message"),
}
#: A line with any of these may hold speech in a result.
SIGNS = (b"he user said:", b'"answers":', b"## Approved Plan")

#: Claude Code's own words before and after what the user typed on refusing a call.
REFUSAL = r"\A(?:Error: )?(?:The user doesn't want to|Permission for this tool use was denied)[^\n]*[Tt]he user said:\n"
REFUSAL_NOTE = r"\n\nNote: The user's next message may contain [^\n]*\Z"
APPROVAL = r"\n## Approved Plan(?: \(edited by user\))?:\n"
#: Leaving a question form to talk about it is stored as a refusal, with the answers given so far.
_FORM_LEFT = ("The user wants to clarify these questions", "The user has indicated they have provided enough answers")


def speech_in_result(output: str, failed: bool, details: Json, plan_was_shown: bool) -> tuple[str, str]:
    """Who speaks in a tool's result, and their words; no words if nobody does."""
    if failed:
        return USER, _feedback(output)
    if "answers" in details and "questions" in details:
        notes = [fields_of(note).get("notes") for note in fields_of(details.get("annotations")).values()]
        return USER, joined_texts([*fields_of(details["answers"]).values(), *notes, details.get("response")])
    if output.startswith("User has approved") and (heading := re.search(APPROVAL, output)):
        if "edited" in heading[0]:
            return USER, output[heading.end() :]
        return ASSISTANT, "" if plan_was_shown else output[heading.end() :]
    return USER, ""


def reply_in_call(name: str, arguments: object) -> str:
    return text_of(fields_of(arguments).get(REPLY_KEYS[name]))


def _feedback(output: str) -> str:
    lead = re.match(REFUSAL, output) if "he user said:" in output else None
    if not lead:
        return ""
    words = re.sub(REFUSAL_NOTE, "", output[lead.end() :])
    return "\n".join(re.findall(r"^  Answer: (.+)", words, re.M)) if words.startswith(_FORM_LEFT) else words
