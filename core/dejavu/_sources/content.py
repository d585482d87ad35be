"""What several agents' messages have in common: content blocks, wrappers and injected prefixes."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.model import COMPACTION, USER
from dejavu._base.text.jsontext import compact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._sources.sink import Sink

IMAGE = "[image]"
_TEXT_BLOCKS = ("text", "input_text", "output_text")
_IMAGE_BLOCKS = ("image", "input_image", "image_url")
#: User text that starts like this was not typed, whichever agent stored it.
INJECTED_PREFIXES = (
    "# AGENTS.md instructions", "<INSTRUCTIONS>", "<environment_context>", "<user_instructions>",
    "<project_instructions>", "<recommended_plugins>", "<system-reminder>", "<system-notification>",
    "<task-notification>", "<command-name>", "<command-message>", "<local-command-", "<bash-input>", "<bash-stdout>",
    "<bash-stderr>", "<fork-boilerplate>", "<skill>", "<skill ", "Caveat:", "[Request interrupted",
    "Base directory for this skill", "This session is being continued from a previous conversation",
    "[Compaction summary", "<teammate-message", "<agent-notification>", "<bash-notification>", "<agent-message",
    "<cross-session-message", "Another Claude session sent a message", "Stop hook feedback:", "<post-tool-use-hook>",
)  # fmt: skip


def text_of(value: object) -> str:
    """A field that should be text; "" if it is anything else."""
    return value if isinstance(value, str) else ""


def count_of(value: object) -> int:
    """A field that should be a count; 0 if it is anything else."""
    return value if isinstance(value, int) else 0


def counts_of(value: object, keys: Iterable[str]) -> list[int]:
    """Those fields of what should be an object, each as `count_of` takes it."""
    return list(map(count_of, map(fields_of(value).get, keys)))


def fields_of(value: object) -> dict[str, Any]:
    """A field that should be an object; an empty one if it is anything else."""
    return value if isinstance(value, dict) else {}


def items_of(value: object) -> list[Any]:
    """A field that should be a list; an empty one if it is anything else."""
    return value if isinstance(value, list) else []


def content_blocks(content: object) -> list[dict[str, Any]]:
    """A message's content as blocks. It may be stored as a bare text."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(map(fields_of, items_of(content)))


def joined_texts(values: Iterable[object]) -> str:
    """The texts among the values, and in those that are lists, on lines of their own."""
    texts = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return "\n".join(text for text in texts if isinstance(text, str) and text.strip())


def is_injected(text: str) -> bool:
    return text.lstrip().startswith(INJECTED_PREFIXES)


def say_prompt(sink: Sink, text: str) -> None:
    """User text, flagged as injected if it starts like that."""
    sink.say(USER, text, injected=is_injected(text))


def say_unwrapped(sink: Sink, wrapper: str, typed: str, block: int | None = None) -> None:
    """One event for user text that held a wrapper: the typed words alone if there are any."""
    if typed.strip() and not is_injected(typed):
        sink.aside(USER, wrapper)
        sink.say(USER, typed, block)
    else:
        sink.say(USER, wrapper + typed, block, injected=True)


def say_summary(sink: Sink, summary: str, replaced: int = 0) -> None:
    """A compaction summary under a heading, which may count the messages that it replaced."""
    if summary.strip():
        heading = f"[Compaction summary of {replaced} earlier messages]" if replaced else "[Compaction summary]"
        sink.say(USER, summary, injected=True, note=COMPACTION, shown=f"{heading}\n\n{summary}")


def tell_images(sink: Sink, blocks: Iterable[dict[str, Any]]) -> None:
    """A stand-in for each image among a prompt's blocks."""
    for block in blocks:
        if block.get("type") in _IMAGE_BLOCKS:
            sink.attachment(USER, IMAGE)


def split_leading(text: str, tags: tuple[tuple[str, str], ...]) -> tuple[str, str]:
    """The text as (the whole wrappers that it starts with, the rest). `tags` are (opening, closing) pairs."""
    rest = text.lstrip()
    while closing := next((end for start, end in tags if rest.startswith(start) and end in rest), None):
        rest = rest.partition(closing)[2].lstrip()
    wrapper = text[: len(text) - len(rest)]
    return (wrapper, rest) if wrapper.strip() else ("", text)


def between(text: str, opening: str, closing: str) -> str:
    inner, found, _ = text.partition(opening)[2].partition(closing)
    return inner if found else ""


def number_after(text: str, lead: str) -> int | None:
    """The whole number that follows the first `lead` in the text."""
    words = text.partition(lead)[2][:24].split(maxsplit=1)
    word = words[0].rstrip(".,)") if words else ""
    return int(word) if word.removeprefix("-").isdecimal() else None


def output_text(content: Any) -> str:
    """A tool result as text: text blocks on lines of their own, images as a marker, anything else as JSON."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join([_block_text(block) for block in content])
    return "" if content is None else compact(content)


def _block_text(block: Any) -> str:
    if isinstance(block, str):
        return block
    if isinstance(block, dict):
        kind = block.get("type")
        if kind in _TEXT_BLOCKS:
            return text_of(block.get("text"))
        if kind in _IMAGE_BLOCKS:
            return IMAGE
        if kind == "document":
            return "[document]"
    return compact(block)


def argument_text(arguments: object) -> str:
    """A tool's input as it is searched: its values on lines of their own, free of JSON's escapes."""
    if isinstance(arguments, str):
        return arguments
    if isinstance(arguments, dict):
        try:
            return "\n".join(arguments.values())  # Mostly they are all text.
        except TypeError:
            pass
    texts = []
    pending = [arguments]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, dict):
            pending.extend(reversed(value.values()))
        elif isinstance(value, list):
            if all(isinstance(word, str) for word in value):
                texts.append(" ".join(value))  # An argument list reads as the command that it is.
            else:
                pending.extend(reversed(value))
        elif type(value) is int:  # These two are common, and ten times as quick this way.
            texts.append(str(value))
        elif type(value) is bool:
            texts.append("true" if value else "false")
        elif value is not None:
            texts.append(compact(value))
    return "\n".join(texts)
