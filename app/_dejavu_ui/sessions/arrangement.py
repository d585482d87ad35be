"""Which panes the Sessions tab shows, by the terminal's size and what the user is doing."""

from typing import NamedTuple

#: The least widths for three columns and for two, and the least height for the reader to lie under the list.
WIDE_CELLS = 150
SPLIT_CELLS = 100
STACKED_LINES = 34
FACET_CELLS = 25


class Arrangement(NamedTuple):
    welcome: bool
    facet_list: bool
    results: bool
    reader: bool
    #: The reader lies beside the results, or under them. With neither, they take turns.
    is_split: bool
    is_stacked: bool


def arrange(size: tuple[int, int], is_reading: bool, is_choosing: bool, is_zoomed: bool, is_empty: bool) -> Arrangement:
    width, height = size
    is_split = width >= SPLIT_CELLS
    is_stacked = not is_split and height >= STACKED_LINES and not is_choosing
    is_alone = is_reading and (is_zoomed or not is_split)
    is_listing = not (is_alone or is_empty)
    return Arrangement(
        welcome=is_empty and not is_alone,
        facet_list=is_listing and (width >= WIDE_CELLS or is_choosing),
        results=is_listing,
        reader=is_alone or (is_listing and (is_split or is_stacked)),
        is_split=is_split,
        is_stacked=is_stacked,
    )
