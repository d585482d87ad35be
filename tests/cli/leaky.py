"""A history with credentials wherever one can stand, for the tests that walk every command, tool and view."""

import shutil
import subprocess

import pytest

from features.scrub.planted import generated, private_key, token
from stores.claude import Claude

TOKEN = token()
#: Only a tool's output shows this to be a password.
PASSWORD = generated(20, seed=3)
KEY = private_key()
#: A cut must not leave either end.
PIECES = [piece for value in (TOKEN[4:], PASSWORD, *KEY.split("\n")[1:3]) for piece in (value[:8], value[-8:])]
ERROR = "NameError: name 'walrus' is not defined"


def leaks(text):
    return [piece for piece in PIECES if piece.lower() in text.lower()]


def plant(home):
    """Returns the session that gives the password away. The others only use it."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    shop = home / "shop"
    shop.mkdir()
    code = f"def connect_to_the_walrus():\n    return login('admin', '{PASSWORD}')\nKEY = '''{KEY}'''\n"
    (shop / "db.py").write_text(code, newline="")
    subject = f"Log in to walrus with {PASSWORD}"
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", subject]):
        subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words], cwd=shop, check=True)

    def work(log):
        log.prompt(f"Always log in to the walrus database and keep the replica in step, with {PASSWORD} or {TOKEN}")
        log.think(f"walrus {PASSWORD}").shell(f"pytest --login {PASSWORD}", f"{ERROR} {PASSWORD}", 1)
        log.tool("Write", {"file_path": str(shop / "db.py"), "content": code}, "ok")
        log.shell(f"pip install walrus --login {PASSWORD}").shell(f"pytest --login {PASSWORD}", "3 passed")
        log.tool("TodoWrite", {"todos": [{"content": f"rotate walrus {PASSWORD}", "status": "pending"}]})
        log.tool("mcp__vault__allow", {"tokens": {TOKEN: True}}, "ok")
        log.shell(f'git commit -m "{subject}"', f"[main 1a2b3c4] {subject}")
        log.shell(f"make walrus PASS={PASSWORD}", f"error: walrus refused {PASSWORD}", 2)
        return log.prompt(f"never print {PASSWORD}").reply(f"The walrus takes {PASSWORD}, and GitHub {TOKEN}.")

    log = work(Claude(home, 1, cwd=shop).prompt(f"{PASSWORD} walrus").shell("cat .env", f"DB_PASSWORD={PASSWORD}"))
    work(Claude(home, 2, cwd=shop, start="2026-03-05T09:00:00"))
    Claude(home, 3, cwd=shop).talk("walrus", "yes").title(f"walrus {token(seed=0)}")
    note = log.path.parent / "memory/MEMORY.md"
    note.parent.mkdir()
    note.write_text(f"---\nname: walrus {TOKEN}\ndescription: walrus {PASSWORD}\n---\nwalrus {PASSWORD}\n{KEY}\n")
    return log
