"""omp keeps images apart from its transcripts, which name them by their hash."""

from __future__ import annotations

import os
import re

from dejavu._base.model import Session

_REFERENCE = re.compile(rb"blob:sha256:([0-9a-f]{64})")


def blobs_of(session: Session) -> list[str]:
    folder = os.path.join(os.path.dirname(session.store.path), "blobs")
    if not os.path.isdir(folder):
        return []
    with open(session.locator, "rb") as file:
        return sorted({os.path.join(folder, name.decode()) for line in file for name in _REFERENCE.findall(line)})
