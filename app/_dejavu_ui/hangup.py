"""Ending when the terminal does. Textual would wait for ever to write its goodbye, and read in a loop meanwhile."""

import atexit
import os
import select
import signal
import sys
import threading


def end_with_terminal() -> None:
    if sys.platform == "win32":
        return
    signalled, tell = os.pipe()
    signal.signal(signal.SIGHUP, lambda *_: os.write(tell, b"!"))
    # The signal reaches only the processes that a shell passes it to, so the terminal is watched too.
    poll = select.poll()
    poll.register(signalled, select.POLLIN)
    poll.register(sys.stdin, select.POLLHUP)

    def watch() -> None:
        while all(events == select.POLLNVAL for _, events in poll.poll()):  # macOS cannot poll a terminal.
            poll.unregister(sys.stdin)
        try:
            atexit._run_exitfuncs()  # These remove the demo and any temporary index.
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
