"""A pack is one session's files and their manifest in a plain `.tar.zst`, so that it opens without dejavu too."""

from __future__ import annotations

import hashlib
import io
import json
import os
import stat
import tarfile
from typing import IO, TYPE_CHECKING, Any, cast

import zstandard

from dejavu._base.errors import UnreadableError, reason
from dejavu._base.files import open_private

if TYPE_CHECKING:
    from collections.abc import Mapping

    from dejavu._base.model import Json

#: Raise it for a change that an older release would misread, and go on reading every earlier format.
FORMAT = 1
#: The last member, since it holds the others' checksums.
MANIFEST = "dejavu-manifest.json"
#: Level 6 saves one more percent of a history and takes three times as long.
_LEVEL = 3
_CHUNK_BYTES = 1 << 20
_MAX_MANIFEST_BYTES = 64 << 20
_FIELDS = {"source": str, "store": str, "name": str, "kind": str, "savedAt": str, "session": dict, "files": list}


class DamagedPackError(UnreadableError):
    def __init__(self, what: str) -> None:
        super().__init__(f"the archived copy is damaged: {what}")


class NewerPackError(UnreadableError):
    pass


def write_pack(path: str, manifest: Json, files: Mapping[str, str]) -> Json:
    """Pack files, given by their names in the pack, into a new file. Returns the manifest as it was written."""
    compressor = zstandard.ZstdCompressor(level=_LEVEL, write_checksum=True)
    with open(open_private(path, os.O_WRONLY | os.O_EXCL), "wb") as file:
        with (
            compressor.stream_writer(file, closefd=False) as stream,
            tarfile.TarFile(fileobj=stream, mode="w", encoding="utf-8", copybufsize=_CHUNK_BYTES) as tar,
        ):
            manifest = {**manifest, "format": FORMAT, "files": [_add(tar, *pair) for pair in files.items()]}
            text = json.dumps(manifest, indent=1).encode()
            tar.addfile(_member(MANIFEST, len(text), 0o600, manifest["files"][0]["modified"]), io.BytesIO(text))
        file.flush()
        os.fsync(file.fileno())
    return manifest


class _HashingReader:
    """Keeps the checksum of what tarfile reads from a file."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.digest = hashlib.sha256()

    def read(self, size: int = -1) -> bytes:
        chunk = self._file.read(size)
        if len(chunk) < size:
            raise UnreadableError(f"{self._file.name} shrank while it was being read")
        self.digest.update(chunk)
        return chunk


def _add(tar: tarfile.TarFile, name: str, path: str) -> Json:
    """What the file holds now. What its agent appends meanwhile is for the next save."""
    with open(path, "rb") as file:
        reader = _HashingReader(file)
        info = os.fstat(file.fileno())
        mode = info.st_mode & 0o777
        tar.addfile(_member(name, info.st_size, mode, info.st_mtime), reader)
    checksum = reader.digest.hexdigest()
    return {"name": name, "size": info.st_size, "sha256": checksum, "mode": mode, "modified": info.st_mtime}


def _member(name: str, size: int, mode: int, modified: float) -> tarfile.TarInfo:
    member = tarfile.TarInfo(name)
    member.size = size
    member.mode = mode
    member.mtime = int(modified)
    return member


def read_pack(path: str, into: str = "") -> Json:
    """Check every byte of a pack and return its manifest. With a folder, its files are written below that."""
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise DamagedPackError("it is not a regular file")
    digests: dict[str, str] = {}
    text = b""
    with open(path, "rb") as file, zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True) as stream:
        try:
            with tarfile.TarFile(fileobj=cast("IO[bytes]", stream), encoding="utf-8") as members:
                for member in members:
                    content = members.extractfile(member) if member.isreg() else None
                    if content is None or not _stays_inside(member.name):
                        raise DamagedPackError(f"it holds {member.name!r}, which no pack does")
                    if member.name == MANIFEST:
                        text = content.read(_MAX_MANIFEST_BYTES)
                    else:
                        digests[member.name] = _copy(content, into and path_in(into, member.name))
            while stream.read(_CHUNK_BYTES):  # zstd's own checksum, which covers the manifest, comes at the end.
                pass
        except (zstandard.ZstdError, tarfile.TarError, ValueError) as error:
            raise DamagedPackError(reason(error)) from error
    manifest = _checked(text, digests)
    for packed in manifest["files"] if into else ():
        os.utime(path_in(into, packed["name"]), (packed["modified"], packed["modified"]))
    return manifest


def _copy(content: IO[bytes], target: str) -> str:
    digest = hashlib.sha256()
    with open(open_private(target, os.O_WRONLY | os.O_TRUNC) if target else os.devnull, "wb") as file:
        while chunk := content.read(_CHUNK_BYTES):
            digest.update(chunk)
            file.write(chunk)
    return digest.hexdigest()


def _checked(text: bytes, digests: dict[str, str]) -> Json:
    try:
        manifest: Any = json.loads(text)
        if manifest["format"] > FORMAT:
            raise NewerPackError(f"it was archived by a newer dejavu (format {manifest['format']}): update to open it")
        is_whole = all(isinstance(manifest[name], kind) for name, kind in _FIELDS.items()) and all(
            isinstance(packed[name], (int, float)) for packed in manifest["files"] for name in ("mode", "modified")
        )
        listed = {packed["name"]: packed["sha256"] for packed in manifest["files"]}
    except (ValueError, LookupError, TypeError, RecursionError):
        is_whole = False
    if not is_whole or not listed:
        raise DamagedPackError("its manifest is missing or unreadable")
    for name in sorted(listed.keys() | digests.keys()):
        if listed.get(name) != digests.get(name):
            raise DamagedPackError(f"{name} does not match its checksum")
    return dict(manifest)


def _stays_inside(name: str) -> bool:
    parts = name.replace(os.sep, "/").split("/")
    return "\0" not in name and not any(part in ("", ".", "..") or os.path.splitdrive(part)[0] for part in parts)


def path_in(folder: str, name: str) -> str:
    return os.path.join(folder, *name.split("/"))
