"""Changing a file that is the user's, such as an agent's settings. These are often links into a dotfiles repository."""

from __future__ import annotations

import os
import shutil
import stat
import sys

from dejavu._base.files import remove_if_present, replace, write_private


def rewrite(path: str, data: bytes, private: bool = False) -> None:
    """Its links and owner stay, and so does its mode unless it is to be `private`. A new file is private."""
    path = os.path.realpath(path)
    try:
        info = os.stat(path)
    except FileNotFoundError:
        write_private(path, data)
        return
    if not stat.S_ISREG(info.st_mode):
        raise OSError("it is not a regular file")
    if private:
        os.chmod(path, 0o600)
    if info.st_nlink > 1 or not _replaced(path, data, info):
        _overwrite(path, data)


def remove(path: str) -> None:
    """Remove a file that we wrote. A symbolic link to it is the user's, so that stays."""
    remove_if_present(os.path.realpath(path))


def is_linked(path: str) -> bool:
    return os.path.islink(path) or (os.path.exists(path) and os.stat(path).st_nlink > 1)


def _replaced(path: str, data: bytes, info: os.stat_result) -> bool:
    """In one step. False if we may not make a file like it in its folder."""
    draft = f"{path}.{os.urandom(4).hex()}.dejavu"
    try:
        write_private(draft, data)
        if sys.platform != "win32":
            os.chown(draft, info.st_uid, info.st_gid)
        shutil.copystat(path, draft)  # With its extended attributes, which hold access lists.
        os.utime(draft)
        replace(draft, path)
    except PermissionError:
        return False
    finally:
        remove_if_present(draft)
    return True


def _overwrite(path: str, data: bytes) -> None:
    """It grows first, so that a full disk stops us before any old byte is lost."""
    with open(path, "r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        try:
            _write_at(file.fileno(), size, data[size:])
        except OSError:
            file.truncate(size)
            raise
        _write_at(file.fileno(), 0, data[:size])
        file.truncate(len(data))


def _write_at(descriptor: int, start: int, data: bytes) -> None:
    os.lseek(descriptor, start, os.SEEK_SET)
    while data:
        data = data[os.write(descriptor, data) :]
    os.fsync(descriptor)
