"""VS Code's chats are searched for what remains, with the copies kept for undoing edits, but never edited."""

from collections.abc import Iterable

from dejavu._sources.agents.vscode import TRANSCRIPTS, chat_folders
from dejavu._sources.scrubbing import Scrubber

_HISTORY = ("chatSessions", "chatEditingSessions", TRANSCRIPTS)


class VSCodeScrubber(Scrubber):
    refusal = "the editor holds its chats in memory and would write the text back; delete the chat in the editor"

    def roots(self) -> Iterable[str]:
        return {folder for name in _HISTORY for folder in chat_folders(self.store, name)}
