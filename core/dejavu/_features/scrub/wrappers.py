"""Agents mark what they inject by how a text starts and ends. An edit must not turn it into speech, or the reverse."""

import re

from dejavu._sources.content import INJECTED_PREFIXES

_OPENING = re.compile("|".join([r"<[a-zA-Z]+[_-][\w-]+>", *map(re.escape, INJECTED_PREFIXES), r"<image name="]))
_CLOSING = re.compile(r"</[a-zA-Z]+[_-][\w-]+>$")
_LONGEST_MARK = 80


def with_wrapper_kept(before: str, after: str, placeholder: str) -> str:
    old = before.strip()
    new = after.strip()
    if opening := _OPENING.match(old):
        if not new.startswith(opening[0]):
            after = opening[0] + after
    elif (new.startswith("<") and not old.startswith("<")) or _OPENING.match(new):
        after = f"{placeholder}\n{after}"
    if opening and (closing := _CLOSING.search(old[-_LONGEST_MARK:])) and not new.endswith(closing[0]):
        after += closing[0]
    return after
