"""The folders that a transcript's text names, for a store that knows a session's own only by a hash or a last name."""

from __future__ import annotations

import re

from dejavu._base.disk import side_bytes

#: Within a JSON string. A space may be part of a name, or end the path.
_PATH = re.compile(r"""(?<![\w/.~-])(?:/|[A-Za-z]:\\\\)(?:[^"\\\n`']|\\\\){1,400}""")
_END = re.compile(r"[/\\ ]|$")


def folders_named_in(transcript: str) -> list[str]:
    """Each beginning of each absolute path, once, in order of appearance and shortest first."""
    text = side_bytes(transcript).decode("utf-8", "replace")
    paths = dict.fromkeys(path.replace("\\\\", "\\") for path in _PATH.findall(text))
    return list(dict.fromkeys(path[: end.start()] for path in paths for end in _END.finditer(path, 1)))
