"""No command prints a credential. A new one fails here until it is given a use, or is said to print no history."""

import shlex
from pathlib import Path

import pytest

import dejavu
from cli.leaky import ERROR, KEY, PASSWORD, TOKEN, leaks, plant
from dejavu._cli import commands
from features.scrub.planted import generated
from stores.claude import Claude
from stores.log import session_id

FIRST, SECOND = session_id(1), session_id(2)
SINCE = "--since 2026-01-01"
#: Each prints a credential under `--no-redact`.
REVEALING = {
    "blame": ["db.py", "db.py:2", "db.py:5", "--commit HEAD"],
    "commands": ["", "walrus --full"],
    "export": [FIRST, f"{SECOND} --format html --thinking", f"{FIRST} {SECOND}", "--branch main"],
    "find": ["walrus", PASSWORD, TOKEN, "--file db.py"],
    "journal": [SINCE, f"{SINCE} --full"],
    "last": ["", FIRST, "--list", f"{FIRST} --tools --max-chars 40 --tool-chars 25"],
    "mark": [f"{FIRST} --pin"],
    "memory search": ["walrus", KEY.split("\n")[2]],
    "memory show": ["shop"],
    "overview": [FIRST, f"{SECOND} --full", f"{FIRST} {SECOND}", "--branch main --full"],
    "pack": ["walrus", "walrus --max-chars 85"],
    "recall": ["--local walrus database"],
    "recover": ["db.py --list"],
    "related": [FIRST],
    "resume": [f"{FIRST} --json"],
    "search": ["walrus", "walrus --in commands,output,thinking", PASSWORD, TOKEN, KEY.split("\n")[3] + " --tools"],
    "show": [FIRST, f"{SECOND} --max-chars 85", f"{FIRST} --around {PASSWORD}"],
    "stats": ["--json"],
    "transcript": [f"{FIRST} --full --thinking", f"{SECOND} --max-chars 85 --tool-chars 25", f"{FIRST} --no-index"],
    "ui": ["walrus --json", "--json", f"{PASSWORD} --json"],
}
#: These have nothing to reveal, or keep only masked text.
OTHERS = {
    "archive auto": [""],
    "archive save": [""],
    "archive status": [""],
    "doctor": [""],
    "index status": [""],
    "index update": [""],
    "memory list": ["--files"],
    "mentor chat": ["what about the walrus error"],
    "mentor fix": [shlex.quote(ERROR)],
    "mentor graph": ["", "--format html", "--format dot", "--format mermaid"],
    "mentor learn": [""],
    "mentor lessons": ["", "--markdown"],
    "mentor start": [""],
    "profile": [FIRST],
    "resume": [f"{FIRST} --in codex"],
    "scrub": [f"--all --pattern {PASSWORD} --dry-run", f"{FIRST} --drop 0 --dry-run"],
    "secrets": [""],
}
#: What they print is never altered, so they refuse.
REFUSING = {"diff": [FIRST, f"{SECOND} --reverse"], "recover": ["db.py", f"db.py --session {FIRST}"]}
#: Masking is tested with the feature: they need a model, an agent or a client.
TESTED_APART = {"query", "hook run", "mcp", "memory embed", "index embed"}
WITHOUT_HISTORY = {
    "archive restore", "archive forget", "completion", "daemon install", "daemon status", "daemon uninstall", "help",
    "hook install", "hook status", "hook uninstall", "hook catch-up", "index rebuild", "mentor feedback",
    "mentor memify", "mentor forget", "mentor seed", "self-update", "skill install", "skill print", "skill uninstall",
}  # fmt: skip


@pytest.fixture
def planted(home, monkeypatch):
    log = plant(home)
    monkeypatch.chdir(home / "shop")
    return log


def test_every_command_is_accounted_for():
    loaded = map(commands.load, commands.names())
    names = {verb.name for command in loaded for verb in command.verbs.values() or [command]}
    assert names == {*REVEALING, *REFUSING, *OTHERS, *TESTED_APART, *WITHOUT_HISTORY}


def test_no_command_prints_a_credential_unless_asked(planted, cli):
    cli("mentor", "learn")
    wrong = []
    for table in (REVEALING, OTHERS):
        for name, uses in table.items():
            for words in ([*name.split(), *shlex.split(use)] for use in uses):
                for form in ([], ["--color"], *([] if "--format" in words else [["--json"]])):
                    ran = cli(*words, *form)
                    assert ran.code == 0, (words, ran.err)
                    wrong += [("leaks", *words, *form)] if leaks(ran.out + ran.err) else []
                if table is REVEALING and not leaks(cli(*words, "--json", "--no-redact").out):
                    wrong.append(("hides", *words))
    assert not wrong, "\n".join(map(" ".join, wrong))


def test_a_file_or_a_patch_with_a_credential_is_printed_only_if_asked(planted, cli):
    for words in ([name, *use.split()] for name, uses in REFUSING.items() for use in uses):
        for form in ([], ["--json"]):
            ran = cli(*words, *form)
            assert (ran.code, ran.out, leaks(ran.err)) == (1, "", []) and "--no-redact" in ran.err
            assert leaks(cli(*words, *form, "--no-redact").out)
            saved = cli(*words, *form, "-o", "saved", "--force")
            assert saved.code == 0 and not leaks(saved.out + saved.err)
            assert PASSWORD in Path("saved").read_text()


def test_a_search_for_a_credential_finds_it_and_an_error_does_not_repeat_it(planted, cli):
    found = cli("search", PASSWORD, "--json").json
    assert found["total"] == 2 and "[redacted assignment]" in found["matches"][0]["snippets"][0]["text"]
    failed = cli("show", TOKEN)
    assert failed.code == 1 and "[redacted github-token]" in failed.err


def test_the_api_masks_too(planted):
    for call in (
        lambda **options: dejavu.search(TOKEN, **options),
        lambda **options: dejavu.find("walrus", **options),
        lambda **options: dejavu.show(SECOND, **options),
        lambda **options: dejavu.transcript(SECOND, **options),
    ):
        assert not leaks(str(call())) and leaks(str(call(redact=False)))


def test_after_a_scrub_no_file_of_ours_but_the_backup_holds_a_credential(home, planted, cli):
    for words in ("mentor learn", "archive save", "search walrus --in output", f"resume {FIRST} --in codex"):
        assert cli(*words.split(), "--no-redact").code == 0
    cli("mark", FIRST, "--name", f"walrus {PASSWORD}")
    patterns = [word for value in (TOKEN, PASSWORD, *KEY.split("\n")[1:-1]) for word in ("--pattern", value)]
    assert cli("scrub", "--all", "--yes", *patterns).code == 0
    ours = [path for path in home.rglob("*") if "dejavu" in path.relative_to(home).parts and path.is_file()]
    holding = {path for path in ours if leaks(path.read_bytes().decode("latin-1"))}
    assert holding and all("backups" in path.parts for path in holding)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("python deploy.py", '{{"output": "error: rejected api_key:\\t{}"}}'),
        ("python deploy.py", '{{"output": "error: rejected API_KEY=\\u001b[31m{}\\u001b[0m"}}'),
        ("API_KEY=\\\n{} python deploy.py", "error: denied"),
        ('curl -f -H "Authorization: Bearer \\\n  {}" https://example.org', "error: denied"),
        ("python deploy.py \"API_KEY=\"'{}'", "error: denied"),
    ],
)
def test_a_credential_that_shows_only_once_a_text_is_decoded_or_joined(home, cli, command, output):
    value = generated(22)
    log = Claude(home).prompt("deploy").shell(command.format(value), output.format(value), 1)
    cli("mentor", "learn")
    overview = cli("overview", log.id, "--json")
    assert overview.json["failures"] and value not in overview.out + cli("export", log.id).out
    assert value not in cli("mentor", "graph", "--json", "--no-redact").out
