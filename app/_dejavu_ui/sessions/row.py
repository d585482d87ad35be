"""One session's lines in the list: its title, then where it worked and what came of it, then the match if any."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from _dejavu_ui.labels import badges, day_label, pin
from _dejavu_ui.lines import Piece, cells, clipped, highlighted, joined, plain, spread
from _dejavu_ui.literal import clean_line
from _dejavu_ui.palette import Palette
from _dejavu_ui.sessions.snippets import near_match, snippet_of
from _dejavu_ui.sessions.state_labels import age_label, status_label, status_sign, unfinished_label
from dejavu._base.credentials.redactor import terms_in
from dejavu._base.environment import Environment
from dejavu._base.model import is_topic_branch
from dejavu._base.text.amounts import dollars, plural, short_size
from dejavu._features.browser.catalog import CatalogEntry
from dejavu._features.browser.excerpts import MAX_MATCHES
from dejavu._features.browser.filtering import states_asked
from dejavu._features.browser.orders import Order
from dejavu._features.browser.periods import day_number
from dejavu._features.browser.results import Results
from dejavu._features.browser.states import UNFINISHED

if TYPE_CHECKING:
    from dejavu._features.browser.outcomes import Outcome

#: A narrower list leaves out the count of matches.
_ROOMY_CELLS = 70
_MOST_PROJECT_CELLS = 20
#: The agent, the project and the start of a branch keep this much, and the outcome gives way.
_LEAST_PLACE_CELLS = 26
_COST_CELLS = len(" $10.00")
#: Text is cut this far beyond the edge before it is matched, so that a match across the edge still shows.
_OVERHANG_CHARS = 20
_BY_AMOUNT = (Order.DEAREST, Order.LARGEST)


class RowState(NamedTuple):
    is_selected: bool
    is_fork: bool
    is_ticked: bool
    #: In a list by date, whether it is the first in view of its day.
    opens_day: bool
    #: None until the facts are read.
    outcome: Outcome | None


class RowLook(NamedTuple):
    palette: Palette
    width: int
    order: Order
    #: In a low list a match takes the place of the second line, or too few rows would fit.
    is_brief: bool


class RowPainter:
    """For one set of results in one look."""

    def __init__(
        self, look: RowLook, results: Results, env: Environment, title_of: Callable[[CatalogEntry], str]
    ) -> None:
        self.look = look
        self.palette = look.palette
        self.width = look.width
        self._results = results
        self._env = env
        self._title_of = title_of
        self._now = now = env.clock()
        self._today = day_number(now)
        self._states = results.states
        self._quotes_endings = UNFINISHED in states_asked(results.query.filters)
        self._day_cells = 0
        if look.order is Order.NEWEST or (look.order is Order.BEST and not results.query.terms):
            times = list(filter(None, map(attrgetter("updated"), results.rows))) or [0]
            newest, oldest = day_label(max(times), now), day_label(min(times), now)
            widest = "Mar 14, 2025" if "," in oldest else "Yesterday" if newest.isalpha() else "Mar 14"
            self._day_cells = len(widest) + 2

    def lines(self, entry: CatalogEntry, state: RowState) -> list[list[Piece]]:
        palette = self.palette
        is_today = entry.day == self._today
        day = age_label(self._now - entry.updated) if is_today else day_label(entry.updated, self._now)
        lead: list[Piece] = []
        end: list[Piece] = []
        if self.look.is_brief:
            end = [(" ", None), *self._brief_facts(entry, state.outcome)]
        if self._day_cells:
            lead = [((day if state.opens_day or is_today else "").ljust(self._day_cells), palette.primary)]
        else:
            end.append((f" {day}", palette.faint))
        lines = [spread([*lead, *self._title(entry, state)], end, self.width)]
        indent = self._day_cells or 2
        if not self.look.is_brief:
            lines.append(self._second_line(entry, state.outcome, indent))
        if self._results.sought.terms:
            lines.append(self._match(entry, indent, state.is_selected))
        return lines

    def _second_line(self, entry: CatalogEntry, outcome: Outcome | None, indent: int) -> list[Piece]:
        """What needs the user comes first, and the outcome gives way to it."""
        palette = self.palette
        margin: Piece = (" " * indent, None)
        label = self._state_label(entry)
        why = self._states.unfinished.get(entry)
        if why and why["text"] and self._quotes_endings:
            quote = clean_line(self._env.redactor.text(why["text"]))
            return spread(
                [margin, label, (f": {quote}", palette.text)], [(" ", None), self._project(entry)], self.width
            )
        room = self.width - indent - _LEAST_PLACE_CELLS - cells([label])
        facts = self._outcome(entry, outcome, room) if room >= 0 or self.look.order in _BY_AMOUNT else []
        state = [label, (" · ", palette.faint)] if label[0] else []
        return spread([margin, *state, *self._place(entry, outcome)], facts, self.width)

    def _state_label(self, entry: CatalogEntry) -> Piece:
        if running := self._states.running.get(entry):
            return status_label(running, self.palette, is_short=self.look.is_brief)
        why = self._states.unfinished.get(entry)
        return unfinished_label(why, self.palette) if why else ("", None)

    def _title(self, entry: CatalogEntry, state: RowState) -> list[Piece]:
        palette = self.palette
        terms = self._results.sought.terms
        signs: list[Piece] = [("✓ ", palette.success + palette.bold)] if state.is_ticked else []
        if state.is_fork or entry.session.subagent:
            signs.append(("↳ ", palette.faint))
        if running := self._states.running.get(entry):
            signs.append(status_sign(running, palette))
        title = self._title_of(entry)[: self.width + _OVERHANG_CHARS]
        ink = palette.strong if terms or state.is_selected else palette.text
        return [*signs, *pin(entry.marks, palette), *highlighted(title, terms, ink, palette.match)]

    def _project(self, entry: CatalogEntry) -> Piece:
        most = min(_MOST_PROJECT_CELLS, self.width // 4)
        return plain(clipped([(clean_line(entry.project), None)], most)), self.palette.faint

    def _labels(self, entry: CatalogEntry) -> list[Piece]:
        forks = self._results.forks.get(entry)
        folded: Piece = (f"+{plural(len(forks), 'fork')}" if forks else "", self.palette.primary)
        return [folded, *badges(entry.session, entry.marks, self.palette)]

    def _place(self, entry: CatalogEntry, outcome: Outcome | None) -> list[Piece]:
        """The branch comes last, since it is the longest and loses least by a cut."""
        palette = self.palette
        session = entry.session
        branches = (outcome and outcome.branches) or ((session.branch,) if is_topic_branch(session.branch) else ())
        branch = clean_line(self._env.redactor.heading(branches[-1], session)) if branches else ""
        if len(branches) > 1:
            branch += f" +{len(branches) - 1}"
        place = [(entry.source, palette.source(entry.source)), self._project(entry), *self._labels(entry)]
        return joined([*place, (branch, palette.faint)], palette.faint)

    def _outcome(self, entry: CatalogEntry, outcome: Outcome | None, room: int) -> list[Piece]:
        """Where room is short the commits go first, and then the pull request."""
        palette = self.palette
        parts: list[Piece] = []
        if outcome and (numbers := outcome.pull_requests):
            others = f" +{len(numbers) - 1}" if len(numbers) > 1 else ""
            number = clean_line(self._env.redactor.heading(numbers[-1], entry.session))
            parts.append((f" #{number}{others} ", palette.secondary))
        if outcome and outcome.commits:
            parts.append((f" {plural(outcome.commits, 'commit')} ", palette.faint))
        amount = self._amount(entry, outcome)
        while parts and cells([*parts, amount]) > room:
            parts.pop()
        return [*parts, amount]

    def _amount(self, entry: CatalogEntry, outcome: Outcome | None) -> Piece:
        """Its cost, or in a list by size that."""
        order = self.look.order
        text = ""
        if order is Order.LARGEST:
            text = short_size(entry.session.size)
        elif outcome and outcome.cost:
            text = dollars(outcome.cost) + "+" * outcome.is_partly_priced
        ink = self.palette.strong if order in _BY_AMOUNT else self.palette.faint
        return text.rjust(_COST_CELLS), ink

    def _brief_facts(self, entry: CatalogEntry, outcome: Outcome | None) -> list[Piece]:
        palette = self.palette
        labels = clipped(joined([self._state_label(entry), *self._labels(entry)], palette.faint), self.width // 3)
        amount = [self._amount(entry, outcome)] if self.look.order in _BY_AMOUNT else []
        return [*labels, (" • ", palette.source(entry.source)), self._project(entry), (" ", None), *amount]

    def _match(self, entry: CatalogEntry, indent: int, is_selected: bool) -> list[Piece]:
        palette = self.palette
        terms = self._results.sought.terms
        excerpt = self._results.excerpts.get(entry)
        if not excerpt:
            return []
        lead: list[Piece] = [(" " * indent, None)]
        if excerpt.abandoned:
            lead.append(("abandoned ", palette.warning))
        if excerpt.subagent:
            lead.append(("subagent ", palette.secondary))
        notes: list[Piece] = []
        if excerpt.missing and is_selected:
            notes = clipped([(clean_line(f"lacks {', '.join(excerpt.missing)}"), palette.faint)], self.width // 3)
            notes.insert(0, (" ", None))
        elif excerpt.matches > 1 and self.width >= _ROOMY_CELLS:
            count = f"{MAX_MATCHES - 1}+" if excerpt.matches >= MAX_MATCHES else excerpt.matches
            notes.append((f" {count} matches", palette.faint))
        room = self.width - cells(lead) - cells(notes)
        text = snippet_of(self._env, excerpt, entry.session, self._title_of(entry), terms)
        terms = tuple(terms_in(text, terms))
        text = near_match(text, terms, room)[: room + _OVERHANG_CHARS]
        return spread([*lead, *highlighted(text, terms, palette.muted, palette.match)], notes, self.width)
