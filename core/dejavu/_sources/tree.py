"""Which records of a parent-linked transcript are on its active branch."""

from __future__ import annotations

from itertools import islice

from dejavu._sources.base import MustRereadError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Hashable

    #: parent, position, group, whether it is active whenever its parent is
    Node = tuple[Hashable, int, Hashable, bool]

#: The parent of a record that names none of its own: whatever precedes it in the file.
PREVIOUS = ""
#: How much of the branch a cursor remembers. A tail that reaches further back forces a whole read.
WINDOW_NODES = 24


class Tree:
    def __init__(self, window: list[tuple[Hashable, Node]] | None = None) -> None:
        self._nodes: dict[Hashable, Node] = dict(window or ())
        self._remembered = list(self._nodes)
        self.tip: Hashable = self._remembered[-1] if window else None
        self._chain: list[Hashable] = []
        self._active: Container[Hashable] = ()
        #: Each record follows the one before it, so all are active.
        self._is_line = not window

    def __contains__(self, key: Hashable) -> bool:
        return key in self._nodes

    def add(
        self, key: Hashable, parent: Hashable, position: int, group: Hashable = None, follows: bool = False
    ) -> bool:
        """Add the record that now ends the branch; False if it repeats an earlier one.

        Records of one `group` are active together. One that `follows` is active whenever its parent is.
        """
        if key in self._nodes:
            return False
        hash(group)  # A link of the wrong type fails here, where it costs one record.
        if parent == self.tip or parent == PREVIOUS:
            parent = self.tip
        else:
            hash(parent)
            self._is_line = False
        self._nodes[key] = (parent, position, group, follows)
        self.tip = key
        return True

    def hang(self, key: Hashable, parent: Hashable, position: int) -> None:
        """Add a side record, which never ends the branch."""
        hash(parent)
        self._is_line = False
        self._nodes.setdefault(key, (parent, position, None, True))

    def abandoned(self) -> list[int]:
        """The positions of the records that are not on the active branch."""
        nodes = self._nodes
        if self._is_line:
            self._chain, self._active = list(islice(reversed(nodes), WINDOW_NODES)), nodes
            return []
        self._chain = self._walk()
        self._active = active = set(self._chain)
        if len(active) == len(nodes):
            return []
        groups = {nodes[key][2] for key in active} - {None}
        for key, (parent, _, group, follows) in nodes.items():
            if group in groups or (follows and (parent in active or parent is None)):
                active.add(key)
            elif key not in active and parent not in nodes:
                if self._remembered:
                    raise MustRereadError
                if follows:  # Its parent's line is broken or missing.
                    active.add(key)
        if not active.issuperset(self._remembered):
            raise MustRereadError
        return [node[1] for key, node in nodes.items() if key not in active]

    def _walk(self) -> list[Hashable]:
        nodes, key = self._nodes, self.tip
        chain: dict[Hashable, None] = {}
        before: dict[Hashable, Hashable] = {}
        while key is not None and key not in chain:
            chain[key] = None
            parent = nodes[key][0]
            if parent is not None and (parent not in nodes or parent in chain):
                # A lost line must not cut off all that came before it.
                if self._remembered:
                    raise MustRereadError
                before = before or dict(zip(list(nodes)[1:], nodes, strict=False))
                parent = before.get(key)
                while parent in chain:
                    parent = before.get(parent)
            key = parent
        return list(chain)

    def window(self) -> list[tuple[Hashable, Node]]:
        """The end of the active branch with its tip last, to continue from. Call `abandoned` first."""
        nodes, recent = self._nodes, self._chain[:WINDOW_NODES]
        links = dict(zip(recent, [*recent[1:], None], strict=False))
        groups = {nodes[key][2] for key in recent} - {None}
        sides = [
            (key, node)
            for key, node in reversed(list(islice(reversed(nodes.items()), 2 * WINDOW_NODES)))
            if key in self._active and key not in links and (node[2] in groups or (node[3] and node[0] in links))
        ]
        return [*sides, *((key, (links[key], *nodes[key][1:])) for key in reversed(recent))]
