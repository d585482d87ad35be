"""A short name for some texts. The mentor's graph stores these, so they are the same in every release."""

from _blake2 import blake2b  # What hashlib offers under that name, without the wait for OpenSSL.

from dejavu._base.text.matching import to_utf8


def digest(*texts: str) -> str:
    return blake2b(to_utf8("\0".join(texts)), digest_size=8).hexdigest()
