"""The way in to the index: refresh it, ask it something, and cope with whatever is wrong with it."""

from __future__ import annotations

from collections.abc import Callable

from dejavu._base.briefs import prune_briefs
from dejavu._base.environment import Environment
from dejavu._base.errors import DamagedIndexError, DejavuError, IndexUnavailableError
from dejavu._index.bloom import add_bloom_filters
from dejavu._index.database import IndexErrors, discard, identity, open_index
from dejavu._index.exclusions import discard_if_outdated, require_exclusions
from dejavu._index.listing import StoreListings
from dejavu._index.refresh import Refreshed, deepen, refresh
from dejavu._index.stores import existing_stores
from dejavu._index.view import IndexView, TooShallowError
from dejavu._sources.discovery import places, source_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Answer = TypeVar("Answer")


def query_index(
    env: Environment,
    sources: list[str],
    question: Callable[[IndexView], Answer],
    *,
    use_index: bool = True,
    needs_store: bool = True,
    depth: int = 0,
) -> tuple[Answer, Refreshed]:
    """The answer to a question about the sources as they are now.

    The question may be asked more than once, so it must only read. Giving the `depth` that it needs spares a pass
    over the stores. If the index cannot be used, a temporary one is, which gives the same answer more slowly.
    """
    stores = existing_stores(env, sources)
    if needs_store and not stores:
        looked = ", ".join(store.path for store in places(env, sources))
        raise DejavuError(f"no agent history found. Looked in: {looked}")
    listings = StoreListings(env, stores)
    if use_index:
        try:
            return ask_index(env, listings, question, depth=depth)
        except IndexUnavailableError as error:
            env.warn(f"{error}; reading the stores directly")
            listings = StoreListings(env, stores)
    return _ask(env, "", listings, question, False, depth)


def query_stale_index(env: Environment, source: str | None, question: Callable[[IndexView], Answer]) -> Answer | None:
    """The answer without a refresh, of one source or of all. None if the index cannot be used."""
    discard_if_outdated(env)
    if not identity(env.index_path):
        return None
    try:
        with IndexErrors(env.index_path):
            connection = open_index(env.index_path)
            try:
                require_exclusions(env, connection)
                with IndexView(env, connection, existing_stores(env, source_names(source))) as view:
                    return question(view)
            finally:
                connection.close()
    except IndexUnavailableError:
        return None


def ask_index(
    env: Environment,
    listings: StoreListings,
    question: Callable[[IndexView], Answer],
    force: bool = False,
    depth: int = 0,
) -> tuple[Answer, Refreshed]:
    """Ask the index file itself, building it anew if it is damaged."""
    path = env.index_path
    known = identity(path)
    try:
        return _ask(env, path, listings, question, force, depth)
    except DamagedIndexError:
        with IndexErrors(path):
            discard(path, known)
        return _ask(env, path, StoreListings(env, listings.stores), question, force, depth)


def _ask(
    env: Environment,
    path: str,
    listings: StoreListings,
    question: Callable[[IndexView], Answer],
    force: bool,
    depth: int,
) -> tuple[Answer, Refreshed]:
    with IndexErrors(path):
        connection = open_index(path)
        try:
            prune_briefs(env)
            require_exclusions(env, connection)
            view = IndexView(env, connection, listings.stores)
            view.is_lasting = bool(path)
            early: list[Answer] = []
            with view:
                generation = view.generation
                is_shallow = not view.reaches(depth)
                if listings.in_background and not is_shallow:  # Mostly nothing has changed, and this answer stands.
                    try:
                        early.append(question(view))
                    except IndexUnavailableError:
                        raise
                    except (DejavuError, TooShallowError):
                        pass
            if is_shallow:
                deepen(env, connection, path, listings.stores, depth)
            refreshed = refresh(env, connection, path, listings, force)
            with view:
                answer = early[0] if early and view.generation == generation else question(view)
            if path and generation:
                add_bloom_filters(env, connection, path, view.filtered)
            return answer, refreshed
        except TooShallowError as error:
            if depth >= error.depth:
                raise
            depth = error.depth
        finally:
            connection.close()
    return _ask(env, path, StoreListings(env, listings.stores), question, force, depth)
