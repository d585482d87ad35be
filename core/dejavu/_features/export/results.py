"""What `export` returns."""

from typing import NotRequired

from dejavu._sessions.results import View


class ExportDocument(View):
    version: int
    title: str
    id: str
    address: NotRequired[str]
    branch: NotRequired[str]
    started: NotRequired[str]
    ended: NotRequired[str]
    redacted: bool
    maskedEvents: int
