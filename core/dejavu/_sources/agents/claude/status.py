"""Claude Code keeps `sessions/<pid>.json` for each of its processes. The `.key` file beside it stays unread."""

from __future__ import annotations

import os
import sys

from dejavu._base.disk import names_in, side_bytes
from dejavu._base.environment import Environment
from dejavu._base.ids import is_uuid
from dejavu._base.model import Json
from dejavu._base.text.inert import one_line
from dejavu._base.times import from_epoch_ms
from dejavu._sources.liveness import may_live

TYPE_CHECKING = False
if TYPE_CHECKING:
    import psutil

    from dejavu._sources.running import Running, Status

_STATUSES: dict[str, Status] = {"busy": "working", "waiting": "waiting", "idle": "idle", "shell": "idle"}
_FILE_BYTES = 65_536
_REASON_CHARS = 200
#: A process writes its file soon after it starts, unless a first question holds it up.
_LONGEST_START_SECONDS = 3600
_CLOCK_SLACK_SECONDS = 2


def running_in(env: Environment, folder: str, only: str, with_panes: bool) -> list[Running]:
    found = []
    for name in names_in(folder, ".json"):
        number = name.removesuffix(".json")
        if not (number.isdecimal() and int(number) and may_live(int(number))):
            continue
        data = side_bytes(os.path.join(folder, name), _FILE_BYTES)
        if ascii(only)[1:-1].encode() in data and (running := _running(env, int(number), data, with_panes)):
            found.append(running)
    return found


def _running(env: Environment, pid: int, data: bytes, with_pane: bool) -> Running | None:
    import json

    from dejavu._sources.processes import living

    try:
        record = json.loads(data)
        status = _STATUSES[record["status"]]
        name = record["sessionId"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    if record.get("pid") != pid or not (isinstance(name, str) and is_uuid(name)):
        return None
    if not (process := living(pid)) or not _wrote(process, record):
        return None
    since = from_epoch_ms(record.get("statusUpdatedAt"))
    running: Running = {"source": "claude", "id": name, "status": status, "since": since, "pid": pid, "shared": False}
    reason = record.get("waitingFor")
    if status == "waiting" and isinstance(reason, str) and 0 < len(reason) <= _REASON_CHARS:
        running["waitingFor"] = one_line(reason)
    if with_pane and record.get("entrypoint", "cli") == "cli":  # The others have no screen.
        from dejavu._sources.panes import pane_of

        if pane := pane_of(env, process):
            running["pane"] = pane
    return running


def _wrote(process: psutil.Process, record: Json) -> bool:
    """Whether it is the process that wrote the record, and not a later one with its pid."""
    import psutil

    from dejavu._sources.processes import started_at

    started = started_at(process)
    if sys.platform == "linux" and "procStart" in record:  # In clock ticks since the boot.
        return str(round((started - psutil.boot_time()) * os.sysconf("SC_CLK_TCK"))) == str(record["procStart"])
    written = record.get("startedAt")
    earliest, latest = started - _CLOCK_SLACK_SECONDS, started + _LONGEST_START_SECONDS
    return isinstance(written, int) and earliest * 1000 <= written <= latest * 1000
