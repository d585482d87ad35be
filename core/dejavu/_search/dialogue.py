"""One session's prompts and replies, and then its deeds, laid out for ranking."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise

from dejavu._base.model import USER, Session
from dejavu._base.text.matching import fold
from dejavu._index.blocks import DEEDS, DIALOGUE, Block
from dejavu._index.view import IndexView
from dejavu._search.terms import spaced

#: What a prompt asks for mostly stands within this much of it. Pasted text follows.
_OPENING_BYTES = 600
_PROMPT_START_BYTES = 200
#: A session with more dialogue than this is ranked by its start.
MOST_BYTES = 8 << 20


class Dialogue:
    """Its texts are folded and `spaced`. Offsets are into `words`."""

    def __init__(
        self,
        view: IndexView,
        session: Session,
        name: str = "",
        covers: Callable[[str], bool] | None = None,
        only_prompts: bool = False,
    ) -> None:
        """`name` is the user's own for it. Only the messages whose time `covers` admits are taken."""
        self.session = session
        #: Each message as its block and its place there.
        self.messages: list[tuple[Block, int]] = []
        texts: list[bytes] = []
        prompts: list[bytes] = []
        #: Each once, since a command is mostly run again and again.
        deeds: dict[bytes, None] = {}
        for block in _first_blocks(view, DIALOGUE, session):
            folded = block.folded()
            places = range(len(folded))
            kept = [at for at in places if covers(block.timestamps[at] or session.last_active)] if covers else places
            kept = [at for at in kept if block.tags[at] == USER] if only_prompts else kept
            self.messages += [(block, at) for at in kept]
            texts += [folded[at] for at in kept] if covers or only_prompts else folded
            prompts += [folded[at] for at in kept if block.tags[at] == USER]
        for block in () if only_prompts else _first_blocks(view, DEEDS, session):
            for at, line in enumerate(block.folded()):
                if line not in deeds and (not covers or covers(block.timestamps[at] or session.last_active)):
                    deeds[line] = None
                    self.messages.append((block, at))
        project = session.cwd.replace("\\", "/").rpartition("/")[2]
        self.said_bytes = sum(map(len, texts)) + len(texts)
        texts += deeds
        self.words = _joined(texts)
        #: Where each message starts, and then where another would.
        self._starts = list(accumulate((len(text) + 1 for text in texts), initial=1))
        self.title = _joined([fold(f"{name} {session.shown_title}")])
        self.place = _joined([fold(f"{project} {session.branch}")])
        self.opening = _joined([prompt[:_OPENING_BYTES] for prompt in prompts[:1]])
        self.prompt_starts = _joined([prompt[:_PROMPT_START_BYTES] for prompt in prompts])

    def message_at(self, offset: int) -> tuple[Block, int, int]:
        """The message in which an offset lies, and how many characters into it."""
        for (block, at), (start, following) in zip(self.messages, pairwise(self._starts), strict=True):
            if offset < following - 1:
                return block, at, len(self.words[start:offset].decode(errors="ignore"))
        return *self.messages[-1], 0

    def offset_of(self, place: int) -> int:
        """Where the message starts that has this place in the session's `EventLog`; 0 if none has."""
        starts = zip(self.messages, self._starts, strict=False)
        return next((start for (block, at), start in starts if block.places[at] == place), 0)


def _first_blocks(view: IndexView, channel: str, session: Session) -> Iterator[Block]:
    size = 0
    for block in view.blocks(channel, session):
        yield block
        if (size := size + block.size) > MOST_BYTES:
            break


def _joined(texts: list[bytes]) -> bytes:
    return spaced(b" ".join([b"", *texts, b""]))
