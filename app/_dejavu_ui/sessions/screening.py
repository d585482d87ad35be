"""Following a change of the excluded projects: whatever was read under the old ones must go from the screen."""

from dejavu._features.browser.catalog import CatalogEntry
from dejavu._features.browser.history import History


class Screening:
    def __init__(self, history: History) -> None:
        self._history = history
        self._patterns = history.patterns
        self._has_old_rows = False

    def take_change(self) -> bool:
        """Whether the exclusions are others than at the last call."""
        before, self._patterns = self._patterns, self._history.patterns
        has_changed = before is not None and before != self._patterns
        self._has_old_rows |= has_changed
        return has_changed

    def is_outdated(self, row: CatalogEntry) -> bool:
        """A row from before the change would be read without the new exclusions."""
        if self._has_old_rows:
            self._has_old_rows = self._history.catalog.by_locator.get(row.session.locator) is not row
        return self._has_old_rows
