"""Reading and writing a file a piece at a time, through its compression."""

from __future__ import annotations

import tarfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import IO, Any, cast

import zstandard

from dejavu._base.disk import open_regular, read_file
from dejavu._base.errors import UnreadableError

CHUNK_BYTES = 512 << 10
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_GZIP_MAGIC = b"\x1f\x8b\x08"
#: Fed to a decompressor at once. Repetitive text can grow several thousand times.
_PACKED_BYTES = 4 << 10


def raw_chunks(path: str, size: int = CHUNK_BYTES, start: int = 0) -> Iterator[bytes]:
    with open_regular(path) as file:
        file.seek(start)
        while chunk := file.read(size):
            yield chunk


def compression_of(path: str) -> str:
    return _compression(read_file(path, len(ZSTD_MAGIC)))


def _compression(start: bytes) -> str:
    """One of "zstd", "gzip" and "zlib", which git's objects have, or "" for none."""
    if start[:2] in (b"x\x01", b"x\x9c", b"x\xda"):
        return "zlib"
    return "zstd" if start.startswith(ZSTD_MAGIC) else "gzip" if start.startswith(_GZIP_MAGIC) else ""


def content_chunks(path: str) -> Iterator[bytes]:
    """Raises `UnreadableError` for compressed data that is damaged or cut short."""
    if not (compression := compression_of(path)):
        return raw_chunks(path)
    return unpacked(raw_chunks(path, _PACKED_BYTES), compression)


def searchable_chunks(path: str) -> Iterator[bytes]:
    """Like `content_chunks`, but the files in a pack of the archive are unpacked in their turn."""
    if not path.endswith(".tar.zst"):
        yield from content_chunks(path)
        return
    try:
        with (
            open_regular(path) as file,
            zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True) as stream,
            tarfile.TarFile(fileobj=cast("IO[bytes]", stream)) as members,
        ):
            for content in filter(None, map(members.extractfile, members)):
                compression = _compression(start := content.read(len(ZSTD_MAGIC)))
                pieces = chain([start], iter(partial(content.read, _PACKED_BYTES if compression else CHUNK_BYTES), b""))
                yield from unpacked(pieces, compression) if compression else pieces
                yield b"\n"
    except (zstandard.ZstdError, tarfile.TarError) as error:
        raise UnreadableError(f"it cannot be unpacked: {error}") from error


def unpacked(pieces: Iterable[bytes], compression: str) -> Iterator[bytes]:
    begin: Callable[[], Any] = zstandard.ZstdDecompressor().decompressobj
    if compression != "zstd":
        begin = lambda: zlib.decompressobj(zlib.MAX_WBITS | 32)  # noqa: E731
    frame = None
    ready = bytearray()
    try:
        for piece in pieces:
            while piece:
                frame = frame or begin()
                ready += frame.decompress(piece)
                piece, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
            if len(ready) >= CHUNK_BYTES:
                yield bytes(ready)
                ready.clear()
    except (zstandard.ZstdError, zlib.error) as error:
        yield bytes(ready)
        raise UnreadableError(f"it cannot be unpacked: {error}") from error
    yield bytes(ready)
    if frame:
        raise UnreadableError("it cannot be unpacked: it ends early")


def line_runs(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut only at the ends of lines."""
    begun: list[bytes] = []
    for chunk in chunks:
        if end := chunk.rfind(b"\n") + 1:
            run = b"".join([*begun, chunk[:end]])
            begun = []
            yield run
        begun.append(chunk[end:])
    if rest := b"".join(begun):
        yield rest


def packed(chunks: Iterable[bytes], compression: str) -> Iterator[bytes]:
    if not compression:
        yield from chunks
        return
    packer: Any = zstandard.ZstdCompressor(write_checksum=True).compressobj()
    if compression != "zstd":
        packer = zlib.compressobj(wbits=zlib.MAX_WBITS | (16 if compression == "gzip" else 0))
    for chunk in chunks:
        yield packer.compress(chunk)
    yield packer.flush()
