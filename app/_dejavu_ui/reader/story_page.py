"""The overview of a branch, a pull request or several sessions. Each line leads into the session that it is from."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from _dejavu_ui.reader.overview_page import OverviewPage

if TYPE_CHECKING:
    from _dejavu_ui.reader.look import Look
    from dejavu._base.model import Session
    from dejavu._features.browser.subjects import Subject
    from dejavu._features.overview.results import Story


class StoryPage(OverviewPage):
    def __init__(self, subject: Subject, story: Story, sessions: list[Session], look: Look) -> None:
        """`sessions` are the story's, in its order."""
        from _dejavu_ui.reader.story_lines import story_items  # The first screen does without it.

        self.subject = subject
        self.story = story
        self.sessions = sessions
        super().__init__(sessions[0], partial(story_items, story), look)

    @property
    def session(self) -> Session:
        """The one under the cursor, on which a session's keys act."""
        return self.sessions[self.item.session or 0]
