"""Naming a credential without giving it away, and saying which texts stand for it."""

import hashlib
import re

from dejavu._base.credentials.detector import (
    ASSIGNMENT,
    AUTHORIZATION,
    KEY_FOOTER,
    KEY_HEADER,
    PRIVATE_KEY,
    URL_PASSWORD,
    is_ordinary,
)


def fingerprint(value: str) -> str:
    """A name for a credential that is safe to type and stays the same between releases."""
    return hashlib.sha256(value.encode("utf-8", "surrogatepass")).hexdigest()[:12]


def fingerprint_of(kind: str, value: str) -> str:
    """A private key has the same one however its lines are broken or escaped."""
    return fingerprint("".join(parts_to_remove(kind, value)) if kind == PRIVATE_KEY else value)


def preview(kind: str, value: str) -> str:
    """Enough of a credential to recognise it, and too little to use it."""
    if kind == PRIVATE_KEY:
        return value[: value.index("-----", 5) + 5] + "…"
    if kind == URL_PASSWORD or len(value) < 20:
        return value[0] + "…"
    return f"{value[: 4 if kind in (ASSIGNMENT, AUTHORIZATION) else min(8, len(value) // 5)]}…{value[-3:]}"


def parts_to_remove(kind: str, value: str) -> list[str]:
    """The patterns that scrub a credential. Each lies within one line, and is too long to match by chance."""
    if kind == PRIVATE_KEY:
        body = re.sub(KEY_FOOTER, b"", re.sub(KEY_HEADER, b"", value.encode("utf-8", "surrogatepass")))
        return [run.decode() for run in re.findall(rb"[A-Za-z0-9+/=]{12,}", re.sub(rb"(?<!\\)\\++[nr]", b" ", body))]
    return [f":{value}@" if is_ordinary(value, kind) else value]
