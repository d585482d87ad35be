"""Which records of a parent-linked transcript are on its active branch."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import islice

from dejavu._sources.base import MustRereadError

#: parent, position, whether it can decide the branch
Node = tuple[Hashable, int, bool]

#: The parent of a record that names none of its own: whatever precedes it in the file.
PREVIOUS = ""
#: How much of the branch a cursor remembers. A tail that reaches further back forces a whole read.
WINDOW_NODES = 24


class Tree:
    def __init__(self, window: list[tuple[Hashable, Node]] | None = None) -> None:
        self._nodes: dict[Hashable, Node] = dict(window or ())
        self._remembered = list(self._nodes)
        self.tip: Hashable = self._remembered[-1] if window else None
        #: The active branch from its end.
        self._chain: list[Hashable] = []
        #: Each record follows the one before it, so all are active.
        self._is_line = True

    def __contains__(self, key: Hashable) -> bool:
        return key in self._nodes

    def add(self, key: Hashable, parent: Hashable, position: int, decides: bool = True) -> bool:
        """Add a record; False if it repeats an earlier one.

        Only a record that `decides` shows that the user went back. Any other, such as a note that a second process
        left on exit, hides nothing by ending the file or by starting a new root.
        """
        if key in self._nodes:
            return False
        if parent == self.tip or parent == PREVIOUS or (parent is None and not decides):
            parent = self.tip
        else:
            hash(parent)  # A link of the wrong type fails here, where it costs one record.
            self._is_line = False
        self._nodes[key] = (parent, position, decides)
        self.tip = key
        return True

    def abandoned(self) -> list[int]:
        """The positions of the records that are not on the active branch."""
        nodes = self._nodes
        if self._is_line:
            self._chain = list(islice(reversed(nodes), WINDOW_NODES))
            return []
        if self._remembered:
            raise MustRereadError
        keys = list(nodes)
        last = next((at for at in reversed(range(len(keys))) if nodes[keys[at]][2]), 0)
        chain = self._walk(keys[last], keys)
        trailing = keys[last + 1 :]
        active = {*chain, *trailing}
        self._chain = chain if not trailing else self._walk(self.tip, keys)
        if not active.issubset(self._chain):  # The next record may yet confirm that the user went back.
            self._chain = []
        return [node[1] for key, node in nodes.items() if key not in active]

    def _walk(self, key: Hashable, keys: list[Hashable]) -> list[Hashable]:
        nodes = self._nodes
        before = dict(zip(keys[1:], keys, strict=False))
        chain: dict[Hashable, None] = {}
        while key is not None:
            chain[key] = None
            parent = nodes[key][0]
            if parent is not None and (parent not in nodes or parent in chain):
                # A lost line must not cut off all that came before it.
                parent = before.get(key)
                while parent in chain:
                    parent = before.get(parent)
            key = parent
        return list(chain)

    def window(self) -> list[tuple[Hashable, Node]] | None:
        """The end of the active branch with its tip last, to continue from, if it can be. Call `abandoned` first."""
        if self._nodes and not self._chain:
            return None
        return [(key, self._nodes[key]) for key in reversed(self._chain[:WINDOW_NODES])]
