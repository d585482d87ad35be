"""Which session wrote some text. Only its words count, so Markdown, punctuation and wrapping may have changed."""

from __future__ import annotations

import stringzilla as sz

from dejavu._index.blocks import DIALOGUE
from dejavu._session import ASSISTANT, USER
from dejavu._text.matching import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from dejavu._index.view import IndexView
    from dejavu._search.filters import Filters
    from dejavu._session import Session

    Line = tuple[str, ...]

MIN_SAID_WORDS, MIN_PASTED_WORDS = 3, 6
_KEPT_LINES, _PROMPTS_TRIED = 8, 3
#: How much dialogue is looked at to guess which words are rare.
_SAMPLE_BYTES = 256 << 10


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


def authors_of(view: IndexView, lines: list[Line], filters: Filters) -> list[Author]:
    """The sessions whose replies hold two of the lines, or the only one; best first."""
    if not lines:
        return []
    needed = min(2, len(lines))
    clues = _rarest_first(view, lines)
    hits = view.scan(DIALOGUE, [words[0] for words in clues])
    possible: dict[int, set[int]] = {}
    for _, row, counts in hits:
        possible.setdefault(row, set()).update(at for at, count in enumerate(counts) if count)
    sessions = view.sessions(row for row, held in possible.items() if len(held) >= needed).values()
    authors = {it.row: Author(it) for it in sessions if it.source in filters.sources and filters.admits(it)}
    for block_id, row, counts in hits:
        if author := authors.get(row):
            block = view.block(DIALOGUE, block_id)
            for line, words, count in zip(lines, clues, counts, strict=True):
                for at in _holding(block.folded(), line, words) if count else ():
                    timestamp = block.timestamps[at] or author.session.day_of("")
                    if block.tags[at] == ASSISTANT and filters.covers(timestamp):
                        author.lines.add(line)
                        author.timestamp = max(author.timestamp, timestamp)
    found = sorted((it for it in authors.values() if len(it.lines) >= needed), key=lambda it: it.session.locator)
    return sorted(found, key=lambda it: (len(it.lines), it.timestamp), reverse=True)


def _holding(messages: list[bytes], line: Line, clues: list[bytes]) -> Iterable[int]:
    candidates = list(range(len(messages)))
    for clue in clues:
        if not (candidates := [at for at in candidates if sz.contains(messages[at], clue)]):
            return ()
    wanted = f" {' '.join(line)} "
    return (at for at in candidates if wanted in f" {' '.join(_words(messages[at]))} ")


def _rarest_first(view: IndexView, lines: list[Line]) -> list[list[bytes]]:
    """Each line's words. A scan for a common one would lead to reading nearly everything."""
    sample = bytearray()
    for session in view.select("prompts ORDER BY row"):
        sample += b"\0".join(text for block in view.blocks(DIALOGUE, session) for text in block.folded())
        if len(sample) > _SAMPLE_BYTES:
            break
    text = bytes(sample[:_SAMPLE_BYTES])
    counts = {word: sz.count(text, word) for word in {word.encode() for line in lines for word in line}}
    return [sorted({word.encode() for word in line}, key=lambda it: (counts[it], -len(it), it)) for line in lines]
