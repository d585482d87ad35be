"""DeepSeek Harness. A session is a folder, with a log for each version of the format that it has had."""

from __future__ import annotations

import os

from dejavu._base.model import Session, Store
from dejavu._sources.base import Resume
from dejavu._sources.files import stem, walk
from dejavu._sources.jsonl import JsonlSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore


def _version_of(path: str) -> int:
    """Of `session.jsonl` or `session.v4.jsonl`, packed or not; -1 for any other file."""
    name = stem(path)
    number = "0" if name == "session" else name.removeprefix("session.v")
    return int(number) if number != name and number.isdecimal() else -1


class DeepSeek(JsonlSource):
    name = "deepseek"
    title = "DeepSeek Harness"
    dashes_for_slashes = True
    endings = (".jsonl", ".jsonl.zstd")
    markers = (".dsh/sessions",)
    session_variables = ("DSH_SESSION_ID",)
    home_variable = ("DSH_HOME", ".dsh")
    reader_class = "deepseek.reader.DeepSeekReader"
    scrubber_class = "deepseek.scrubbing.DeepSeekScrubber"
    store_below = ("sessions",)
    skills_below = ("skills",)

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        logs = walk(store, store.path, self.endings, problems)
        newest = {os.path.dirname(path): path for path in sorted(logs, key=_version_of) if _version_of(path) >= 0}
        return {path: logs[path] for path in newest.values()}

    def identify(self, session: Session) -> None:
        session.id = os.path.basename(os.path.dirname(session.locator))

    def side_paths(self, session: Session) -> list[str]:
        return []

    def resume(self, session: Session) -> Resume | None:
        """Its only screen is a web page, which lists the sessions and cannot be told to open one."""
        return Resume(["dsh", "web"], self.profile_variables(session))
