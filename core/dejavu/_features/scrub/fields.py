"""Which strings of a record are structure and which are content, judged by the names that agents give their fields."""

import re
from functools import lru_cache

#: Where a value lies: in the agent's own record, in what a tool reported, or in a tool's input, where all is content.
RECORD, REPORT, INPUT = range(3)

_INPUT_KEYS = frozenset(("input", "arguments", "args"))
_REPORT_KEYS = frozenset(("toolUseResult", "details", "metadata", "action", "structured", "pastedContents"))
#: Fields that hold the start of a longer text.
CLIPPED_KEYS = frozenset(
    ("lastPrompt", "title", "customTitle", "aiTitle", "previousTitle", "sessionTitle", "preview", "thread_name", "name")
)
#: Tools' schemas, and bytes that only the provider can read.
_OPAQUE_KEYS = frozenset(("parameters", "input_schema", "signature", "encrypted_content", "pad"))
_PLACE_KEYS = frozenset(("cwd", "directory", "parentSession", "rollout_path"))
_KEYWORD_ENDINGS = frozenset((
    "agent", "api", "at", "attribution", "author", "effort", "entrypoint", "finish", "hash", "id", "ids", "kind",
    "kinds", "level", "mime", "mode", "model", "namespace", "operation", "origin", "originator", "parent", "phase",
    "policy", "provider", "reason", "recipient", "role", "signature", "snapshot", "source", "status", "subtype",
    "timestamp", "tool", "type", "uuid", "uuids", "version", "visibility",
))  # fmt: skip
_REPORT_KEYWORDS = frozenset(
    ("type", "kind", "status", "id", "agentId", "sessionId", "sessionID", "toolCallId", "mimeType", "media_type")
)
_REPORT_FIELDS = _REPORT_KEYWORDS | {"stdout", "stderr", "output", "content", "text", "file", "filePath", "exit"}
_CALL_KEYS = ("input", "arguments", "state", "parameters", "input_schema", "call_id", "callId")
_LAST_WORD = re.compile(r"(?:[A-Z]?[a-z]{1,40}|[A-Z]{1,40}s?)$")
_ONE_WORD = re.compile(r"\S+")
_SETTING = re.compile(r"[a-z]+(?:[_-][a-z]+)*")
_FIELD_NAME = re.compile(r"[A-Za-z_]+|[a-z]+(?:_[a-z0-9]{1,8})+")


def zone_below(zone: int, key: str, value: object) -> int:
    if zone == INPUT or (key in _INPUT_KEYS and isinstance(value, (dict, list, str))):
        return INPUT
    return REPORT if key in _REPORT_KEYS else zone


def is_opaque(zone: int, key: str) -> bool:
    return zone == RECORD and key in _OPAQUE_KEYS


def is_structure(zone: int, key: str, text: str, siblings: object, in_settings: bool) -> bool:
    """Whether the agent relies on this string to link records, or to tell their kinds apart."""
    if zone == INPUT:
        return False
    if zone == REPORT:
        return key in _REPORT_KEYWORDS and bool(_ONE_WORD.fullmatch(text))
    if key in _PLACE_KEYS or (in_settings and _SETTING.fullmatch(text)):
        return True
    if key == "name":
        return isinstance(siblings, dict) and any(other in siblings for other in _CALL_KEYS)
    return _names_a_keyword(key) and bool(_ONE_WORD.fullmatch(text))


def is_field_name(zone: int, key: str) -> bool:
    """Whether a key is part of the format, rather than a path or a name that somebody chose."""
    if zone == RECORD:
        return bool(_FIELD_NAME.fullmatch(key))
    return zone == REPORT and key in _REPORT_FIELDS


@lru_cache(maxsize=4096)
def _names_a_keyword(key: str) -> bool:
    word = _LAST_WORD.search(key)
    return key == "toolName" or bool(word and word[0].lower() in _KEYWORD_ENDINGS)
