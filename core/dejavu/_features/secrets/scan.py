"""Finding the credentials in files. It reads their bytes, so it also sees what no transcript shows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from dejavu._base.credentials.detector import find_spans
from dejavu._base.credentials.naming import fingerprint_of
from dejavu._base.errors import UnreadableError, reason
from dejavu._base.text.finder import attachments_in, is_binary
from dejavu._features.scrub.sweep import SweptFile, decoded_content

_CONTEXT_BYTES = 2000


class FoundSecret(NamedTuple):
    kind: str
    value: str
    #: Stored text around it, which is not masked yet.
    surroundings: str


class FileSecrets(NamedTuple):
    #: By fingerprint.
    secrets: dict[str, FoundSecret]
    error: str = ""


def scan_batch(files: list[SweptFile]) -> dict[str, FileSecrets]:
    """The files that hold a credential, and those that could not be read."""
    results = {}
    for file in files:
        secrets: dict[str, FoundSecret] = {}
        error = ""
        try:
            for data in decoded_content(file):
                for seen in _seen_in(data):
                    secrets.setdefault(fingerprint_of(seen.kind, seen.value), seen)
        except FileNotFoundError:
            pass
        except (OSError, UnreadableError) as failure:
            error = reason(failure)
        if secrets or error:
            results[file.path] = FileSecrets(secrets, error)
    return results


def _seen_in(data: bytes) -> Iterator[FoundSecret]:
    texts = (content for content in attachments_in(data) if not is_binary(content))
    for text in (data, *texts):
        for start, end, kind in find_spans(text):
            around = text[max(0, start - _CONTEXT_BYTES) : end + _CONTEXT_BYTES]
            yield FoundSecret(kind, text[start:end].decode("utf-8", "replace"), around.decode("utf-8", "replace"))
