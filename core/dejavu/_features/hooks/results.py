"""What is prepared for the hooks. Texts are masked and cut."""

from typing import TypedDict


class PastSession(TypedDict):
    id: str
    address: str
    source: str
    #: When it was last active, and in which working tree.
    ended: str
    tree: str
    #: In the order in which it came to them.
    branches: list[str]
    #: What it did, which stays true.
    history: list[str]
    #: How it left things, which is true only while nothing has changed.
    state: list[str]
    #: Absolute paths of what it changed.
    files: list[str]


class KnownFix(TypedDict):
    error: str
    #: Of each error that the steps cure, and for each a word that an output with that error must hold.
    signatures: list[str]
    clues: list[str]
    #: The command that failed.
    command: str
    steps: list[str]
    times: int
    address: str
    #: It occurred shortly before the repository's latest session, so the next may well meet it.
    is_recent: bool


class RepositoryNotes(TypedDict):
    conditions: str
    #: Equal as long as nothing has changed that they were made from.
    basis: str
    #: Since when its folder has held this repository.
    since: float
    #: Transcripts, and folders in which a new one would appear.
    watched: list[str]
    #: The latest of each working tree and of each branch, the newest first.
    sessions: list[PastSession]
    fixes: list[KnownFix]
    #: Each with the day on which the user last said it.
    rules: list[tuple[str, str]]


class Preparation(TypedDict):
    conditions: str
    #: When it began, in epoch seconds.
    time: float
    watched: list[str]
