"""dejavu's own stores hold text from the history too, so a scrub purges them and then searches them.

To take part, add a module to `STORES` and give it the functions of `OwnStore`.
"""

from __future__ import annotations

from importlib import import_module
from typing import Protocol, cast

from dejavu._base.environment import Environment
from dejavu._features.scrub.removal import Removal

#: Modules, each with what the user calls its store. They are purged in this order, after the agents' files.
STORES: dict[str, str] = {
    # A store that others read sessions from comes first.
    "dejavu._features.scrub.own_archive": "the archive's work folder",
    "dejavu._features.scrub.own_marks": "dejavu's marks",
    # A store that is derived from sessions comes last.
    "dejavu._features.scrub.own_derived": "dejavu's cache of counts",
    "dejavu._features.mentor.purge": "the mentor's graph",
}


class OwnStore(Protocol):
    def files(self, env: Environment) -> list[str]:
        """The store's files and folders, whether or not they exist.

        They are searched after the purge, through zstd, JSON escapes and base64, and named if they hold the text.
        """

    def purge(self, env: Environment, removal: Removal) -> bool:
        """Remove every text for which `removal.is_in`, and whatever was copied or derived from `removal.sessions`.

        Dropped events may match no text, so both are needed. Leave nothing in free pages or journals, which a
        `UserData` store sees to. Create no store. Returns whether anything changed. If it raises `DejavuError` or
        `OSError`, the scrub goes on and names the store with the error.
        """


def own_stores() -> list[tuple[str, OwnStore]]:
    return [(name, cast("OwnStore", import_module(module))) for module, name in STORES.items()]
