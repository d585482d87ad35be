"""A note's frontmatter. It is read as `key: value` lines, not as YAML, which agents often write wrongly."""

from __future__ import annotations

_BLOCK_SCALARS = ("|", ">", "|-", ">-", "|+", ">+")


class Frontmatter:
    __slots__ = ("lines", "closed", "body")

    def __init__(self, content: str) -> None:
        #: What follows an opening `---`, up to the closing one or, without that, to the end.
        self.lines: list[str] = []
        self.closed = False
        self.body = content
        if not content.startswith("---"):
            return
        first, _, rest = content.partition("\n")
        if first.rstrip() != "---":
            return
        rest = f"\n{rest}\n"
        at = 0
        while (at := rest.find("\n---", at)) >= 0:
            end = rest.find("\n", at + 1)
            if not rest[at + 4 : end].strip():
                self.lines = rest[:at].split("\n")[1:]
                self.closed = True
                self.body = rest[end + 1 : -1]
                return
            at = end
        self.lines = rest[1:-1].split("\n")

    def value(self, key: str, any_depth: bool = False) -> str | None:
        """The first that is not empty."""
        for at, line in enumerate(self.lines if self.closed else ()):
            if key in line:
                name, has_colon, value = (line.lstrip() if any_depth else line).partition(":")
                if has_colon and name.rstrip() == key:
                    value = value.strip()
                    value = " ".join(self._below(at)).strip() if value in _BLOCK_SCALARS else unquoted(value)
                    if value:
                        return value
        return None

    def values(self, key: str) -> list[str]:
        """One value, a comma list with or without brackets, or `- item` lines."""
        listed = (self.value(key) or "").removeprefix("[").removesuffix("]").split(",")
        items = [line[1:] for entry in self.entries(key) for line in entry[1:] if line.startswith("-")]
        return [value for item in listed + items if (value := unquoted(item.strip()).strip("\"'"))]

    def entries(self, key: str) -> list[list[str]]:
        """Each line with that key, and the lines that continue it, all trimmed."""
        starts = [at for at, line in enumerate(self.lines) if unquoted(line.partition(":")[0].rstrip()) == key]
        return [[self.lines[at], *self._below(at)] for at in starts]

    def _below(self, at: int) -> list[str]:
        end = at + 1
        value = self.lines[at].partition(":")[2].strip()
        open_quote = value[0] if value.startswith(("'", '"')) and value[0] not in value[1:] else ""
        while end < len(self.lines) and (open_quote or not is_plain_pair(self.lines[end])):
            open_quote = "" if open_quote in self.lines[end] else open_quote
            end += 1
        return [line.strip() for line in self.lines[at + 1 : end] if line.strip()]


def unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def is_plain_pair(line: str) -> bool:
    """An unindented `key: value` whose key needs no YAML parser."""
    key, has_colon, value = line.partition(":")
    if not has_colon or key[:1].isspace() or key.startswith("- ") or value[:1].strip():
        return False
    key = unquoted(key.rstrip())
    return bool(key) and all(char.isalnum() or char in " _-." for char in key)
