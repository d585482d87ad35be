"""The picker, a file's versions, a session's net diff and the list of commands."""

import shutil

import pytest

from cli.leaky import KEY, PASSWORD, leaks, plant
from features.recover.working import LONG, ClaudeWork, commit, git
from ui.driving import browse

FIRST = "\ufeffdef price():\r\n    return 1"
HOSTILE = "[/bold] \x1b]0;title\x07 [@click=app.quit]x[/]"
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


@pytest.fixture
def log(home):
    (shop := home / "shop").mkdir()
    log = ClaudeWork(home, cwd=shop).prompt("price the tea").create("price.py", FIRST).create("rows.txt", LONG)
    log.prompt("double the price").reply("Shall I?").prompt("yes, go on").edit("price.py", "return 1", "return 2")
    return log.prompt("tidy up").shell("rm price.py").shell("ls -l")


async def versions_of(ui, words):
    await ui.press("f10")
    await ui.type(words)
    await ui.press("enter")


async def save_as(ui, path):
    await ui.press("s")
    ui.app.screen.query_one("Input").value = str(path)
    await ui.press("enter")


@pytest.mark.parametrize("size", [(160, 45), (80, 24)])
async def test_from_the_picker_to_a_moment_and_back_step_by_step(env, log, size):
    async with browse(env, size=size) as ui:
        await ui.press("f10")
        await ui.sees("2 files", "rows.txt", "not here")
        await ui.type("pri")
        await ui.press("enter")
        await ui.sees("Versions of price.py", "`rm price.py` deleted it", "esc back")
        await ui.press("down")
        await ui.sees("Asked   double the price", "What it changed +1 −1", "2 +     return 2")
        await ui.press("tab")
        await ui.sees("Its text", "2       return 2")
        await ui.press("enter")
        assert ui.app.selection.event.name == "Edit" and len(ui.app.screen_stack) == 1
        await ui.press("escape")
        await ui.sees("Asked   double the price", "Its text")
        await ui.press("escape")
        await ui.sees("1 of 2 files")
        await ui.press("escape")
        assert len(ui.app.screen_stack) == 1


async def test_a_version_is_saved_byte_for_byte_and_replaces_nothing_unasked(env, home, log):
    file = home / "shop/price.py"
    async with browse(env) as ui:
        await versions_of(ui, "price")
        await ui.press("s")
        await ui.sees("no whole text to save")
        await ui.press("down", "down", "s", "enter")
        assert file.read_bytes() == FIRST.encode()
        await ui.press("up", "s", "enter")
        await ui.sees("Replace it?")
        await ui.press("enter")
        assert file.read_bytes() == FIRST.encode()
        await ui.press("s", "enter")
        await ui.press("right", "enter")
        assert file.read_bytes() == FIRST.replace("1", "2").encode()
        await save_as(ui, log.path.with_name("new.jsonl"))
        await ui.sees("lies in an agent's history")


async def test_a_long_text_scrolls_to_its_ends(env, home):
    ClaudeWork(home).prompt("go").create("rows.txt", "".join(f"row {number}.\n" for number in range(1, 501)))
    async with browse(env, size=(80, 24)) as ui:
        await versions_of(ui, "rows")
        await ui.press("pagedown")
        assert "row 1." not in ui.text() and "row 25." in ui.text()
        await ui.press("G", "j", "pagedown")
        assert "500 + row 500." in ui.lines()[-2]
        await ui.press(*["pageup"] * 6, "g", "k")
        await ui.sees("1 + row 1.")


async def test_an_overviews_file_and_blame_lead_to_the_versions(env, home, log):
    (home / "shop/rows.txt").write_text(LONG)
    async with browse(env) as ui:
        await ui.open(log.path, 0)
        await ui.press("v")
        for _ in range(6):
            if not ui.app.selection.file.endswith("rows.txt"):
                await ui.press("down")
        await ui.press("T")
        await ui.sees("Versions of rows.txt", "40 lines")
        await ui.press("escape", "B")
        await ui.press("down", "down", "t")
        await ui.sees("Versions of rows.txt")
        await ui.press("escape", "enter")
        assert ui.app.selection.event.name == "Write"
        await ui.press("escape")
        await ui.until(lambda: any("▌" in line and "row 2" in line for line in ui.lines()))


async def test_blame_of_a_file_that_is_gone_shows_its_versions_and_names_no_flag(env, log):
    async with browse(env) as ui:
        await ui.press("f9")
        await ui.type("price")
        await ui.press("enter")
        await ui.sees("Versions of price.py")
        await ui.press("escape")
        await ui.type("less.py")
        await ui.press("enter")
        await ui.sees("history never saw")
        assert "--" not in ui.text()


async def test_a_net_diff_leads_to_a_files_versions(env, log):
    log.edit("unseen.py", "a", "b")
    async with browse(env) as ui:
        await ui.act("session.diff")
        await ui.sees("2 files in", "+40", "1 + row 0", "not whole")
        assert "price.py" not in ui.text()
        await ui.press("down")
        await ui.sees("history holds only parts of it")
        await ui.press("enter")
        await ui.sees("Versions of unseen.py", "- a", "+ b")


@needs_git
async def test_another_machines_file_is_rebuilt_and_saved_in_the_current_clone(env, home):
    (clone := home / "shop").mkdir()
    git(clone, "init", "-q")
    commit(clone, {"src/rows.txt": LONG})
    env.cwd = str(clone)
    ClaudeWork(home, cwd="/far/shop").prompt("go").edit("src/rows.txt", "row 7\n", "seven\n", line=8)
    ClaudeWork(home, 2, cwd="/far/mill").prompt("grind").create("src/rows.txt", "flour\n")
    async with browse(env) as ui:
        await versions_of(ui, "far/shop")
        await ui.press("s")
        await ui.sees("~/shop/src/rows.txt")
        await ui.press("escape", "escape", "escape")
        await versions_of(ui, "mill")
        await ui.sees("+ flour")


async def test_commands_are_narrowed_copied_and_opened(env, log):
    log.shell("echo " + "long " * 1000)
    async with browse(env) as ui:
        await ui.act("history.commands")
        await ui.sees("3 commands", "ls -l")
        await ui.press("enter")
        await ui.sees("Only its start is kept")
        assert not ui.app.clipboard
        assert [line.split()[1:3] for line in ui.lines() if "discards" in line] == [["rm", "price.py"]]
        await ui.type("LS")
        await ui.press("enter")
        assert ui.app.clipboard == "ls -l"
        await ui.press("backspace", "backspace", "tab", "ctrl+o")
        assert "rm price.py" in ui.app.selection.event.body
        await ui.press("escape")
        await ui.sees("Commands that threw work away", "1 of 3 commands")


async def test_no_view_shows_a_credential_though_the_saved_file_has_it(env, home):
    log = plant(home)
    written = (home / "shop/db.py").read_bytes()
    async with browse(env, size=(200, 70)) as ui:

        async def shows(*texts):
            await ui.sees(*texts)
            assert not leaks(ui.text()), ui.text()

        await versions_of(ui, "db.py")
        await shows("Always log in", "connect_to_the_walrus", "[redacted ")
        await ui.press("tab")
        await shows("connect_to_the_walrus")
        await save_as(ui, home / "copy.py")
        assert (home / "copy.py").read_bytes() == written and PASSWORD.encode() in written
        await ui.press("escape", "escape")
        await ui.open(log.path, 0)
        await ui.press("=")
        await shows("connect_to_the_walrus")
        await ui.press("escape", "!")
        await shows("pytest --login [redacted ")
        await ui.press("enter")
        assert "walrus" in ui.app.clipboard and not leaks(ui.app.clipboard)


@needs_git
async def test_a_key_that_only_git_has_is_masked_in_a_diff_and_lines_keep_their_numbers(env, home):
    (shop := home / "shop").mkdir()
    git(shop, "init", "-q")
    lines = [*KEY.strip().split("\n"), "# old"]
    commit(shop, {"key.pem": "\n".join(lines) + "\n"})
    ClaudeWork(home, cwd=shop).prompt("go").edit("key.pem", "# old", "# rotated")
    async with browse(env, size=(200, 70)) as ui:

        async def shows(text):
            await ui.sees(text)
            assert [line for line in lines[1:-2] if line[:12] in ui.text()] == []

        await ui.act("session.diff")
        await shows(f"{len(lines)} + # rotated")
        await ui.press("enter")
        await shows(f"{len(lines)} + # rotated")
        await ui.press("tab")
        await shows(f"{len(lines)}   # rotated")


async def test_history_stays_text(env, home):
    log = ClaudeWork(home).prompt(HOSTILE).create("[red]\x1b[2J.txt", HOSTILE + "\n").shell(f"echo '{HOSTILE}'")
    async with browse(env) as ui:
        await ui.open(log.path, 0)
        for keys in (["T"], ["enter"], ["escape", "escape", "="], ["escape", "!"]):
            await ui.press(*keys)
            await ui.sees("[red]" if keys == ["T"] else "[/bold]")
            assert "\x1b" not in ui.text() and "\x07" not in ui.text()
        await ui.press("enter")
        assert "[/bold]" in ui.app.clipboard and "\x1b" not in ui.app.clipboard
