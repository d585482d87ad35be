"""Finding stores and their transcript files, noticing that they changed, and reading ids from their paths."""

from __future__ import annotations

import os
import stat

from dejavu._base.disk import side_bytes, stamp_files, stamp_of, subfolders
from dejavu._base.environment import Environment
from dejavu._base.errors import reason
from dejavu._base.ids import is_uuid
from dejavu._base.model import Store
from dejavu._base.paths import is_local, is_within
from dejavu._base.text.quoting import percent_decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore

# Looking up a name in an open folder spares the kernel a walk along the whole path.
_CAN_SCAN_DESCRIPTOR = os.scandir in os.supports_fd
_OPEN_FOLDER = os.O_RDONLY | getattr(os, "O_DIRECTORY", 0)
#: In a listing, Windows gives the size and time that a file had when it was last closed, and no inode.
_LISTINGS_ARE_CURRENT = os.name != "nt"
_SETTINGS_BYTES = 1 << 20


def walk(store: Store, root: str, endings: tuple[str, ...], problems: list[SkippedStore]) -> dict[str, int]:
    """The stamp of each regular file below `root` with one of the endings. A missing root holds none."""
    found: dict[str, int] = {}
    folders = [root]
    linked = [root]
    while folders:
        folder = folders.pop()
        prefix = folder + os.sep
        descriptor = None
        try:
            if _CAN_SCAN_DESCRIPTOR:
                descriptor = os.open(folder, _OPEN_FOLDER)
            for entry in list(os.scandir(folder if descriptor is None else descriptor)):
                name = entry.name
                try:
                    if entry.is_dir():
                        if not entry.is_symlink() or _leads_elsewhere(prefix + name, linked):
                            folders.append(prefix + name)
                    elif name.endswith(endings):
                        info = entry.stat() if _LISTINGS_ARE_CURRENT else os.stat(prefix + name)
                        if stat.S_ISREG(info.st_mode):
                            found[prefix + name] = hash((info.st_size, info.st_mtime_ns, info.st_ctime_ns, info.st_ino))
                except FileNotFoundError:
                    pass
                except OSError as error:
                    problems.append(store.problem(reason(error), prefix + name))
        except FileNotFoundError:
            pass
        except OSError as error:
            problems.append(store.problem(reason(error), folder))
        finally:
            if descriptor is not None:
                os.close(descriptor)
    return found


def in_folders(store: Store, parent: str, name: str, beside: str, problems: list[SkippedStore]) -> dict[str, int]:
    """The stamp of the file with that name in each folder of `parent`. It also covers the file `beside` that."""
    found: dict[str, int] = {}
    try:
        folders = [f"{parent}{os.sep}{folder}{os.sep}" for folder in os.listdir(parent)]
    except (FileNotFoundError, NotADirectoryError):
        return found
    except OSError as error:
        problems.append(store.problem(reason(error), parent))
        return found
    for folder in folders:
        try:
            found[folder + name] = hash((stamp_of(os.stat(folder + name)), stamp_files(folder + beside)))
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            problems.append(store.problem(reason(error), folder[:-1]))
    return found


def _leads_elsewhere(link: str, walked: list[str]) -> bool:
    """Whether a linked folder is new ground. Following any other would list sessions twice, or loop."""
    target = os.path.realpath(link)
    for other in map(os.path.realpath, walked):
        if is_within(target, other) or is_within(other, target):
            return False
    walked.append(target)
    return True


def may_exist(env: Environment, path: str) -> bool:
    """False if the listings that all agents share show that nothing is there, which spares a call for each."""
    for folder in (env.home, os.path.join(env.home, ".local", "share")):
        name = path.removeprefix(folder + os.sep).partition(os.sep)[0]
        # A file system may ignore case and the form of accents, and a folder that we may enter may refuse a listing.
        names = env.names_in(folder) if path.startswith(folder + os.sep) and name.isascii() else ()
        if names and name.lower() not in map(str.lower, names):
            return False
    return True


def folders_in(env: Environment, folder: str) -> list[str]:
    """As `subfolders`, for the folder of an agent that the user may not have."""
    return subfolders(folder) if may_exist(env, folder) else []


def folder_in_settings(env: Environment, path: str, *keys: str) -> str:
    """The folder to which an agent's JSON settings move its sessions; "" if they name none that we may walk.

    Every search asks, so nothing is parsed unless the file holds the key.
    """
    if not may_exist(env, path) or keys[-1].encode() not in side_bytes(path, _SETTINGS_BYTES):
        return ""
    from dejavu._sources.decoding import settings_document

    value: object = settings_document(path)
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    if not (isinstance(value, str) and value.isprintable() and value):
        return ""
    folder = env.expand(value)
    # A store is searched and scrubbed whole, so it must not hold the user's other files or the agent's login.
    is_relative = not (os.path.isabs(value) or value.startswith("~"))
    others = (env.home, path, *([env.cwd] if is_relative else []))
    return folder if is_local(folder) and not any(is_within(other, folder) for other in others) else ""


def path_in_uri(uri: str) -> str:
    """The path that a `file://` URI names; "" for any other."""
    if not uri.startswith("file:///"):
        return ""
    path = percent_decode(uri.removeprefix("file://"))
    return path[1:] if path[2:3] == ":" else path


def root_before(path: str, marker: str) -> str:
    """The path up to and including a run of folders such as `.claude/projects`, where `*` is any name; or ""."""
    parts = path.replace(os.sep, "/").split("/")
    wanted = marker.split("/")
    for end in range(len(wanted), len(parts)):
        if all(want in ("*", part) for want, part in zip(wanted, parts[end - len(wanted) : end], strict=True)):
            return os.sep.join(parts[:end])
    return ""


def stem(path: str) -> str:
    return os.path.basename(path).partition(".jsonl")[0]


def id_in_path(root: str, path: str) -> tuple[str, str]:
    """The UUID that ends the first name below `root` to end in one, and the rest of the path below that name."""
    names = [*os.path.dirname(path)[len(root) :].split(os.sep), stem(path)]
    for at, name in enumerate(names):
        if not name.startswith("-") and is_uuid(name[-36:]):  # A leading dash marks an encoded project folder.
            return name[-36:].lower(), "/".join(names[at + 1 :])
    return "", ""
