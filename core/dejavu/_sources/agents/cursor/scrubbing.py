"""Cursor's files are searched for what remains, the databases that it resumes from included, but never edited."""

import os
from collections.abc import Iterable

from dejavu._sources.agents.cursor.editor_databases import databases_in
from dejavu._sources.agents.cursor.editor_listing import TABS_KEY
from dejavu._sources.scrubbing import Scrubber


class CursorScrubber(Scrubber):
    def roots(self) -> Iterable[str]:
        if os.path.basename(self.store.path) == "chats":
            return [self.store.path]
        names = ("agent-transcripts", "agent-tools", "terminals")
        return [os.path.join(project.path, name) for project in os.scandir(self.store.path) for name in names]


class EditorScrubber(Scrubber):
    refusal = "the editor keeps its chats in a database that only it may change; delete the chat in Cursor"
    history_keys = (
        "composerData:", "bubbleId:", "composer.content.", "agentKv:", "checkpointId:", "codeBlockDiff:",
        "messageRequestContext:", "composer.composerData", "aiService.prompts", "aiService.generations", TABS_KEY,
    )  # fmt: skip

    def roots(self) -> Iterable[str]:
        return [path + ending for path in databases_in(self.store) for ending in ("", ".backup")]
