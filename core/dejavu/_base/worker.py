"""The other end of `parallel`. It is apart so that a worker imports no more than it needs."""

import pickle
import signal
import sys

from dejavu._base.allocation import tune_allocation


def serve() -> None:
    """A worker's life. It ends when its parent does, since that closes the pipe."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_allocation()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, batch = pickle.load(sys.stdin.buffer)
        try:
            reply = pickle.dumps((True, function(batch)))
        except Exception as error:
            reply = pickle.dumps((False, error))
        sys.stdout.buffer.write(reply)
        sys.stdout.buffer.flush()
