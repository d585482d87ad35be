"""The line that tells of a newer release, and the record that limits looking for one to once a day."""

from __future__ import annotations

import os

from dejavu import __version__
from dejavu._base.config import read_config
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.files import write_private
from dejavu._base.text.jsontext import compact
from dejavu._base.text.versions import is_newer, numbers_of

OPT_OUT = "DEJAVU_NO_UPDATE_CHECK"
_DAY_MS = 86_400_000
_LOOKUP_SECONDS = 2


def notice(env: Environment) -> str:
    """Empty if there is nothing to tell. Never raises: the command has done its work already."""
    if env.get(OPT_OUT) not in ("", "0"):
        return ""
    latest, is_fresh = _remembered(env)
    # It is recorded first: a lookup that is interrupted, or that could not be recorded, would be made by every command.
    if not is_fresh and remember(env, latest) and (found := _look_up(env)):
        remember(env, latest := found)
    if not is_newer(latest, __version__):
        return ""
    return (
        f"dejavu {latest} is out, and this is {__version__}: run `dejavu self-update` ({OPT_OUT}=1 stops this notice)"
    )


def remember(env: Environment, latest: str) -> bool:
    record = {"checkedAt": round(env.clock() * 1000), "latest": latest, "current": __version__}
    try:
        write_private(_record_path(env), compact(record).encode())
    except OSError:
        return False
    return True


def _record_path(env: Environment) -> str:
    return os.path.join(env.state_folder, "update-check.json")


def _remembered(env: Environment) -> tuple[str, bool]:
    try:
        record = read_config(_record_path(env))
    except DejavuError:
        record = {}
    latest = record.get("latest")
    checked = record.get("checkedAt")
    if not isinstance(latest, str) or not numbers_of(latest):
        return __version__, False
    is_recent = isinstance(checked, (int, float)) and env.clock() * 1000 - _DAY_MS <= checked <= env.clock() * 1000 + 1
    return latest, is_recent and record.get("current") == __version__


def _look_up(env: Environment) -> str:
    """In a thread, since no timeout covers looking up a host's name."""
    import threading

    from dejavu._services.releases import latest_release

    found = [""]

    def ask() -> None:
        try:
            found[0] = latest_release(env.release_feed, _LOOKUP_SECONDS).version
        except DejavuError:
            pass

    asking = threading.Thread(target=ask, daemon=True)
    asking.start()
    try:
        asking.join(_LOOKUP_SECONDS)
    except KeyboardInterrupt:
        pass
    return found[0]
