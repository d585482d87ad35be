"""Context that a hook adds. Some agents store it as part of what the user typed, or of what a tool printed."""

from __future__ import annotations

#: What dejavu's own hooks put around their text.
HISTORY_TAGS = ("<dejavu-history>", "</dejavu-history>")
#: Gemini CLI and Qwen Code put the first pair around any hook's text.
_TAGS = (("<hook_context>", "</hook_context>"), HISTORY_TAGS)


def split_hook_context(text: str) -> tuple[str, str]:
    """The text as (what hooks added anywhere in it, the rest)."""
    added = []
    for opening, closing in _TAGS:
        while (start := text.find(opening)) >= 0 and (end := text.find(closing, start)) >= 0:
            end += len(closing)
            added.append(text[start:end])
            text = f"{text[:start].rstrip()}\n{text[end:].lstrip()}".strip()
    return "\n".join(added), text


def split_appended(output: str) -> tuple[str, str]:
    """A tool's result as (what hooks put after it, its own output). Tags further up are the tool's to print."""
    for opening, closing in _TAGS:
        if output.endswith(closing) and (start := output.rfind(f"\n{opening}")) >= 0:
            return output[start + 1 :], output[:start].removesuffix("\n")
    return "", output
