"""Which session wrote some text. Only its words count, so Markdown, punctuation and wrapping may have changed."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import compress

import stringzilla as sz

from dejavu._base.model import ASSISTANT, USER, Session
from dejavu._base.text.matching import fold
from dejavu._index.blocks import DIALOGUE
from dejavu._index.view import IndexView
from dejavu._search.filters import Filters

TYPE_CHECKING = False
if TYPE_CHECKING:
    Line = tuple[str, ...]

MIN_SAID_WORDS = 3
MIN_PASTED_WORDS = 6
_KEPT_LINES = 8
_PROMPTS_TRIED = 3
#: How much dialogue is looked at to guess which words are rare, and from sessions of what size.
_SAMPLE_BYTES = 256 << 10
_SAMPLED_MESSAGES = 200


class Author:
    """A session with the lines that its replies hold."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.lines: set[Line] = set()
        self.timestamp = ""


class _Separators(dict[int, int]):
    """A table for `str.translate` that turns all but letters and digits into spaces."""

    def __missing__(self, code: int) -> int:
        self[code] = code if chr(code).isalnum() else ord(" ")
        return self[code]


_SEPARATORS = _Separators()


def _words(folded: bytes) -> Line:
    return tuple(folded.decode("utf-8", "replace").translate(_SEPARATORS).split())


def telling_lines(text: str, pasted: bool) -> list[Line]:
    """The longest lines. A pasted one loses its ends, where a selection may have cut a word or added one."""
    lines = (_words(line)[1:-1] if pasted else _words(line) for line in fold(text).split(b"\n"))
    enough = MIN_PASTED_WORDS if pasted else MIN_SAID_WORDS
    return sorted(dict.fromkeys(line for line in lines if len(line) >= enough), key=len, reverse=True)[:_KEPT_LINES]


def newest_prompts(view: IndexView, session: Session) -> list[str]:
    abandoned = view.abandoned(session)
    prompts: list[str] = []
    for block in view.blocks(DIALOGUE, session):
        kept = (at for at, role in enumerate(block.tags) if role == USER and block.positions[at] not in abandoned)
        prompts += map(block.text, kept)
        del prompts[:-_PROMPTS_TRIED]
    return prompts[::-1]


def authors_of(view: IndexView, texts: list[list[Line]], filters: Filters) -> tuple[list[Author], list[Line]]:
    """The sessions that wrote the first of the texts that any wrote, best first, and that text's lines.

    A session wrote a text if its replies hold two of its lines, or the only one. One scan serves all the texts.
    """
    every_line = list(dict.fromkeys(line for lines in texts for line in lines))
    if not every_line:
        return [], []
    clues = _rarest_first(view, every_line)
    blocks: dict[Line, list[tuple[int, int]]] = {line: [] for line in every_line}
    for block_id, row, counts in view.scan(DIALOGUE, [clues[line][0] for line in every_line]):
        for line in compress(every_line, counts):
            blocks[line].append((block_id, row))
    for lines in filter(None, texts):
        if authors := _authors(view, {line: blocks[line] for line in lines}, clues, filters):
            return authors, lines
    return [], []


def _authors(
    view: IndexView, blocks: dict[Line, list[tuple[int, int]]], clues: dict[Line, list[bytes]], filters: Filters
) -> list[Author]:
    needed = min(2, len(blocks))
    possible: dict[int, set[Line]] = {}
    suspects: dict[tuple[int, int], list[Line]] = {}
    for line, places in blocks.items():
        for block_id, row in places:
            possible.setdefault(row, set()).add(line)
            suspects.setdefault((block_id, row), []).append(line)
    held: list[tuple[int, int, list[tuple[Line, int]]]] = []
    for (block_id, row), lines in suspects.items():
        if len(possible[row]) >= needed:
            text = view.folded_text(DIALOGUE, block_id)
            if found := [(line, at) for line in lines for at in _holding(text, line, clues[line])]:
                held.append((block_id, row, found))
    sessions = view.sessions({row for _, row, _ in held}).values()
    authors = {
        session.row: Author(session)
        for session in sessions
        if session.source in filters.sources and filters.admits(session)
    }
    for block_id, row, found in held:
        if author := authors.get(row):
            block = view.block(DIALOGUE, block_id)
            for line, at in found:
                timestamp = block.timestamps[at] or author.session.day_of("")
                if block.tags[at] == ASSISTANT and filters.covers(timestamp):
                    author.lines.add(line)
                    author.timestamp = max(author.timestamp, timestamp)
    ranked = sorted(
        (author for author in authors.values() if len(author.lines) >= needed),
        key=lambda author: author.session.locator,
    )
    return sorted(ranked, key=lambda author: (len(author.lines), author.timestamp), reverse=True)


def _holding(text: bytes, line: Line, clues: list[bytes]) -> Iterator[int]:
    """The numbers of a block's messages that have the line's words in a row."""
    wanted = f" {' '.join(line)} "
    at = sz.find(text, clues[0])
    while at >= 0:
        start = text.rfind(b"\0", 0, at) + 1
        end = text.find(b"\0", at) % (len(text) + 1)
        message = text[start:end]
        if all(map(message.__contains__, clues)) and wanted in f" {' '.join(_words(message))} ":
            yield text.count(b"\0", 0, start)
        at = sz.find(text, clues[0], end)


def _rarest_first(view: IndexView, lines: list[Line]) -> dict[Line, list[bytes]]:
    """Each line's words. A scan for a common one would lead to reading nearly everything."""
    sample = bytearray()
    for session in view.with_prompts(fewer_messages_than=_SAMPLED_MESSAGES):
        sample += b"\0".join(text for block in view.blocks(DIALOGUE, session) for text in block.texts)
        if len(sample) > _SAMPLE_BYTES:
            break
    text = bytes(sample[:_SAMPLE_BYTES].lower())
    counts = {word: sz.count(text, word) for word in {word.encode() for line in lines for word in line}}
    order = {word: (count, -len(word), word) for word, count in counts.items()}
    return {line: sorted({word.encode() for word in line}, key=order.__getitem__) for line in lines}
