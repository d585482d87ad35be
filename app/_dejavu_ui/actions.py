"""Actions: declared once, they feed the keys, the key bar, the palette and the help."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from typing import Generic, TypeVar

from textual.keys import format_key

#: What an action is given when it runs.
Target = TypeVar("Target")

_KEY_NAMES = {"escape": "esc", "enter": "⏎", "pageup": "pgup", "pagedown": "pgdn", "shift+tab": "⇧tab"}


class ActionScope(Enum):
    """Where an action applies, narrowest first. The value is its heading in the help."""

    #: While the search box has the focus.
    SEARCH = "Searching"
    FACETS = "Facets"
    #: Its key works in the reader; the palette offers it whenever a transcript is shown.
    READER = "Reading"
    #: In the Sessions tab, while `Browser.selection` is not None. A plain letter works only in the reader.
    SESSION = "The selected session"
    SESSIONS = "The Sessions tab"
    APP = "Everywhere"


@dataclass(frozen=True)
class Action(Generic[Target]):
    #: Like `session.pin`. Users name it in config.json, so it never changes.
    id: str
    #: A word or two for the key bar.
    label: str
    #: What it does, as the palette and the help say it.
    help: str
    run: Callable[[Target], object]
    #: Textual's key names, separated by commas; "" for an action of the palette alone.
    key: str = ""
    scope: ActionScope = ActionScope.APP
    #: Whether it may be there. The bar names only the first few that apply, narrowest scope first.
    in_key_bar: bool = False
    in_palette: bool = True
    #: Whether it deserves its place in the key bar just now. Its key works either way.
    is_timely: Callable[[], bool] = lambda: True

    @property
    def keys(self) -> list[str]:
        return [key.strip() for key in self.key.split(",") if key.strip()]

    def best_key(self, is_reading: bool) -> str:
        """The one for the key bar. A letter is easier than a chord, but works only where nothing is typed."""
        letters = [key for key in self.keys if len(key) == 1]
        others = [key for key in self.keys if len(key) > 1]
        if is_reading and letters and (not others or others[0].startswith("ctrl+")):
            return letters[0]
        return others[0] if others else ""


class ActionTable(Generic[Target]):
    def __init__(self, overrides: Mapping[str, str]) -> None:
        self._overrides = overrides
        self._by_id: dict[str, Action[Target]] = {}
        self._by_key: dict[str, list[Action[Target]]] = {}

    def __iter__(self) -> Iterator[Action[Target]]:
        return iter(self._by_id.values())

    def __getitem__(self, action_id: str) -> Action[Target]:
        return self._by_id[action_id]

    def keys_of(self, action_id: str) -> str:
        """Its first key as the screen shows it; "" if it has none, or its feature is not loaded yet."""
        return "".join(map(key_name, self._by_id[action_id].keys[:1])) if action_id in self._by_id else ""

    def add(self, actions: Iterable[Action[Target]]) -> None:
        scopes = list(ActionScope)
        for action in actions:
            action = self._by_id[action.id] = replace(action, key=self._overrides.get(action.id, action.key))
            for key in action.keys:
                rivals = self._by_key.setdefault(key, [])
                rivals.append(action)
                rivals.sort(key=lambda rival: (rival.id not in self._overrides, scopes.index(rival.scope)))

    def for_key(self, key: str, character: str | None = None) -> list[Action[Target]]:
        """Those that a key press may mean: the user's own choice first, then the narrowest."""
        return self._by_key.get(key) or self._by_key.get(character or "", [])


def key_name(key: str) -> str:
    """A key as the screen shows it, such as `^y`."""
    if key in _KEY_NAMES:
        return _KEY_NAMES[key]
    if key.startswith("alt+"):
        return "alt+" + key_name(key.removeprefix("alt+"))
    if key.startswith("ctrl+"):
        return "^" + key_name(key.removeprefix("ctrl+"))
    return key.upper() if key[:1] == "f" and key[1:].isdecimal() else format_key(key)
