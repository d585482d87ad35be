"""What dejavu itself still holds of a scrubbed text: in backups, in the index and in its other stores."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.text.finder import Finder
from dejavu._features.scrub import own_vectors
from dejavu._features.scrub.backups import HOLDS_THE_TEXT, earlier_backups
from dejavu._features.scrub.own_copies import STORES, OwnStore
from dejavu._features.scrub.sweep import SweptFile, files_below, sweep
from dejavu._index.purge import index_paths, purge_index
from dejavu._sessions.removal import Removal

PURGING = "Purging dejavu's own copies"


def unsearched(error: str) -> str:
    return f"it could not be searched: {error}"


def in_earlier_backups(env: Environment, finder: Finder, isolated: bool) -> dict[str, str]:
    folders = {path: folder for folder in earlier_backups(env) for path in files_below(folder, {})}
    hits = sweep(env, [SweptFile(path, finder) for path in folders], isolated)
    return {folders[path]: HOLDS_THE_TEXT for path in hits}


def purge_own_stores(env: Environment, removal: Removal, finder: Finder, isolated: bool) -> dict[str, str]:
    """Returns the files that still hold what `finder` looks for, and why."""
    env.report(PURGING, 0, 0)
    remaining: dict[str, str] = {}
    names: dict[str, str] = {}

    def purge(name: str, store: OwnStore) -> None:
        roots = store.files(env)
        try:
            store.purge(env, removal)
        except (DejavuError, OSError) as error:
            remaining[roots[0]] = f"{name} could not be purged: {reason(error)}"
        problems: dict[str, str] = {}
        names.update({path: name for root in roots for path in files_below(root, problems)})
        remaining.update({path: unsearched(error) for path, error in problems.items()})

    for name, store in STORES.items():
        purge(name, store)
    for index in index_paths(env):  # Only now, since purging another store may read the index, which fills it again.
        try:
            purge_index(env, index, finder.needles, [session.locator for session in removal.sessions])
        except DejavuError as error:
            remaining[index] = f"the index could not be purged: {error}"
        names |= dict.fromkeys(files_below(index, {}), "the index")
    purge("the vectors of sessions", own_vectors)  # They follow the index.
    for path, hit in sweep(env, [SweptFile(path, finder) for path in names], isolated).items():
        why = f"it is part of {names[path]}, and " + (
            "the text could not be removed from it" if removal.everywhere else "may hold another session: use --all"
        )
        remaining.setdefault(path, unsearched(hit.error) if hit.error else why)
    return remaining
