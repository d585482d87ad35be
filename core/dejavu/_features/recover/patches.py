"""One file's change in the form that `git apply` takes."""

from __future__ import annotations

from collections.abc import Iterator

from dejavu._facts.files.comparing import Block, changed_blocks, lines_with_ends

_CONTEXT_LINES = 3
_ESCAPES = {**{code: f"\\{code:03o}" for code in (*range(32), 127)}, ord('"'): '\\"', ord("\\"): "\\\\"}


def patch_of(old_path: str, new_path: str, before: str | None, after: str | None) -> tuple[str, int, int]:
    """With how many lines it adds and removes. A text is None where there is no file."""
    old, new = lines_with_ends(before or ""), lines_with_ends(after or "")
    blocks = changed_blocks(old, new)
    old_name, new_name = _quoted("a/" + old_path), _quoted("b/" + new_path)
    header = [f"diff --git {old_name} {new_name}"]
    if before is None or after is None:
        header.append(f"{'new' if before is None else 'deleted'} file mode 100644")
    elif old_path != new_path:
        header += [f"rename from {_quoted(old_path)}", f"rename to {_quoted(new_path)}"]
    if blocks:
        for sign, name, text in (("---", old_name, before), ("+++", new_name, after)):
            header.append(f"{sign} /dev/null" if text is None else f"{sign} {name}" + "\t" * (" " in name))
    body = "".join(line for group in _grouped(blocks) for line in _hunk(group, old, new))
    added, removed = sum(len(block.new) for block in blocks), sum(len(block.old) for block in blocks)
    return "\n".join(header) + "\n" + body, added, removed


def _quoted(path: str) -> str:
    escaped = path.translate(_ESCAPES)
    return path if escaped == path else f'"{escaped}"'


def _grouped(blocks: list[Block]) -> list[list[Block]]:
    groups: list[list[Block]] = []
    for block in blocks:
        if groups and block.old.start - groups[-1][-1].old.stop <= 2 * _CONTEXT_LINES:
            groups[-1].append(block)
        else:
            groups.append([block])
    return groups


def _hunk(blocks: list[Block], old: list[str], new: list[str]) -> Iterator[str]:
    first, last = blocks[0], blocks[-1]
    lead, trail = min(_CONTEXT_LINES, first.old.start), min(_CONTEXT_LINES, len(old) - last.old.stop)
    old_span = _span(first.old.start - lead, last.old.stop + trail)
    yield f"@@ -{old_span} +{_span(first.new.start - lead, last.new.stop + trail)} @@\n"
    done = first.old.start - lead
    for block in blocks:
        yield from _signed(" ", old[done : block.old.start])
        yield from _signed("-", old[block.old.start : block.old.stop])
        yield from _signed("+", new[block.new.start : block.new.stop])
        done = block.old.stop
    yield from _signed(" ", old[done : done + trail])


def _span(start: int, stop: int) -> str:
    return f"{start + (stop > start)},{stop - start}"


def _signed(sign: str, lines: list[str]) -> Iterator[str]:
    return (sign + line + ("" if line.endswith("\n") else "\n\\ No newline at end of file\n") for line in lines)
