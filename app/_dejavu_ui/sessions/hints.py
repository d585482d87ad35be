"""The rule under the search box, which says what became of the query and what Tab would do to it."""

from collections.abc import Callable

from textual.strip import Strip

from _dejavu_ui.actions import key_name
from _dejavu_ui.browser import browser_of
from _dejavu_ui.lines import LineView, Piece, cells, clipped, joined, strip
from _dejavu_ui.literal import clean_line
from _dejavu_ui.sessions.feed import Feed
from dejavu._base.text.amounts import plural
from dejavu._features.browser.completion import Offer, completions
from dejavu._features.browser.query import toggled, tokens_of
from dejavu._features.browser.results import Results
from dejavu._index.blocks import COMMANDS

_BAR_CELLS = 16


class HintLine(LineView):
    def __init__(self, feed: Feed, dividers: Callable[[], list[int]]) -> None:
        """`dividers` gives the columns where rules between the panes meet this one."""
        super().__init__()
        self._dividers = dividers
        self._feed = feed
        self._text = ""
        self._offers: list[Offer] = []
        self._results: Results | None = None
        self._error = ""
        self._order = ""
        #: What Tab would show the overview of, if it has nothing to complete.
        self._subject = ""

    def note_query(self, text: str) -> None:
        # While Tab steps through the offers, they stay those for what was typed.
        if text not in [offer.text for offer in self._offers] or text.endswith(":"):
            self._offers = completions(text, self._feed.history.links)
        self._text = text
        self.redraw()

    def note_results(self, results: Results | None, error: str) -> None:
        self._results = results
        self._error = error
        if results and not self._offers and results.asked.values("pr") + results.asked.values("branch"):
            self.note_query(self._text)  # The ties may have come since it was typed.
        self.redraw()

    def note_order(self, order: str) -> None:
        self._order = order
        self.redraw()

    def note_subject(self, label: str) -> bool:
        """Whether `offers_overview` may have changed."""
        was, self._subject = self._subject, label
        if was != label:
            self.redraw()
        return bool(was or label)

    @property
    def offers_overview(self) -> bool:
        return bool(self._subject) and self.completed() in (None, self._text + " ")

    @property
    def _current(self) -> Results | None:
        return self._results if self._results and self._results.asked.text == self._text else None

    def completed(self) -> str | None:
        """The query after Tab."""
        texts = [offer.text for offer in self._offers]
        results = self._current
        if len(texts) == 1:
            return texts[0] if texts[0].endswith(":") else texts[0] + " "
        if texts:
            return texts[(texts.index(self._text) + 1) % len(texts) if self._text in texts else 0]
        if results and results.command_matches:
            return toggled(self._text, "in", COMMANDS)
        return results.query.text if results and results.query is not results.asked else None

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        state = self._state()
        if self._order:
            state += [(" · " if state else "", palette.faint), (self._order, palette.primary)]
        right = self._padded(clipped(state, width - 4))
        left = self._padded(clipped(self._advice(), width - 4 - cells(right)))
        joints = self._dividers()
        rule = "".join("┬" if x in joints else "─" for x in range(1 + cells(left), width - 1 - cells(right)))
        return [
            strip([("─", palette.rule), *left, (rule, palette.rule), *right, ("─", palette.rule)], width, palette.page)
        ]

    @staticmethod
    def _padded(pieces: list[Piece]) -> list[Piece]:
        return [(" ", None), *pieces, (" ", None)] if pieces else []

    def _advice(self) -> list[Piece]:
        palette = self.palette
        results = self._current
        tokens = tokens_of(self._text)
        is_in_filter = bool(tokens and tokens[-1].key and tokens[-1].end == len(self._text))
        notes: list[Piece] = [(clean_line(self._error and f"The search failed: {self._error}"), palette.error)]
        if results and results.query is not results.asked:
            notes.append((f"No exact match: showing “{clean_line(results.query.text)}”", palette.warning))
        if results and results.problems and not (is_in_filter and self._offers):
            notes.append((clean_line(results.problems[0]), palette.muted if is_in_filter else palette.warning))
        if results and results.command_matches:
            is_exact = results.count and results.query is results.asked and not results.answers
            noun = "other session" if is_exact else "session"
            notes.append((f"Commands match in {plural(results.command_matches, noun)}", palette.secondary))
        browser = browser_of(self)
        if results and results.asked.file_named(browser.env) and (key := browser.actions.keys_of("sessions.blame")):
            notes.append((f"{key} shows who wrote that file", palette.secondary))
        if (
            results
            and results.is_weak
            and not browser.embedding
            and (key := browser.actions.keys_of("sessions.meaning"))
        ):
            notes.append((f"No close match: {key} offers search by meaning", palette.secondary))
        advice = joined(notes, palette.faint)
        if self.completed() in (None, self._text + " ") and not self._subject:
            return advice
        key = " ".join(map(key_name, browser_of(self).actions["search.complete"].keys[:1]))
        advice.append((f"  {key}" if advice else key, palette.key))
        if self.offers_overview:
            subject = clean_line(browser.env.redactor.text(self._subject))
            return [*advice, (" shows the overview of ", palette.muted), (subject, palette.text)]
        if not self._offers:
            return [*advice, (" shows them" if results and results.command_matches else " accepts it", palette.muted)]
        at = next((at for at, offer in enumerate(self._offers) if offer.text == self._text), -1)
        for offer in self._offers[max(0, at - 2) :]:
            advice += [
                ("  ", None),
                (clean_line(offer.label), palette.strong if offer.text == self._text else palette.muted),
            ]
        return advice

    def _state(self) -> list[Piece]:
        palette = self.palette
        watcher = self._feed.watcher
        if progress := watcher.progress or browser_of(self).embedding:
            if not progress.total:
                return [(f"{progress.what}…", palette.muted)]
            filled = _BAR_CELLS * progress.done // progress.total
            bar: list[Piece] = [("━" * filled, palette.primary), ("┄" * (_BAR_CELLS - filled), palette.faint)]
            # Embedding counts characters, which would say nothing.
            count = (
                f"{progress.done:,}/{progress.total:,}" if watcher.progress else f"{progress.done / progress.total:.0%}"
            )
            return [(f"{progress.what} ", palette.muted), *bar, (f" {count}", palette.muted)]
        skipped = self._feed.history.skipped
        if not (watcher.error or skipped):
            return []
        key = " ".join(map(key_name, browser_of(self).actions["sessions.problems"].keys[:1]))
        trouble = "cannot refresh" if watcher.error else f"{plural(len(skipped), 'store')} skipped"
        return [(f"{trouble} ", palette.error if watcher.error else palette.warning), (key, palette.key)]
