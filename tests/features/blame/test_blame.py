import os
import shutil
import subprocess
import sys

import pytest

from dejavu._features.blame.comparing import text_in
from stores.claude import Claude

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

BEFORE = "def total(items):\n    return sum(item.price for item in items)\n"
TAXED = "    return sum(item.price * (1 + item.tax_rate) for item in items)"
AFTER = f"def total(items):\n{TAXED}\n"


class Repository:
    def __init__(self, folder):
        self.folder = folder
        self.git("init", "-q")

    def git(self, *words, time="2026-03-01T09:00:00Z"):
        who = {f"GIT_{role}_{key}": "dev" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
        variables = {**os.environ, **who, "GIT_AUTHOR_DATE": time, "GIT_COMMITTER_DATE": time}
        return subprocess.run(["git", *words], cwd=self.folder, env=variables, check=True, capture_output=True).stdout

    def commit(self, text, time, name="cart.py"):
        (self.folder / name).write_bytes(text.encode())
        self.git("add", "-A")
        self.git("commit", "-qm", f"Change {name}", time=time)
        return self.git("rev-parse", "HEAD").decode().strip()


@pytest.fixture
def shop(home, monkeypatch):
    folder = home / "shop"
    folder.mkdir()
    monkeypatch.chdir(folder)
    repository = Repository(folder)
    repository.commit(BEFORE, "2026-03-01T09:00:00Z")
    return repository


def taxing(home, shop, number=1, start="2026-03-04T09:00:00", refused=False):
    change = {"file_path": str(shop.folder / "cart.py"), "old_string": BEFORE.splitlines()[1], "new_string": TAXED}
    log = Claude(home, number, cwd=str(shop.folder), start=start).prompt("totals must include tax")
    return log.tool("Edit", change, "refused" if refused else "done", error=refused).reply("Tax is in.")


def authors(cli, *words):
    ran = cli("blame", *words, "--json")
    assert ran.code == 0, ran.err
    return [(run["start"], run["end"], run.get("session", {}).get("id")) for run in ran.json["ranges"]]


def test_a_line_leads_to_its_prompt_and_the_other_lines_to_nobody(home, cli, shop):
    log = taxing(home, shop)
    commit = shop.commit(AFTER, "2026-03-04T09:30:00Z")
    assert authors(cli, "cart.py") == [(1, 1, None), (2, 2, log.id)]
    (run,) = cli("blame", "cart.py:2", "--json").json["ranges"]
    assert (run["prompt"], run["reply"], run["commit"]) == ("totals must include tax", "Tax is in.", commit)
    assert [it["id"] for it in cli("blame", "--commit", "HEAD", "--json").json["sessions"]] == [log.id]
    assert cli("blame", "--commit", "HEAD~1", "--json").json["sessions"] == []


@pytest.mark.parametrize("options", [{"refused": True}, {"start": "2026-03-09T09:00:00"}])
def test_a_refused_edit_or_one_after_the_commit_wrote_nothing(home, cli, shop, options):
    taxing(home, shop, **options)
    shop.commit(AFTER, "2026-03-04T09:30:00Z")
    assert authors(cli, "cart.py:2") == [(2, 2, None)]


def test_a_session_that_only_read_the_line_is_no_author(home, cli, shop):
    Claude(home, cwd=str(shop.folder)).prompt("look").tool("Read", {"file_path": str(shop.folder / "cart.py")}, AFTER)
    shop.commit(AFTER, "2026-03-04T09:30:00Z")
    assert authors(cli, "cart.py:2") == [(2, 2, None)]


def test_a_line_is_followed_through_a_rename(home, cli, shop):
    log = taxing(home, shop)
    shop.commit(AFTER, "2026-03-04T09:30:00Z")
    (shop.folder / "cart.py").unlink()
    shop.commit(AFTER, "2026-03-05T09:30:00Z", "basket.py")
    assert authors(cli, "basket.py:2") == [(2, 2, log.id)]


@pytest.mark.parametrize("saved", [AFTER.encode(), AFTER.replace("\n", "\r\n").encode(), AFTER.encode("utf-8-sig")])
def test_uncommitted_lines_have_their_author_however_the_file_is_saved(home, cli, shop, saved):
    log = taxing(home, shop)
    (shop.folder / "cart.py").write_bytes(saved)
    assert authors(cli, "cart.py:2") == [(2, 2, log.id)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16", "utf-16-le"])
def test_a_source_file_keeps_its_accents_and_only_a_rare_encoding_is_guessed(monkeypatch, encoding):
    text = "# Prix du café\n" + AFTER
    if encoding.startswith("utf-8"):
        monkeypatch.setitem(sys.modules, "chardet", None)
    assert text_in(text.replace("\n", "\r\n").encode(encoding)) == text


def test_it_works_without_a_repository(home, cli, shop):
    log = taxing(home, shop)
    (shop.folder / ".git").rename(home / "moved")
    (shop.folder / "cart.py").write_text(AFTER)
    assert authors(cli, "cart.py:2") == [(2, 2, log.id)]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.py"], "missing.py"),
        (["cart.py:99"], "2 lines"),
        (["picture.bin"], "binary"),
        (["--commit", "nonsense"], "nonsense"),
        (["cart.py", "--rev=--output=x"], "--output=x"),
    ],
)
def test_bad_input_names_its_cause(home, cli, shop, words, cause):
    taxing(home, shop)
    (shop.folder / "picture.bin").write_bytes(bytes(range(256)))
    ran = cli("blame", *words)
    assert (ran.code, ran.out) == (1, "")
    assert cause in ran.err


def test_a_shallow_clone_a_dashed_name_and_no_git_get_an_answer_or_a_cause(home, cli, shop, monkeypatch):
    log = taxing(home, shop)
    shop.commit(AFTER, "2026-03-04T09:30:00Z")
    without_git = cli("blame", "cart.py:2", "--json", PATH=home)
    assert without_git.json["ranges"][0]["session"]["id"] == log.id
    assert "git" in cli("blame", "--commit", "HEAD", PATH=home).err
    shop.commit("by hand\n", "2026-03-05T09:30:00Z", "-notes.txt")
    assert authors(cli, "-notes.txt") == [(1, 1, None)]
    shop.git("clone", "-q", "--depth", "1", shop.folder.as_uri(), str(home / "copy"))
    monkeypatch.chdir(home / "copy")
    assert "shallow" in cli("blame", "--commit", "HEAD").err


def test_what_is_quoted_of_a_session_has_its_credentials_masked(home, cli, shop):
    token = "ghp_" + "r8Kq2LmZ4vXw9TbN6cYd1FhJ5sGa3PeU7oIk"
    change = {"file_path": str(shop.folder / "cart.py"), "old_string": BEFORE.splitlines()[1], "new_string": TAXED}
    log = Claude(home, cwd=str(shop.folder)).prompt("add tax" + " now" * 12 + f" with key={token}")
    log.tool("Edit", change, "done").reply(f"Tax is in, thanks to {token}.")
    shop.commit(AFTER, "2026-03-04T09:30:00Z")
    for words in (("cart.py:2",), ("cart.py:2", "--json")):
        out = cli("blame", *words).out
        assert "thanks to [redacted" in out
        assert token[:10] not in out
