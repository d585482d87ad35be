"""OpenCode 2 runs every turn in one service. Asking that could start it, so its database is read instead.

Neither tells which sessions a terminal shows, and a request for permission looks like a running tool.
"""

from __future__ import annotations

import os

from dejavu._base.disk import stamp_files
from dejavu._base.errors import UnreadableError
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._base.sqlite import columns
from dejavu._base.times import from_epoch_ms
from dejavu._sources.liveness import may_run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._sources.running import Running

#: The times alone stay busy after a question was dismissed.
_OPEN_TURNS = """SELECT s.id, s.time_busy, m.id FROM session_v2 s JOIN session_message m ON m.id = (
    SELECT id FROM session_message WHERE session_id = s.id ORDER BY seq DESC LIMIT 1
) WHERE s.time_busy > coalesce(s.time_idle, 0) AND ?1 IN ('', s.id) AND m.type != 'idle'
AND NOT (m.type = 'assistant' AND json_extract(m.data, '$.error') IS NOT NULL)"""
_ASKS = """SELECT 1 FROM session_message m, json_each(m.data, '$.content') part WHERE m.id = ?
AND json_extract(part.value, '$.name') = 'question' AND json_extract(part.value, '$.state.status') = 'running'"""


def running_in(source: str, path: str, only: str) -> list[Running]:
    try:
        with ReadOnlyDatabase(path) as database:
            if not columns(database, "session_v2") >= {"time_busy", "time_idle"}:
                return []
            turns = [
                (name, since, database.execute(_ASKS, (message,)).fetchone())
                for name, since, message in database.execute(_OPEN_TURNS, (only,)).fetchall()
            ]
    except UnreadableError:
        return []
    if not (turns and may_run(source) and (pid := _service_of(source, path))):
        return []
    from dejavu._sources.running import ANSWER

    found: list[Running] = []
    for name, since, asks in turns:
        found.append(
            {
                "source": source,
                "id": name,
                "status": "working",
                "since": from_epoch_ms(since),
                "pid": pid,
                "shared": True,
            }
        )
        if asks:
            found[-1].update({"status": "waiting", "waitingFor": ANSWER})
    return found


def _service_of(program: str, path: str) -> int:
    from dejavu._sources import processes

    real = os.path.realpath(path)
    for process in processes.named(program, stamp_files(path + "-shm")):
        if "--service" in processes.arguments_of(process) and real in processes.files_of(process):
            return process.pid
    return 0
