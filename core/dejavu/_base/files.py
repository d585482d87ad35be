"""Private folders and files, and a lock that the operating system releases when its holder dies."""

from __future__ import annotations

import os
import sys
import time

_REPLACE_RETRIES = 40 if sys.platform == "win32" else 0


def make_private_folder(path: str) -> None:
    """Create a folder and its missing parents with mode 0700. Folders that exist are left as they are."""
    if os.path.isdir(path):
        return
    parent = os.path.dirname(path)
    if parent != path:
        make_private_folder(parent)
    try:
        os.mkdir(path, 0o700)
    except FileExistsError:
        if not os.path.isdir(path):
            raise


def open_private(path: str, flags: int = os.O_RDWR) -> int:
    """A descriptor of the file, which is created with mode 0600 if it is missing."""
    make_private_folder(os.path.dirname(path))
    return os.open(path, flags | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)


def write_private(path: str, data: bytes) -> None:
    """Replace a file in one step: after a crash it is whole, old or new."""
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(open_private(temporary, os.O_WRONLY | os.O_EXCL), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        replace(temporary, path)
    except BaseException:
        remove_if_present(temporary)
        raise


def replace(draft: str, path: str) -> None:
    """Like `os.replace`. Windows refuses while a reader or a virus scanner has either file open, so there it waits."""
    for _ in range(_REPLACE_RETRIES):
        try:
            return os.replace(draft, path)
        except PermissionError:
            time.sleep(0.05)
    return os.replace(draft, path)


def remove_if_present(path: str) -> None:
    try:
        os.remove(path)
    except FileNotFoundError:
        pass


def try_lock(descriptor: int) -> bool:
    """Take an exclusive lock on an open file without waiting. Closing the file releases it."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
