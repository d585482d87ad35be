"""Streaming a JSONL file into a reader, from its start or from where the last read stopped."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Callable, Iterator

import stringzilla as sz

from dejavu._base.errors import UnreadableError, reason
from dejavu._base.model import Json, Session, Store
from dejavu._sources.base import MALFORMED, MustRereadError
from dejavu._sources.chunks import BLANK, CHUNK_BYTES, MAX_LINE_BYTES, NEWLINE, OVERLONG, decode_lines, whole_lines
from dejavu._sources.decoding import Shape, has_msgspec
from dejavu._sources.sink import Sink
from dejavu._sources.unknown import note_unknown_records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


#: A small file that has been idle this long gets no cursor. If it does grow again, one whole read is cheap.
_IDLE_SECONDS = 7 * 86_400
_SMALL_BYTES = 4 << 20
#: Up to this size all that was indexed is checked before a tail is trusted; beyond it, samples are.
HASH_ALL_BYTES = 16 << 20
_SAMPLES = 64
_SAMPLE_BYTES = 64 << 10
#: File times move in ticks, so a rewrite in the tick of the previous write would go unnoticed.
_CLOCK_TICK_NS = 10_000_000
_COMPRESSED = (".zst", ".zstd", ".gz")


class LineReader:
    """Understands one agent's records."""

    shape: Shape

    def __init__(self, sink: Sink, state: Any = None) -> None:
        """`state` is what `finish` returned, when only the file's new lines will be fed."""
        self.sink = sink
        self.session = sink.session
        #: Only the new lines will be fed.
        self.is_tail = state is not None
        #: Set on meeting a record of this agent. A transcript without any is reported.
        self.recognised = self.is_tail

    def feed(self, record: Json, line: int) -> None:
        raise NotImplementedError

    def finish(self) -> Any:
        """Returns plain values from which to continue, or None if the next change needs a whole read."""
        return None


def read_lines(make_reader: Callable[[Sink, Any], LineReader], sink: Sink, cursor: Any) -> Any:
    """`Source.read` for a session that is one JSONL file."""
    session = sink.session
    with LineFile(session.locator) as file:
        state = file.seek_past(cursor) if cursor else None
        reader = make_reader(sink, state)
        file.feed(reader.shape, sink, reader.feed)
        state = reader.finish()
        session.size = file.size
        if not reader.recognised and file.has_content and session.id and not session.part:
            note_unknown_records(session)
        return file.cursor(state) if reader.recognised else None  # A tail would keep the verdict of "unknown".


class LineFile:
    """An open transcript, plain or compressed."""

    def __init__(self, path: str) -> None:
        self.path = path
        # Without O_NONBLOCK, opening a FIFO would hang.
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
        info = os.fstat(descriptor)
        if not stat.S_ISREG(info.st_mode):
            os.close(descriptor)
            raise UnreadableError("not a regular file")
        self._raw = open(descriptor, "rb", buffering=0)  # noqa: SIM115
        self.size = info.st_size
        self._inode = info.st_ino
        self._changed_ns = info.st_ctime_ns
        self.has_content = False
        self._offset = self._line = 0
        self._hasher = sz.Hasher()
        is_idle = info.st_size < _SMALL_BYTES and time.time() - info.st_mtime > _IDLE_SECONDS
        self._resumable = not (is_idle or path.endswith(_COMPRESSED))

    def __enter__(self) -> LineFile:
        return self

    def __exit__(self, *_: object) -> None:
        self._raw.close()

    def seek_past(self, cursor: Any) -> Any:
        """Move behind what was read before, if that is unchanged, and return the reader's state."""
        inode, size, offset, line, digest, state = cursor
        if inode != self._inode or self.size <= size:
            raise MustRereadError
        self._offset = offset
        self._line = line
        self._resumable = True
        if offset <= HASH_ALL_BYTES:
            for start in range(0, offset, CHUNK_BYTES):
                self._hasher.update(self._raw.read(min(CHUNK_BYTES, offset - start)))
        if digest != self._digest():
            raise MustRereadError
        self._raw.seek(offset)
        return state

    def cursor(self, state: Any) -> Any:
        if state is None or not self._resumable:
            return None
        return self._inode, max(self.size, self._offset), self._offset, self._line, self._digest(), state

    def _digest(self) -> int:
        hasher = self._hasher
        if self._offset > HASH_ALL_BYTES:
            hasher = sz.Hasher()
            for sample in range(_SAMPLES + 1):
                self._raw.seek((self._offset - _SAMPLE_BYTES) * sample // _SAMPLES)
                hasher.update(self._raw.read(_SAMPLE_BYTES))
        return int(hasher.digest())

    def feed(self, shape: Shape, sink: Sink, take: Callable[[Json, int], None]) -> None:
        """Pass each record and its line number to `take`. A broken line is counted and costs nothing else."""
        age = time.time_ns() - self._changed_ns
        if not sink.detailed and 0 <= age < _CLOCK_TICK_NS:
            time.sleep((_CLOCK_TICK_NS - age) / 1e9)
        session = sink.session
        fast = has_msgspec(self.size - self._offset)
        self._resumable = self._resumable and not sink.detailed
        for chunk in self._chunks(sink):
            records = decode_lines(shape, chunk, sink, fast)
            if chunk is OVERLONG:
                session.problem = f"a line longer than {MAX_LINE_BYTES >> 20} MB was skipped"
                self._resumable = False
            elif chunk[-1] != NEWLINE:
                if not isinstance(records[0], dict):
                    return  # The agent is still writing this line.
                self._resumable = False
            self._offset += len(chunk)
            if self._resumable and self._offset <= HASH_ALL_BYTES:
                self._hasher.update(chunk)
            for line, record in enumerate(records, self._line + 1):
                if type(record) is not dict:
                    session.broken += record is not BLANK
                    continue
                try:
                    take(record, line)
                except MALFORMED as error:
                    sink.skip_record(error)
            self._line += len(records)
            self.has_content = self.has_content or records.count(BLANK) < len(records)

    def _chunks(self, sink: Sink) -> Iterator[memoryview]:
        if not self.path.endswith(_COMPRESSED):
            yield from whole_lines(self._raw.readinto, self.size - self._offset)
            return
        import gzip
        import zlib

        import zstandard

        stream: gzip.GzipFile | zstandard.ZstdDecompressionReader
        if self.path.endswith(".gz"):
            stream = gzip.GzipFile(fileobj=self._raw)
        else:
            stream = zstandard.ZstdDecompressor().stream_reader(self._raw, read_across_frames=True)
        try:
            yield from whole_lines(stream.readinto, CHUNK_BYTES)
            if self.size > 32 and not stream.tell():  # zstd gives no error for a frame that was cut short.
                raise EOFError("it ends early")
        except (zstandard.ZstdError, zlib.error, gzip.BadGzipFile, EOFError) as error:
            sink.session.problem = f"cannot be unpacked: {reason(error)}"


def records_by_line(store: Store, path: str) -> dict[int, Json]:
    records: dict[int, Json] = {}
    with LineFile(path) as file:
        file.feed(Shape({}), Sink(Session(store, path)), lambda record, line: records.update({line: record}))
    return records


def side_records(store: Store, path: str) -> list[Json]:
    """The records of a JSONL file that is no transcript, such as a list of titles; none if it cannot be read."""
    try:
        return list(records_by_line(store, path).values())
    except (OSError, UnreadableError):
        return []
