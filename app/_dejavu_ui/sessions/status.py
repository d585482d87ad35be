"""What the Sessions tab says of its list: how many sessions it holds, in which order, and what is missing."""

from collections.abc import Sequence

from _dejavu_ui.dialogs import Notice
from _dejavu_ui.lines import Piece
from _dejavu_ui.literal import literal
from _dejavu_ui.palette import Palette
from _dejavu_ui.sessions.feed import Feed
from dejavu._base.text.amounts import plural
from dejavu._features.browser.catalog import CatalogEntry
from dejavu._features.browser.orders import Order
from dejavu._features.browser.outcome_feed import OutcomeFeed
from dejavu._features.browser.results import Results


def search_status(results: Results, seconds: float, palette: Palette) -> list[list[Piece]]:
    total = plural(results.total, "session")
    count: list[Piece] = [(f"{results.count:,}{'' if results.is_complete else '+'}", palette.text)]
    if results.asked.text.strip() and results.is_complete:
        count.append((f" of {total}", palette.muted))
    else:
        count.append((" " + total.partition(" ")[2], palette.muted))
    return [count, [(f"{seconds * 1000:.0f} ms", palette.faint)]] if results.query.terms else [count]


def order_note(order: Order, rows: Sequence[CatalogEntry], outcomes: OutcomeFeed) -> str:
    """Until every cost is in, the first row need not be the dearest, and that must show."""
    if order is Order.DEAREST and (read := outcomes.count_read(rows)) < len(rows):
        return f"{order.value}: {read:,} of {len(rows):,} read"
    return "" if order is Order.BEST else order.value


def problems_notice(feed: Feed) -> Notice:
    skipped = [f"{problem['source']}  {problem['path']}\n  {problem['error']}" for problem in feed.history.skipped]
    text = "\n\n".join(filter(None, [feed.watcher.error, *skipped])) or "Every store was read."
    return Notice("Not read", literal(text))
