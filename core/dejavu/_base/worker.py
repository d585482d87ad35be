"""The other end of `parallel`. It is apart so that a worker imports no more than it needs."""

import gc
import pickle
import signal
import sys


def serve() -> None:
    """A worker's life. It ends when its parent does, since that closes the pipe."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)  # Decoding makes many objects and few cycles.
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, batch = pickle.load(sys.stdin.buffer)
        try:
            reply = pickle.dumps((True, function(batch)))
        except Exception as error:
            reply = pickle.dumps((False, error))
        sys.stdout.buffer.write(reply)
        sys.stdout.buffer.flush()
