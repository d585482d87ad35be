import json
import random
import shutil
import subprocess
import sys

import pytest

from dejavu._base.text.quoting import shell_word
from dejavu._base.text.units import length
from dejavu._sessions.resume import Launch
from dejavu._sources.base import Resume
from features.handoff.stand_ins import StandIns, posix_only
from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Pi

AWKWARD = r"""it\'s a "$HOME" `x` & more"""
SHELLS = [path for name in ("sh", "bash", "zsh", "fish") if (path := shutil.which(name))]
TOKEN = "ghp_" + "r8Kq2LmZ4vXw9TbN6cYd1FhJ5sGa3PeU7oIk"


@pytest.fixture
def agents(tmp_path):
    return StandIns(tmp_path / "bin").add("claude").add("codex").add("pi")


@pytest.fixture
def project(home):
    folder = home / ("my shop" if sys.platform == "win32" else AWKWARD)
    folder.mkdir()
    return folder


def paste(line, agents, shell="/bin/sh"):
    subprocess.run([shell, "-c", line], env={"PATH": str(agents), "HOME": str(agents)}, check=True)
    return agents.calls[-1]


def test_every_way_to_name_a_session_gives_the_same_card(home, cli):
    log = Claude(home, cwd=home).talk("add oauth", "done")
    Claude(home, 2, cwd=home, start="2026-03-01T09:00:00").talk("other", "ok")
    for words in ([log.id], [log.id.upper()], [log.id[:8]], [f"dejavu://claude/{log.id}"], [log], ["oauth"], []):
        card = cli("resume", *words, "--json", SHELL="sh").json
        assert (card["id"], card["date"], card["openingPrompt"]) == (log.id, "2026-03-04", "add oauth")
        assert (card["resume"], card["slashCommand"]) == (f"claude --resume {log.id}", f"/resume {log.id}")
        assert card["folder"] == str(home)


def test_an_id_that_the_user_chose_is_an_id(home, cli):
    Pi(home, name="billing").talk("hello", "hi")
    Claude(home).talk("billing billing", "billing")
    assert cli("resume", "billing", "--json").json["source"] == "pi"


def test_an_ambiguous_or_unknown_id_lists_candidates_and_is_never_searched_for(home, cli):
    names = ["a0000001-0000-4000-8000-00000000000" + digit for digit in "12"]
    for name in names:
        Pi(home, name=name).talk("the log mentions a0000009", "ok")
    for name in ("a0000001", "a0000009"):
        ran = cli("resume", name)
        assert (ran.code, ran.out) == (1, "")
        assert all(name in ran.err for name in names)


def test_terms_pick_the_best_and_name_the_runners_up(home, cli):
    best, other = Claude(home).talk("oauth oauth", "oauth"), Codex(home, 2).talk("hm", "oauth")
    ran = cli("resume", "oauth")
    assert f"claude --resume {best.id}" in ran.out
    assert other.id in ran.err
    assert cli("resume", "oauth", "--json", CLAUDE_CODE_SESSION_ID=best.id).json["id"] == other.id
    assert "the best one lacks: absent" in cli("resume", "oauth", "absent").err
    assert cli("resume", "absent").code == 1


@pytest.mark.parametrize("flags", [["--exec"], ["--fork"], ["--in", "pi", "--history"], ["--in", "pi", "--exec"]])
def test_a_match_that_lacks_half_of_the_terms_starts_and_copies_nothing(home, cli, flags):
    log = Claude(home, cwd=home).talk("mend the syntax colours")
    ran = cli("resume", "sales", "tax", *flags)
    assert (ran.code, "too poor a match" in ran.err, "mend the syntax colours" in ran.err) == (1, True, True)
    assert f"dejavu://claude/{log.id}" in ran.err
    assert "too poor" not in cli("resume", "sales", "syntax", "colours", *flags).err


@posix_only
@pytest.mark.parametrize("shell", SHELLS)
def test_the_printed_line_runs_whatever_the_path_holds(home, project, agents, cli, shell):
    log = Pi(home, cwd=project).talk("hi", "ho")
    line = next(it for it in cli("resume", log.id).out.split("\n") if it.startswith("Resume: ")).removeprefix(
        "Resume: "
    )
    call = paste(line, agents, shell)
    assert (call["words"], call["cwd"]) == (["pi", "--session", str(log)], str(project))
    assert len(agents.calls) == 1


@posix_only
@pytest.mark.parametrize("shell", SHELLS)
def test_any_printable_word_survives_quoting(agents, shell):
    chance = random.Random(4)
    words = ["".join(chance.choices("a '\"\\$`;!*(){}#~é", k=chance.randrange(8))) for _ in range(300)]
    assert paste("pi " + " ".join(map(shell_word, words)), agents, shell)["words"][1:] == words


@posix_only
def test_exec_starts_the_agent_where_the_session_began_with_its_profile_and_flags(home, project, agents, program):
    log = Claude(home, cwd=project, root="work profile").talk("hi", "ho")
    log.cwd = "/moved/later"
    log.talk("more", "yes")
    (home / ".config/dejavu").mkdir(parents=True)
    (home / ".config/dejavu/config.json").write_text(json.dumps({"resumeFlags": {"claude": ["--model", "a b"]}}))
    agents.add("claude", "sys.exit(7)")
    variables = {"PATH": agents, "CLAUDE_CONFIG_DIR": home / "work profile"}
    line = program("resume", log.id, "--json", **variables).json["resumeCommand"]
    assert agents.calls == []
    assert program("resume", log.id, "--exec", **variables).code == 7
    for call in (agents.calls[0], paste(line + "; true", agents)):
        assert (call["words"], call["cwd"]) == (["claude", "--resume", log.id, "--model", "a b"], str(project))
        assert call["variables"]["CLAUDE_CONFIG_DIR"] == str(home / "work profile")


@posix_only
def test_an_archived_codex_thread_keeps_its_address_and_is_unarchived_first(home, agents, cli, program):
    log = Codex(home, cwd=home).talk("hi", "ho")
    address = cli("resume", log.id, "--json").json["address"]
    (home / ".codex/archived_sessions").mkdir()
    log.path.rename(home / ".codex/archived_sessions" / log.path.name)
    assert program("resume", address, "--exec", PATH=agents).code == 0
    assert agents.commands == [["codex", "unarchive", log.id], ["codex", "resume", log.id]]


def test_a_folder_or_agent_that_is_gone_is_named(home, cli):
    gone, here = Claude(home, cwd="/work/gone").talk("hi", "ho"), Codex(home, 2, cwd=home).talk("hi", "ho")
    ran = cli("resume", gone.id, "--json")
    assert (ran.code, ran.json["folderMissing"]) == (0, True)
    assert "/work/gone is gone" in ran.err
    assert "/work/gone is gone" in cli("resume", gone.id, "--exec", PATH=home).err
    assert "`codex` is not installed" in cli("resume", here.id, "--exec", PATH=home).err


def test_a_deleted_transcript_is_not_offered(home, cli):
    log = Claude(home).talk("hi", "ho")
    assert cli("resume", log.id).code == 0
    log.path.unlink()
    assert cli("resume", log.id).code == 1


def test_a_subagent_points_to_its_parent(home, cli):
    parent, child = Claude(home).talk("hi", "ho"), Claude(home, subagent="a1").talk("task", "done")
    assert f"dejavu resume {parent.id}" in cli("resume", child).err


def test_a_folder_with_controls_or_bad_unicode_stays_inert(home, cli):
    log = Claude(home)
    log.cwd = "/work/a\x1b]0;x\x07\nb\ud800"
    ran = cli("resume", log.talk("hi", "ho").id, SHELL="sh")
    assert ran.code == 0
    assert "cd $'/work/a\\033]0;x\\007\\012b" in ran.out
    assert not {"\x1b", "\x07"} & set(ran.out + ran.err)


def test_windows_gets_a_powershell_line(env, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    env.variables.pop("SHELL", None)
    launch = Launch(env, Resume(["pi", "--session", "C:\\a b.jsonl"], {"DIR": "$x"}), "C:\\it's")
    assert launch.line == (
        "Set-Location -ErrorAction Stop -LiteralPath 'C:\\it''s'; $env:DIR='$x'; pi --session 'C:\\a b.jsonl'"
    )


@posix_only
@pytest.mark.parametrize("shell", SHELLS)
def test_another_agent_starts_from_a_masked_brief(home, project, agents, cli, shell):
    log = Claude(home, cwd=project).prompt(f"add oauth, use {TOKEN}")
    log.tool("Write", {"file_path": f"{project}/auth.py", "content": "x"})
    log.reply("run \\'; pi; ' $(pi) `pi`\x1b[2J\nnext: refresh tokens")
    card = cli("resume", log.id, "--in", "codex", "--json").json
    call = paste(card["resumeCommand"], agents, shell)
    assert (len(agents.commands), call["words"][0], call["cwd"]) == (1, "codex", str(project))
    (file,) = home.glob(".local/state/dejavu/briefs/*/*")
    assert call["words"][-1].endswith(str(file))
    assert file.read_text("utf-8") == card["brief"] + "\n"
    for part in ("add oauth", "changed: auth.py", "next: refresh tokens", f"dejavu://claude/{log.id}"):
        assert part in card["brief"]
    assert TOKEN not in card["brief"]
    assert "\x1b" not in card["brief"]
    assert "slashCommand" not in card


def test_a_brief_keeps_to_its_budget_and_keeps_the_end(home, cli):
    chance = random.Random(1)
    for number in range(1, 13):
        texts = ["😀x " * chance.randrange(1, 2500) for _ in range(chance.randrange(12))]
        log, budget = Claude(home, number).talk(*texts, "y" * 3000 + " the end"), chance.randrange(1000, 9000)
        brief = cli("resume", log, "--in", "pi", "--budget-chars", budget, "--json").json["brief"]
        assert length(brief) <= budget
        assert brief.endswith("the end")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--in", "vim"), "choose from claude"),
        (("--in", "pi", "--budget-chars", "10"), "1000 to 24000"),
        (("--budget-chars", "2000"), "needs --in"),
        (("--exec", "--json"), "cannot be combined"),
    ],
)
def test_bad_flags(home, cli, words, message):
    ran = cli("resume", Claude(home).talk("hi", "ho").id, *words)
    assert (ran.code, ran.out) == (1, "")
    assert message in ran.err
