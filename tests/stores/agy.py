"""Builds agy stores."""

from pathlib import Path
from urllib.parse import quote

from stores.writing import CWD, START, database, insert, iso, write_lines

_SCHEMA = """CREATE TABLE IF NOT EXISTS conversation_summaries (
    conversation_id TEXT PRIMARY KEY, title, preview, workspace_uris, parent_conversation_id)"""


def root(home, name="antigravity-cli"):
    return Path(home, ".gemini", name)


def prompt(text):
    content = f"<USER_REQUEST>\n{text}\n</USER_REQUEST>\n<ADDITIONAL_METADATA>\nlocal clock\n</ADDITIONAL_METADATA>"
    return {"source": "USER_EXPLICIT", "type": "USER_INPUT", "content": content}


def reply(text=None, **fields):
    return {"source": "MODEL", "type": "PLANNER_RESPONSE", "content": text, **fields}


def result(text, **fields):
    return {"source": "MODEL", "type": "GENERIC", "content": text, **fields}


def write_session(
    home, id, turns, cwd=CWD, title="", start=START, parent="", log="transcript_full.jsonl", program="antigravity-cli"
):
    """Without a `cwd`, the summaries database does not know it."""
    steps = []
    for at, turn in enumerate(turns):
        step = turn if isinstance(turn, dict) else (prompt if turn[0] == "user" else reply)(turn[1])
        steps.append({"step_index": at, "status": "DONE", "created_at": iso(start + at), **step})
    if cwd:
        with database(root(home, program) / "conversation_summaries.db", _SCHEMA) as connection:
            row = {"title": title, "workspace_uris": [f"file://{quote(cwd)}"], "parent_conversation_id": parent}
            insert(connection, "conversation_summaries", conversation_id=id, **row)
    return write_lines(root(home, program) / "brain" / id / ".system_generated/logs" / log, steps)
