"""Text for a terminal: always inert, and coloured if asked."""

from __future__ import annotations

from collections.abc import Sequence

from dejavu._base.text.inert import inert, one_line
from dejavu._base.text.matching import all_spans
from dejavu._sources import SOURCES

_STYLES = {
    "bold": "1", "dim": "2", "error": "31", "good": "32", "warning": "33", "match": "1;33", "command": "32",
    "user": "1;36", "assistant": "1;35", "thinking": "3;34", "tool": "34", "output": "34",
}  # fmt: skip
_SOURCE_COLOURS = (173, 36, 135, 168, 33, 208, 160, 142, 68, 105, 71, 31, 137)
_RULE_CELLS = 60


class Paint:
    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled

    def __call__(self, text: str, style: str = "") -> str:
        return self._styled(inert(text), _STYLES.get(style, ""))

    def line(self, text: str, style: str = "") -> str:
        """Text that must stay on one line, such as a title or a path."""
        return self(one_line(text) if "\n" in text else text, style)

    def source(self, name: str, text: str = "") -> str:
        """A source's name, or other text, in that source's colour."""
        colour = _SOURCE_COLOURS[list(SOURCES).index(name) % len(_SOURCE_COLOURS)]
        return self._styled(inert(text) or name, f"1;38;5;{colour}")

    def label(self, name: str, value: str, style: str = "") -> str:
        return f"{self(name + ':', 'dim')} {self.line(value, style)}"

    def separated(self, sections: Sequence[str]) -> str:
        rule = self("─" * _RULE_CELLS, "dim") if self.enabled else "---"
        return f"\n\n{rule}\n\n".join(sections)

    def literal(self, text: str, terms: Sequence[str] = (), indent: int = 0) -> str:
        """Text as it is, with the terms highlighted. In colour, later lines hang by `indent`."""
        text = inert(text)
        if not self.enabled:
            return text
        pieces = []
        done = 0
        for start, end in all_spans(text, terms):
            pieces += [text[done:start], self._styled(text[start:end], _STYLES["match"])]
            done = end
        return "".join([*pieces, text[done:]]).replace("\n", "\n" + " " * indent)

    def prose(self, text: str, terms: Sequence[str] = (), indent: int = 0) -> str:
        """Like `literal`, but in colour its Markdown is rendered."""
        if self.enabled and _may_be_markdown(text):
            from dejavu._cli.markdown import render_markdown

            rendered = render_markdown(inert(text), terms, indent)
            if rendered is not None:
                return rendered
        return self.literal(text, terms, indent)

    def _styled(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.enabled and code and text else text


def _may_be_markdown(text: str) -> bool:
    """Rendering needs slow imports, which plain sentences can do without."""
    lines = "\n" + text
    return any(
        mark in lines for mark in ("`", "*", "~~", "](", " _", "\n_", "\n#", "\n- ", "\n>", "\n|", "\n1.", "\n---")
    )
