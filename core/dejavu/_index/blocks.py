"""Blocks: runs of one session's messages, joined by NUL, in the form that the index stores and scans."""

from __future__ import annotations

import marshal
from collections.abc import Callable

import stringzilla as sz

from dejavu._base.errors import DamagedIndexError
from dejavu._base.text.matching import counts_by_message, fold_utf8, is_normal, lower_ascii

#: form, text, entries
Packed = tuple[int, bytes, bytes]

#: Real prompts and replies; visible text that nobody said; tool input; tool output; reasoning.
DIALOGUE, INJECTED, COMMANDS, OUTPUT, THINKING = CHANNELS = ("dialogue", "injected", "commands", "output", "thinking")
#: Lines that `deeds.py` picks from calls and results. Only the ranker reads them.
DEEDS = "deeds"
STORED_CHANNELS = (*CHANNELS, DEEDS)
#: Every search or question reads these, so they are never compressed.
PLAIN_CHANNELS = (DIALOGUE, INJECTED, DEEDS)
OUTPUT_CHANNELS = (OUTPUT, THINKING)
#: How much of a store is indexed. Output is most of all text and is seldom searched, so it is added on first use.
WITHOUT_OUTPUT = 0
WITH_OUTPUT = 1
DEPTHS = {channel: WITH_OUTPUT if channel in OUTPUT_CHANNELS else WITHOUT_OUTPUT for channel in STORED_CHANNELS}

#: Bits of a block's form. Most blocks have capitals only in ASCII, and lowering those is ten times faster than folding.
COMPRESSED = 1
DENORMAL = 2
ASCII_CAPITALS = 4
#: Small enough to stay in the processor's cache between being read, folded and searched.
BLOCK_BYTES = 192 << 10
#: A short tail is stored as it is, which spares the commonest refresh the import of zstandard.
COMPRESS_FROM_BYTES = 4 << 10
#: The browser waits for commands, where fewer and longer matches save a third of the time. The rest is about size.
_QUICK = (1, {"hash_log": 15, "min_match": 7})
_SMALL = (3, {"min_match": 5})
#: A plain block below this size takes in the next tail, so that a live session does not splinter.
GROW_BELOW_BYTES = 32 << 10
SEPARATOR = b"\0"


def _form_of(text: bytes) -> int:
    if text.isascii():
        return ASCII_CAPITALS
    if not is_normal(text):
        return DENORMAL
    return ASCII_CAPITALS if fold_utf8(text, known_normal=True) == lower_ascii(text) else 0


def _folded(form: int, text: bytes) -> bytes:
    return lower_ascii(text) if form & ASCII_CAPITALS else fold_utf8(text, not form & DENORMAL)


class Codec:
    """Packs and unpacks blocks. Not for two threads at once."""

    def __init__(self) -> None:
        self._compressors: dict[str, Callable[[bytes], bytes]] = {}
        self._decompress: Callable[[bytes], bytes] | None = None

    def pack(self, channel: str, block: Block) -> Packed:
        text = SEPARATOR.join(block.texts)
        if sz.count(text, SEPARATOR) >= len(block.texts):
            text = SEPARATOR.join([message.replace(SEPARATOR, "\ufffd".encode()) for message in block.texts])
        entries = marshal.dumps((block.positions, block.places, block.timestamps, block.tags))
        form = _form_of(text)
        if channel in PLAIN_CHANNELS or len(text) < COMPRESS_FROM_BYTES:
            return form, text, entries
        if channel not in self._compressors:
            import zstandard

            level, tuning = _QUICK if channel == COMMANDS else _SMALL
            settings = zstandard.ZstdCompressionParameters.from_level(level, window_log=19, **tuning)
            self._compressors[channel] = zstandard.ZstdCompressor(compression_params=settings).compress
        compress = self._compressors[channel]
        return form | COMPRESSED, compress(text), compress(entries)

    def raw(self, form: int, data: bytes) -> bytes:
        if not form & COMPRESSED:
            return data
        import zstandard

        if self._decompress is None:
            self._decompress = zstandard.ZstdDecompressor().decompress
        try:
            return self._decompress(data)
        except (zstandard.ZstdError, MemoryError) as error:
            raise DamagedIndexError(str(error)) from error

    def folded(self, form: int, text: bytes) -> bytes:
        if form == ASCII_CAPITALS:  # Most of the blocks that a search reads.
            return lower_ascii(text)
        return _folded(form, self.raw(form, text))

    def unpack(self, form: int, text: bytes, entries: bytes) -> Block:
        block = Block()
        text = self.raw(form, text)
        block.texts = text.split(SEPARATOR)
        block.size = len(text)
        block.form = form
        block.positions, block.places, block.timestamps, block.tags = self.entries(form, entries)
        if len(block.positions) != len(block.texts):
            raise DamagedIndexError("a block's entries do not fit its text")
        return block

    def entries(self, form: int, entries: bytes) -> tuple[list[int], list[int], list[str], list[str | None]]:
        try:
            positions, places, timestamps, tags = marshal.loads(self.raw(form, entries))
            return positions, places, timestamps, tags
        except (ValueError, EOFError, TypeError) as error:
            raise DamagedIndexError(str(error)) from error


class Block:
    """Messages as parallel lists."""

    __slots__ = ("texts", "positions", "places", "timestamps", "tags", "size", "form", "_folded")

    def __init__(self) -> None:
        #: UTF-8.
        self.texts: list[bytes] = []
        self.positions: list[int] = []
        #: In the session's `EventLog`.
        self.places: list[int] = []
        self.timestamps: list[str] = []
        #: For dialogue the role; for a command what `targets.target_of` says; for a deed the channel it is from.
        self.tags: list[str | None] = []
        self.size = 0
        #: What was known of the texts when they were unpacked.
        self.form = DENORMAL
        self._folded: bytes | None = None

    def text(self, at: int) -> str:
        return self.texts[at].decode("utf-8", "replace")

    def folded(self) -> list[bytes]:
        return _folded(self.form, SEPARATOR.join(self.texts)).split(SEPARATOR)

    def counts(self, needle: bytes) -> list[tuple[int, int]]:
        """Each message that holds the folded needle, and how often."""
        if self._folded is None:
            self._folded = _folded(self.form, SEPARATOR.join(self.texts))
        return counts_by_message(self._folded, needle)
