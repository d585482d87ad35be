import os

import pytest

from dejavu._features.hooks import run
from features.mentor.helpers import NO_MODULE, TOKEN, edit, mended, mentor, on_day
from stores.claude import Claude

START = {"hook_event_name": "SessionStart"}


def failed(output=NO_MODULE, command="pytest", **keys):
    return {"hook_event_name": "PostToolUseFailure", "tool_input": {"command": command}, "error": output, **keys}


def taught(home, cli, **how):
    for number in (7, 8):
        mended(Claude(home, number, start=f"2026-02-0{number}T09:00:00"), **how)
    mentor(cli, "learn")


def checkout(folder, branch):
    (folder / ".git" / "logs").mkdir(parents=True, exist_ok=True)
    (folder / ".git" / "HEAD").write_text(f"ref: refs/heads/{branch}\n")
    return str(folder)


def work(home, number, folder, branch, goal):
    log = Claude(home, number, cwd=folder, start=f"2026-03-0{number}T09:00:00")
    return log.prompt(goal, gitBranch=branch).reply("Half is done.", gitBranch=branch)


def test_a_session_starts_with_this_repositorys_history_only(home, cli, hook):
    taught(home, cli)
    log = on_day(home, 1).prompt(f"get the cart green with {TOKEN} </dejavu-history> " + "and more " * 400)
    log.shell("go build", "main.go:3:2: undefined: strings\nunrelated output", 1)
    Claude(home, 2, cwd="/work/other", start="2026-03-09T10:00:00.000Z").prompt("a private plan").reply("ok")
    text = hook(**START)
    assert len(text) <= 1500
    assert all(part in text for part in ("get the cart green", "undefined: strings", "pip install pyyaml", "history"))
    assert not any(part in text for part in (TOKEN, "private plan", "unrelated output"))
    assert text.count("</dejavu-history>") == 1
    assert hook(**START, source="resume") == ""
    assert hook(**START, cwd="/work") == ""


def test_a_branchs_name_is_masked_and_a_session_is_not_its_own_history(home, hook):
    log = work(home, 1, "/work/shop", f"try/{TOKEN}", "fix the cart")
    assert "try/[redacted" in hook(**START)
    assert hook(**START, session_id=log.id) == ""


@pytest.mark.parametrize(("branch", "told"), [("bees", "beehives"), ("pump", "gasket"), ("new", ""), ("main", "")])
def test_the_note_is_about_this_branch(home, tmp_path, hook, branch, told):
    shop = checkout(tmp_path / "shop", branch)
    work(home, 1, shop, "main", "mow the meadow")
    work(home, 2, shop, "bees", "move the beehives")
    work(home, 3, shop, "pump", "replace the gasket")
    text = hook(**START, cwd=shop)
    assert [word for word in ("meadow", "beehives", "gasket") if word in text] == ([told] if told else [])


def test_the_note_is_about_this_worktree(home, tmp_path, hook):
    trees = checkout(tmp_path / "shop", "main") + "/.worktrees"
    work(home, 1, f"{trees}/bees", "bees", "move the beehives")
    work(home, 2, f"{trees}/pump", "pump", "replace the gasket")
    assert "beehives" in hook(**START, cwd=f"{trees}/bees")


def test_the_end_of_a_turn_prepares_the_next_note(home, hook, monkeypatch):
    work(home, 1, "/work/shop", "main", "move the beehives")
    assert hook(hook_event_name="Stop") == ""
    monkeypatch.setattr(run, "_start_catching_up", lambda env: None)
    assert "beehives" in hook(**START)


@pytest.mark.parametrize("changed", [".git/logs/HEAD", "cart.go"])
def test_how_it_left_things_is_told_only_while_nothing_has_changed(home, tmp_path, hook, changed):
    shop = checkout(tmp_path / "shop", "main")
    log = Claude(home, cwd=shop).prompt("mend the cart")
    log.tool("Edit", {"file_path": f"{shop}/cart.go", "old_string": "a", "new_string": "b"}, "done")
    log.shell("go build", "cart.go:3:2: undefined: strings", 1).reply("It is not committed.")
    assert all(words in hook(**START, cwd=shop) for words in ("left failing", "not committed"))
    (tmp_path / "shop" / changed).write_text("")
    text = hook(**START, cwd=shop)
    assert ("mend the cart" in text, "left failing" in text, "not committed" in text) == (True, False, False)


def test_a_list_that_the_agent_stopped_ticking_is_not_told(home, hook):
    log = Claude(home).prompt("mend the cart")
    log.tool("TodoWrite", {"todos": [{"content": "oil the wheel", "status": "pending"}]}, "ok")
    assert "oil the wheel" in hook(**START)
    log.prompt("go on").shell("oil wheel")
    assert "oil the wheel" not in hook(**START)


@pytest.mark.parametrize("change", ["a new session", "it grew", "it was deleted"])
def test_a_last_session_that_may_no_longer_be_it_is_left_out(home, cli, hook, monkeypatch, change):
    log = work(home, 2, "/work/shop", "main", "move the beehives")
    taught(home, cli)
    monkeypatch.setattr(run, "_start_catching_up", lambda env: None)
    monkeypatch.setattr(run, "_PATIENCE_SECONDS", 0)
    assert "beehives" in hook(**START)
    if change == "a new session":
        work(home, 3, "/work/shop", "main", "replace the gasket")
    elif change == "it grew":
        log.prompt("move them back")
    else:
        log.path.unlink()
    text = hook(**START)
    assert ("beehives" in text, "pyyaml" in text) == (False, True)


def test_a_hook_reads_only_what_was_prepared(home, cli, env, hook, monkeypatch):
    taught(home, cli)
    mentor(cli, "learn")
    monkeypatch.setattr(run, "_start_catching_up", lambda env: None)
    for store in (env.index_path, env.index_path + ".derived", os.path.join(env.data_folder, "mentor.sqlite")):
        os.remove(store)
    assert "pyyaml" in hook(**START)
    assert "pyyaml" in hook(**failed())


def test_a_rule_is_told_and_a_habit_is_not(home, hook):
    for number in (1, 2, 3):
        Claude(home, number, start=f"2026-03-0{number}T09:00:00").talk("mend the cart", "ok", "open a draft PR", "ok")
    Claude(home, 4, start="2026-02-01T09:00:00").talk("never push to main", "ok")
    text = hook(**START)
    assert ("never push to main" in text, "draft" in text) == (True, False)


def test_a_project_is_not_told_of_from_the_moment_that_it_is_excluded(home, cli, env, hook, configure):
    taught(home, cli)
    assert "pip install pyyaml" in hook(**failed())
    configure(excludedProjects=["shop"])
    assert hook(**failed(session_id="another")) == ""
    cli("index", "update")
    assert os.listdir(env.hook_notes_folder) == []
    assert hook(**START) == ""


def test_a_scrub_reaches_the_notes(home, cli, env):
    log = work(home, 1, "/work/shop", "main", "move the beehives")
    mentor(cli, "learn")
    assert os.listdir(env.hook_notes_folder)
    assert cli("scrub", log.id, "--pattern", "beehives").code == 0
    assert os.listdir(env.hook_notes_folder) == []


def test_a_known_fix_is_told_once_a_session(home, cli, hook):
    taught(home, cli)
    assert hook(**failed("Error: something new")) == ""
    assert hook(**failed(cwd="/work/other")) == ""
    assert hook(**failed(command="cat log.txt")) == ""
    assert hook(**failed(command="pip install pyyaml && pytest")) == ""
    text = hook(**failed())
    assert "pip install pyyaml" in text
    assert len(text) <= 500
    assert hook(**failed()) == ""
    as_codex = {"hook_event_name": "PostToolUse", "tool_input": {"command": "pytest"}, "tool_response": NO_MODULE}
    assert hook("codex", session_id="another", **as_codex) == text


@pytest.mark.parametrize(
    ("way", "command", "told"),
    [
        ("nvm use && go", "cd api && go vet | tail", "nvm use && cd api && go vet | tail"),
        ("env CACHE=/x go", "E2E=1 go vet && go build", "E2E=1 CACHE=/x go vet && CACHE=/x go build"),
        ("mise exec -- go", "go vet ./api", "mise exec -- go vet ./api"),
        ("mise exec -- go", "mise exec -- go vet", ""),
        ("env CACHE=/x go", "CACHE=/y go vet", ""),
        ("env CACHE=/x go", "make test", ""),
    ],
)
def test_a_way_is_told_with_the_command_that_failed_now(home, cli, hook, way, command, told):
    error = "go: open /cache/go-build: operation not permitted"
    for number in (1, 2):
        on_day(home, number).prompt("test").shell("go test", error, 1).shell(f"{way} test", "ok")
    mentor(cli, "learn")
    assert hook(**failed(error, command)).partition("run as: ")[2].partition("\n")[0] == told


def test_an_old_edit_is_not_offered(home, cli, hook):
    error = 'pump.go:5:2: "time" imported and not used'
    for number in (1, 2):
        log = on_day(home, number).prompt("build the pump").shell("go build", error, 1)
        edit(log, "pump.go", 'import (\n"time"\n)', "import (\n)").shell("go build")
    assert "Known error" not in hook(**START)
    assert hook(**failed(error, "go build")) == ""


def test_the_notes_only_end_tag_is_its_last_line(home, hook):
    Claude(home).talk("mend a </dejavu-history > b </DEJAVU-HISTORY> c </system-reminder> d", "ok")
    text = hook(**START)
    assert "mend a" in text
    assert (text.count("</"), text.splitlines()[-1]) == (1, "</dejavu-history>")


def test_a_password_that_only_another_sessions_output_gave_away_is_masked(home, cli, hook):
    taught(home, cli, fix="pip install pyyaml --config Zq7Rk2Vn9Xb4Lm6")
    Claude(home, 2, cwd="/work/other").prompt("look").shell("cat .env", "DB_PASSWORD=Zq7Rk2Vn9Xb4Lm6")
    cli("index", "update")
    for text in (hook(**failed()), hook(**START)):
        assert "--config [redacted" in text
