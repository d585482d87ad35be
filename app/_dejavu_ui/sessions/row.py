"""One session's lines in the list: its title beside columns of facts, and under them the match, if there is one."""

from operator import attrgetter
from typing import NamedTuple

from rich.cells import cell_len

from _dejavu_ui.labels import badges, day_label, pin, title_of
from _dejavu_ui.lines import Piece, cells, clipped, highlighted, joined, spread
from _dejavu_ui.literal import clean_line
from _dejavu_ui.palette import Palette
from _dejavu_ui.sessions.snippets import near_match, snippet_of
from dejavu._base.credentials.redactor import terms_in
from dejavu._base.environment import Environment
from dejavu._base.text.amounts import plural
from dejavu._features.browser.catalog import CatalogEntry
from dejavu._features.browser.excerpts import MAX_MATCHES
from dejavu._features.browser.filtering import PROJECT, SOURCE
from dejavu._features.browser.results import Results

#: A narrower list gives the source as a coloured dot, and leaves out the count of matches.
_ROOMY_CELLS = 70
_MOST_PROJECT_CELLS = 18
#: Text is cut this far beyond the edge before it is matched, so that a match across the edge still shows.
_OVERHANG_CHARS = 20


class RowState(NamedTuple):
    is_selected: bool
    is_fork: bool
    is_ticked: bool
    #: In a list by date, whether it is the first in view of its day.
    opens_day: bool


class RowPainter:
    """For one set of results at one width. Its columns are as wide as they need."""

    def __init__(self, palette: Palette, results: Results, is_by_date: bool, width: int, env: Environment) -> None:
        self.palette = palette
        self.width = width
        self._results = results
        self._is_by_date = is_by_date
        self._env = env
        self._now = now = env.clock()
        self._is_roomy = width >= _ROOMY_CELLS
        projects, sources = ([value.label for value in results.facets.values[name]] for name in (PROJECT, SOURCE))
        self._project_cells = min(max(map(cell_len, projects), default=0), _MOST_PROJECT_CELLS, width // 5)
        self._source_cells = max(map(len, sources), default=0)
        times = list(filter(None, map(attrgetter("updated"), results.rows)))
        has_years = bool(times) and "," in day_label(min(times), now)
        self._day_cells = len("Mar 14, 2025" if has_years else "Yesterday")

    def lines(self, entry: CatalogEntry, state: RowState) -> list[list[Piece]]:
        palette = self.palette
        day = day_label(entry.updated, self._now)
        if self._is_by_date:
            lead: list[Piece] = [((day if state.opens_day else "").ljust(self._day_cells + 1), palette.primary)]
            facts = self._facts(entry)
        else:
            lead = []
            facts = [*self._facts(entry), (day.rjust(self._day_cells + 1), palette.faint)]
        lines = [spread([*lead, *self._title(entry, state)], facts, self.width)]
        if self._results.sought.terms:
            lines.append(self._match(entry, cells(lead) + 2))
        return lines

    def _title(self, entry: CatalogEntry, state: RowState) -> list[Piece]:
        palette = self.palette
        terms = self._results.sought.terms
        signs: list[Piece] = [("✓ ", palette.success + palette.bold)] if state.is_ticked else []
        if state.is_fork or entry.session.subagent:
            signs.append(("↳ ", palette.faint))
        title = title_of(self._env, entry.session, entry.marks)[: self.width + _OVERHANG_CHARS]
        ink = palette.strong if terms or state.is_selected else palette.text
        return [*signs, *pin(entry.marks, palette), *highlighted(title, terms, ink, palette.match)]

    def _facts(self, entry: CatalogEntry) -> list[Piece]:
        palette = self.palette
        forks = self._results.forks.get(entry)
        extras: list[Piece] = [(f"+{plural(len(forks), 'fork')}", palette.primary)] if forks else []
        extras = joined([*extras, *badges(entry.session, entry.marks, palette)], palette.faint)
        project = spread([(clean_line(entry.project), palette.muted)], [], self._project_cells)
        ink = palette.source(entry.source)
        if self._is_roomy:
            columns = [(" ", None), *project, (f"  {entry.source:{self._source_cells}}", ink)]
        else:
            columns = [(" • ", ink), *project]
        return [*clipped(extras, self.width // 3), *columns]

    def _match(self, entry: CatalogEntry, indent: int) -> list[Piece]:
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
        if excerpt.missing:
            notes = clipped([(clean_line(f"lacks {', '.join(excerpt.missing)}"), palette.warning)], self.width // 3)
            notes.insert(0, (" ", None))
        elif excerpt.matches > 1 and self._is_roomy:
            count = f"{MAX_MATCHES - 1}+" if excerpt.matches >= MAX_MATCHES else excerpt.matches
            notes.append((f" {count} matches", palette.faint))
        room = self.width - cells(lead) - cells(notes)
        text = snippet_of(self._env, excerpt, entry.session, title_of(self._env, entry.session, entry.marks), terms)
        terms = tuple(terms_in(text, terms))
        text = near_match(text, terms, room)[: room + _OVERHANG_CHARS]
        return spread([*lead, *highlighted(text, terms, palette.muted, palette.match)], notes, self.width)
