"""What the browser holds besides the Sessions tab. Each module or package here defines a `FEATURE`, listed below:

    def _build() -> Widget:
        from _dejavu_ui.features.stats.tab import StatsTab

        return StatsTab()

    FEATURE = Feature(
        tab=Tab("stats", "Stats", _build),
        actions=(Action("session.pin", "Pin", "Pin the session, or unpin it", _pin, scope=Scope.SESSION),),
    )

Features are imported just after the first paint, while the user types, so they import their widgets and their part
of the core on first use. They talk to the browser through `Browser`, which a widget reaches with `browser_of(self)`.
A tab's own keys are ordinary Textual `BINDINGS`: those with `show=True` appear in the key bar, all appear in the
help, and those with an `id` can be changed in config.json. A tab that defines `reload()` has it called, if it is
built, after a feature has changed the history.

Text from a history reaches a widget only through `_dejavu_ui.literal`, never as a plain `str`, which is markup.
"""

from _dejavu_ui.features import (
    archive,
    blame,
    commands,
    export,
    files,
    journal,
    marks,
    meaning,
    memory,
    mentor,
    related,
    scrub,
    secrets,
    stats,
)

#: Tabs appear in this order.
FEATURES = (
    memory.FEATURE,
    secrets.FEATURE,
    mentor.FEATURE,
    stats.FEATURE,
    journal.FEATURE,
    export.FEATURE,
    marks.FEATURE,
    archive.FEATURE,
    blame.FEATURE,
    files.FEATURE,
    commands.FEATURE,
    related.FEATURE,
    scrub.FEATURE,
    meaning.FEATURE,
)
