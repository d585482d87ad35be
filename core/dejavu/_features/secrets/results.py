"""What `secrets` returns. It never quotes a credential."""

from typing import NotRequired, TypedDict

from dejavu._base.results import SkippedStore
from dejavu._sessions.results import Provenance


class SecretPlace(Provenance):
    source: str
    path: str
    context: str
    #: Only in a session, and not in a side file.
    project: NotRequired[str]
    repository: NotRequired[str]
    address: NotRequired[str]
    event: NotRequired[int]
    kind: NotRequired[str]
    timestamp: NotRequired[str]


class ReportedSecret(TypedDict):
    kind: str
    fingerprint: str
    preview: str
    locations: list[SecretPlace]


class SecretsReport(TypedDict):
    findings: list[ReportedSecret]
    scannedFiles: int
    skippedStores: list[SkippedStore]
