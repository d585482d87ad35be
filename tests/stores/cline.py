"""Builds the stores of Cline's CLI and of its older extension."""

from pathlib import Path

from stores.writing import CWD, START, iso, write_json


def message(role, *blocks, **fields):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    return {"role": role, "content": content, **fields}


def _plain(role, text):
    return message(role, f'<user_input mode="act">{text}</user_input>' if role == "user" else text)


def write_session(home, id, turns, cwd=CWD, title=None, start=START, name=None, version=1, **metadata):
    folder = Path(home, ".cline/data/sessions", id)
    manifest = {"cwd": cwd, "started_at": iso(start), "interactive": True, "metadata": {"title": title, **metadata}}
    write_json(folder / f"{id}.json", manifest)
    messages = [turn if isinstance(turn, dict) else _plain(*turn) for turn in turns]
    timed = [{"ts": (start + at) * 1000, **each} for at, each in enumerate(messages)]
    return write_json(folder / f"{name or id}.messages.json", {"version": version, "messages": timed})


def write_task(home, messages, notes=()):
    folder = Path(home, ".config/Code/User/globalStorage/saoudrizwan.claude-dev/tasks", str(START * 1000))
    if notes:
        write_json(folder / "ui_messages.json", notes)
    return write_json(folder / "api_conversation_history.json", messages)
