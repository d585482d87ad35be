"""Markdown as coloured text, for excerpts and message bodies."""

from __future__ import annotations

import shutil
from collections.abc import Sequence

from rich.color import ColorSystem
from rich.console import Console
from rich.text import Text

from dejavu._base.text.markdown import FaithfulMarkdown
from dejavu._base.text.matching import all_spans

#: Parsing is slow and its worst cases are quadratic, so longer text is shown as it is.
MAX_CHARS = 50_000


def render_markdown(text: str, terms: Sequence[str], indent: int) -> str | None:
    """`text` must be inert. None if it is better shown literally."""
    if len(text) > MAX_CHARS:
        return None
    width = max(40, shutil.get_terminal_size().columns - indent)
    console = Console(width=width, force_terminal=True, color_system="256", no_color=False, legacy_windows=False)
    lines = []
    highlighted = False
    for segments in console.render_lines(FaithfulMarkdown(text), pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        for start, end in all_spans(line.plain, terms):
            line.stylize("bold yellow", start, end)
            highlighted = True
        parts = (
            part.style.render(part.text, color_system=ColorSystem.EIGHT_BIT) if part.style else part.text
            for part in line.render(console)
        )
        lines.append("".join(parts))
    if not highlighted and all_spans(text, terms):  # The match lay in the markup, or was wrapped.
        return None
    return "\n".join(lines).strip("\n").replace("\n", "\n" + " " * indent)
