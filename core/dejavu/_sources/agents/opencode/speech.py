"""The user's own words where OpenCode keeps them among its own: in a command's template, or in a tool's state."""

from __future__ import annotations

from dejavu._base.model import Json
from dejavu._sources.content import between, fields_of, items_of, text_of

#: OpenCode stores a command only as its filled template. For each built-in one: how the template starts, and what
#: stands before and after the arguments; they end the text where nothing stands after them.
_TEMPLATES = (
    ("review", "You are a code reviewer. Your job is to review code changes", "\nInput:", "\n---\n\n## Determining"),
    ("review", "You are Kilo Code, an expert code reviewer", "\n## User Input\n", "\n---\n\n## Interpreting"),
    ("init", "Create or update `AGENTS.md` for this repository.\n", "(honor these):", "\n## How to investigate"),
    ("init", "Please analyze this codebase and create an AGENTS.md file containing:\n", "it's located in ", ""),
)
_SKILL_FOLDER = "\nBase directory for this skill: "
_SKILL_END = "are relative to this base directory."
_PLAN_NOTICE = "Read this file first and treat it as the source of truth for implementation."
#: Kilo answers `/goal` with this itself, in the model's name.
GOAL_NOTICE = "Goal active. The working model reports completion or blockers with goal_report"
_FEEDBACK = "The user rejected permission to use this specific tool call with the following feedback: "


def typed_command(text: str) -> tuple[str, str]:
    """The name and arguments of the built-in command or skill that expanded to this text; both "" for other text."""
    for name, start, before, after in _TEMPLATES:
        if text.startswith(start) and before in text and after in text:
            arguments = between(text, before, after) if after else text.partition(before)[2].partition("\n")[2]
            return name, arguments.strip()
    folder, _, rest = text.partition(_SKILL_FOLDER)[2].partition("\n")
    notice, _, arguments = rest.partition("\n")
    if notice.endswith(_SKILL_END):
        return folder.replace("\\", "/").rpartition("/")[2], arguments.strip()
    return "", ""


def marked_command(part: Json) -> str:
    """The command as it was typed, which Kilo notes on the text that it expanded to."""
    marks = fields_of(fields_of(part.get("metadata")).get("kilo"))
    return text_of(fields_of(marks.get("injected")).get("title"))


def is_typed_goal(part: Json) -> bool:
    """Kilo keeps `/goal` from the model, which gets a template in its place."""
    text = text_of(part.get("text"))
    return bool(part.get("ignored")) and text.startswith("/goal ") and text != "/goal resume"


def chosen_plan(text: str) -> str:
    """The line that names the plan, if this is the handover with which Kilo starts a session to carry one out."""
    heading, _, rest = text.partition("\n") if text.startswith("Plan file: ") else ("", "", "")
    return heading if rest.startswith(_PLAN_NOTICE) else ""


def answers(state: Json) -> str:
    """What the user chose or typed when the `question` tool asked: a line for each question that was answered."""
    given = items_of(fields_of(state.get("metadata")).get("answers"))
    return "\n".join(filter(None, (", ".join(map(text_of, items_of(choices))) for choices in given)))


def refusal_feedback(error: object) -> str:
    """What the user typed when refusing a call."""
    fields = fields_of(error)
    message = text_of(fields.get("message", error))
    if fields.get("type") == "permission.rejected":  # Version 2 gives a rule's refusal the same type.
        return "" if message.startswith("Permission denied") else message
    lead, _, feedback = message.partition(_FEEDBACK)
    return feedback if lead in ("", "Error: ") else ""
