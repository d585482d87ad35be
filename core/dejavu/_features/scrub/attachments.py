"""Files that a record carries in base64."""

from __future__ import annotations

import base64
import re
from typing import Any

from dejavu._base.text.matching import to_utf8

_DATA_URL = re.compile(r"data:([\w.+/-]*)(?:;[\w=-]+)*;base64,")
_TYPE_KEYS = ("media_type", "mimeType", "mime")
#: One grey pixel. A model's API refuses an image that is none.
_BLANK_IMAGE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg=="


class Attachment:
    def __init__(self, lead: str, encoded: str, media_type: str, siblings: dict[str, Any]) -> None:
        self._lead = lead
        self._encoded = encoded
        self._media_type = media_type
        self._siblings = siblings

    def text(self) -> str | None:
        """None for an image or any other binary file."""
        try:
            return base64.b64decode(self._encoded, validate=True).decode()
        except ValueError:
            return None

    def holding(self, text: str) -> str:
        return self._lead + base64.b64encode(to_utf8(text)).decode()

    def emptied(self, placeholder: str) -> str:
        """A stand-in of a kind that the agent accepts in its place. The stated type is changed to match."""
        is_image = self._media_type.startswith("image/")
        media_type = "image/png" if is_image else "text/plain"
        for key in (*_TYPE_KEYS, "type"):
            if self._siblings.get(key) == self._media_type:
                self._siblings[key] = media_type
        self._lead = self._lead and f"data:{media_type};base64,"
        return self._lead + _BLANK_IMAGE if is_image else self.holding(placeholder)


def attachment_in(key: str, text: str, siblings: object) -> Attachment | None:
    fields = siblings if isinstance(siblings, dict) else {}
    if key in ("url", "uri", "image_url", "images") and (lead := _DATA_URL.match(text)):
        return Attachment(lead[0], text[lead.end() :], lead[1], fields)
    if key in ("data", "base64") and fields.get("type") != "text":
        for name in _TYPE_KEYS if key == "data" else (*_TYPE_KEYS, "type"):
            if isinstance(media_type := fields.get(name), str):
                return Attachment("", text, media_type, fields)
    return None
