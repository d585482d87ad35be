"""Builds the chats of VS Code."""

from pathlib import Path

from stores.writing import CWD, START, write_json, write_lines


def request(prompt, *parts, **fields):
    response = [{"value": part} if isinstance(part, str) else part for part in parts]
    return {"requestId": prompt, "message": {"text": prompt}, "response": response, **fields}


def chat_path(home, name, workspace=None, editor="Code"):
    folder = Path(home, ".config", editor, "User/workspaceStorage/0123abcd")
    write_json(folder / "workspace.json", workspace or {"folder": f"file://{CWD}"})
    return folder / "chatSessions" / name


def _chat(turns, title, start):
    requests = []
    for turn in turns:
        if isinstance(turn, dict):
            requests.append(turn)
        elif turn[0] == "user":
            requests.append(request(turn[1]))
        else:
            requests[-1]["response"].append({"value": turn[1]})
    return {"version": 3, "customTitle": title, "creationDate": start * 1000, "requests": requests}


def write_session(home, id, turns, cwd=CWD, title=None, start=START, workspace=None):
    path = chat_path(home, f"{id}.json", workspace or {"folder": f"file://{cwd}"})
    return write_json(path, _chat(turns, title, start))


def write_log(home, id, turns, cwd=CWD, title=None, start=START, changes=()):
    chat = _chat(turns, title, start)
    pushes = [{"kind": 2, "k": ["requests"], "v": [each]} for each in chat["requests"]]
    first = {"kind": 0, "v": {**chat, "requests": []}}
    return write_lines(chat_path(home, f"{id}.jsonl", {"folder": f"file://{cwd}"}), [first, *pushes, *changes])
