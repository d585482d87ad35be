"""A change to one file, from the diff that an agent stored after making it."""

from __future__ import annotations

from dejavu._sources.diffs import FileEdit, lines_of, starts_in


def edit_in(path: str, diff: str) -> FileEdit | None:
    """None if the unified diff has no hunk."""
    lines = lines_of(diff)
    first = next((at for at, line in enumerate(lines) if line.startswith("@@")), None)
    if first is None:
        return None
    kept = (line or " " for line in lines[first + 1 :] if line[:1] in "+- " or line.startswith("@@"))
    changes = ["@@" if line.startswith("@@") else line for line in kept]
    while changes and changes[-1] == " ":
        changes.pop()
    is_new = lines[first].startswith(("@@ -0,0 ", "@@ -1,0 ")) and all(line.startswith("+") for line in changes)
    return FileEdit(path, "write" if is_new else "edit", tuple(changes), starts=starts_in(diff))
