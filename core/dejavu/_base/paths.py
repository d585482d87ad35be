"""Comparing paths, and writing them for a person."""

from __future__ import annotations

import os

from dejavu._base.text.matching import fold


def path_key(path: str) -> str:
    """One spelling of a path that was typed or recorded on any system, for a comparison that forgives case."""
    key = fold(path).decode().replace("\\", "/")
    if key.startswith("//?/unc/"):
        return "//" + key.removeprefix("//?/unc/")
    return key.removeprefix("//?/")


def plain_path(path: str) -> str:
    """A Windows folder as one name: editors record its drive in lower case, and some programs add a prefix."""
    if path.startswith("\\\\?\\"):
        path = "\\\\" + path[8:] if path[4:8] == "UNC\\" else path[4:]
    if path[1:3] in (":\\", ":/"):
        return path[0].upper() + path[1:].replace("/", "\\")
    return path


def system_key(path: str) -> str:
    """Equal for two spellings of one folder, by this system's rules."""
    return os.path.normcase(os.path.normpath(plain_path(path)))


def is_within(path: str, folder: str) -> bool:
    path = os.path.normcase(plain_path(path))
    folder = os.path.normcase(plain_path(folder))
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def is_local(path: str) -> bool:
    """Whether the disk may be asked about it. A look at a network share can hang."""
    return os.path.isabs(path) and not path.startswith(("//", "\\\\")) and "\0" not in path


def exists_as_spelt(path: str) -> bool:
    """Windows ignores spaces after a name, so there it would find a file that has none."""
    return os.path.lexists(path) and not (os.name == "nt" and path.endswith(" "))


def name_of(path: str) -> str:
    """The last name in a path of any system."""
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2] or path


def below_home(path: str, home: str) -> str:
    """A path without its leading home folder. Other paths stay as they are."""
    prefix = home.rstrip("/\\")
    if prefix and path.replace(os.sep, "/").startswith(prefix.replace(os.sep, "/") + "/"):
        return path[len(prefix) + 1 :] or path
    return path


def with_tilde(path: str, home: str) -> str:
    """A path with `~` for its leading home folder."""
    if path == home:
        return "~"
    below = below_home(path, home)
    return path if below == path else "~" + path[-len(below) - 1 :]


def is_temporary(path: str) -> bool:
    """Whether it lies in a system's folder for temporary files. It may be a path of another machine."""
    path = path.replace("\\", "/").removeprefix("/private")
    return path.startswith(("/tmp/", "/var/tmp/", "/var/folders/")) or "/AppData/Local/Temp/" in path
