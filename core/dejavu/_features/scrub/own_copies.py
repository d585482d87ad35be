"""dejavu's own stores hold text from the history too, so a scrub purges them and then searches them.

To take part, add a module to `STORES` and give it the functions of `OwnStore`.
"""

from __future__ import annotations

from typing import Protocol

from dejavu._base.environment import Environment
from dejavu._features.mentor import purge as mentor_graph
from dejavu._features.scrub import own_archive, own_briefs, own_derived, own_marks, own_notes
from dejavu._sessions.removal import Removal


class OwnStore(Protocol):
    def files(self, env: Environment) -> list[str]:
        """The store's files and folders, whether or not they exist.

        They are searched after the purge, through zstd, JSON escapes and base64, and named if they hold the text.
        """

    def purge(self, env: Environment, removal: Removal) -> object:
        """Remove every text for which `removal.is_in`, and whatever was copied or derived from `removal.sessions`.

        Dropped events may match no text, so both are needed. Leave nothing in free pages or journals, which a
        `UserData` store sees to. Create no store. If it raises `DejavuError` or `OSError`, the scrub goes on and names
        the store with the error.
        """


#: Each with what the user calls it. They are purged in this order, after the agents' files.
STORES: dict[str, OwnStore] = {
    # A store that others read sessions from comes first.
    "the archive's work folder": own_archive,
    "dejavu's marks": own_marks,
    # A store that is derived from sessions comes last.
    "dejavu's cache of what it worked out": own_derived,
    "the briefs of `resume --in`": own_briefs,
    "the mentor's graph": mentor_graph,
    "the hooks' notes": own_notes,
}
