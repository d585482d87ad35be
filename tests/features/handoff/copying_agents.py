"""Stand-ins for the parts of Codex and OpenCode that add a session."""

from stores import opencode

CODEX = """
for line in sys.stdin:
    request = json.loads(line)
    with open(os.path.join(here, "requests"), "a") as log:
        log.write(line)
    answers = json.load(open(os.path.join(here, "answers")))
    if "id" in request:
        print(json.dumps({"method": "a/notice"}))
        print(json.dumps({"id": request["id"], **answers.get(request["method"], {"result": {}})}), flush=True)
"""
#: It imports row by row, as version 1 does, and gives up after one message if a file named `fails` is there.
OPENCODE_1 = """
import sqlite3
database = sqlite3.connect(os.path.expanduser("~/.local/share/opencode/opencode.db"), isolation_level=None)
database.execute("PRAGMA synchronous = OFF")
if args == ["--version"]:
    print("1.19.6")
elif args == ["debug", "config"]:
    print(json.dumps({"model": "lab/large/one"}))
elif args[:2] == ["session", "delete"]:
    database.execute("DELETE FROM session WHERE id = ?", args[2:])
elif args[0] == "export":
    def rows(table, key, value):
        found = database.execute(f"SELECT id, data FROM {table} WHERE {key} = ? ORDER BY id", (value,))
        return [{"id": name, **json.loads(data)} for name, data in found]
    messages = rows("message", "session_id", args[1])
    messages = [{"info": it, "parts": rows("part", "message_id", it["id"])} for it in messages]
    print(json.dumps({"info": {"id": args[1]}, "messages": messages}))
else:
    export = json.load(open(args[1]))
    info = export["info"]
    values = (info["id"], os.getcwd(), info["title"], json.dumps(info.get("metadata")))
    database.execute("INSERT INTO session (id, directory, title, metadata) VALUES (?, ?, ?, ?)", values)
    for message in export["messages"]:
        own = message["info"]
        values = (own["id"], info["id"], own["time"]["created"], json.dumps(own))
        database.execute("INSERT INTO message VALUES (?, ?, ?, 0, ?)", values)
        for part in message["parts"]:
            values = (part["id"], own["id"], info["id"], json.dumps(part))
            database.execute("INSERT INTO part VALUES (?, ?, ?, 0, ?)", values)
        if os.path.exists(os.path.join(here, "fails")):
            sys.exit("the disk is full")
"""


def opencode_session(home, folder):
    """In a database with the column that an import fills."""
    turns = [("user", "Weed the beds"), ("assistant", "Weeded."), ("user", "Salt the earth"), ("assistant", "Salted.")]
    opencode.write_session(home, "ses_beds", turns, cwd=str(folder))
    with opencode.database(opencode.database_path(home), "ALTER TABLE session ADD COLUMN metadata"):
        pass
    return "ses_beds"
