"""What Copilot Chat leaves on a server: events like Copilot CLI's, mostly without the folder and the tools' output."""

from __future__ import annotations

from dejavu._base.model import ANY_FOLDER
from dejavu._base.paths import name_of
from dejavu._sources.agents.copilot.reader import CopilotReader
from dejavu._sources.agents.vscode import naming_file
from dejavu._sources.content import text_of
from dejavu._sources.decoding import side_document
from dejavu._sources.files import stem
from dejavu._sources.lines import read_lines
from dejavu._sources.named_folders import folders_named_in
from dejavu._sources.sink import Sink


def read_transcript(sink: Sink) -> None:
    """It is always read whole, since any new line may be the first to name the folder."""
    session = sink.session
    session.id = stem(session.locator)
    if name := text_of(side_document(naming_file(session.locator)).get("name")):
        session.roots += tuple(folder for folder in folders_named_in(session.locator) if name_of(folder) == name)
    read_lines(CopilotReader, sink, None)
    session.cwd = session.cwd or next(filter(None, session.roots), "")
    if not session.cwd:
        session.roots += (ANY_FOLDER,)
