"""Slow calls off the screen's thread."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")


def started(work: Callable[[], Result]) -> Future[Result]:
    """In a daemon thread, since an executor's thread would hold up quitting until its work was done."""
    future: Future[Result] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


async def in_thread(work: Callable[[], Result]) -> Result:
    return await asyncio.wrap_future(started(work))
