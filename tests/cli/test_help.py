"""Every command's help is held to what it really prints on the demo history.

A new command needs nothing here, unless its usage has a new kind of argument or it cannot run without a flag.
"""

import json
import re
import shutil
import subprocess
import sys
import time

import pytest

import dejavu
from dejavu._cli import commands
from dejavu._cli.help import GROUPS
from dejavu._features.setup.demo import write_demo
from features.handoff.stand_ins import CRONTAB, StandIns
from features.setup.updates.conftest import feed  # noqa: F401
from services.programs import codex_answering
from stores.claude import Claude

JQ = shutil.which("jq")
#: For each word of a usage line. SESSION, NOTE and PATH are looked up.
ARGUMENTS = {
    "TERM": "deploy",
    "PHRASE": "timeout",
    "QUERY": "deploy",
    "DESCRIPTION": "why did the deploy time out",
    "QUESTION": "what went wrong with python?",
    "PATH:LINE-LINE": "notes.txt",
    "ERROR": "ModuleNotFoundError",
}
FLAGS = {
    "daemon install": ["--scheduler", "cron"],
    "index embed": ["--off"],
    "memory embed": ["--status"],
    "mentor seed": ["--force"],
    "scrub": ["--pattern", "coupon", "--dry-run"],
    "self-update": ["--check"],
}
WITHOUT_JSON = ("help", "mcp")
NEED_SCRIPTS = ("daemon", "query")


def verbs_of(name):
    command = commands.load(name)
    return list(command.verbs.values()) or [command]


def values_at(document, path):
    """What a jq filter of keys and `[]` gives. Unlike jq it fails on a missing key."""
    steps = re.findall(r"\.\w+|\.?\[\]", path)
    assert "".join(steps) == path, "help should show a simple filter"
    values = [document]
    for step in steps:
        values = [item for value in values for item in value] if step[-1] == "]" else [it[step[1:]] for it in values]
    return values


@pytest.fixture
def words_for(home, cli, feed, monkeypatch):  # noqa: F811
    write_demo(home, time.time())
    feed.publish(dejavu.__version__)
    monkeypatch.chdir(home / "work/payments-api")
    monkeypatch.setenv("PATH", str(StandIns(home.parent / "bin").add("crontab", CRONTAB)))
    (home / "work/payments-api/notes.txt").write_text("a line")
    codex_answering(home, "It was the lock.")
    looked_up = {
        "SESSION": lambda: cli("find", "coupon", "-s", "claude", "--json").json["hits"][0]["id"],
        "PATH": lambda: (
            Claude(home, cwd=home).tool("Write", {"file_path": "lost.txt", "content": "x"}) and "~/lost.txt"
        ),
        "NOTE": lambda: cli("memory", "list", "--files", "--json").json[0]["path"],
    }

    def words_for(command):
        words = command.name.split() + FLAGS.get(command.name, [])
        for placeholder in re.sub(r"[\[\]…]| \| \S+", "", command.usage).split():
            first = placeholder.partition("|")[0]
            words.append(first if first.islower() else ARGUMENTS.get(first) or looked_up[first]())
        return words

    return words_for


@pytest.mark.parametrize("name", [name for name in commands.names() if name not in WITHOUT_JSON])
def test_documented_keys_and_filter_fit_the_real_output(name, words_for, cli):
    if sys.platform == "win32" and name in NEED_SCRIPTS:
        pytest.skip("the stand-ins are started by their #! line")
    for command in verbs_of(name):
        if command.name in ("hook run", "hook catch-up"):  # Only agents call them.
            continue
        shown = cli(*command.name.split(), "--help").out
        keys, path = re.search(r"JSON keys:\n(.*?)\n  dejavu [^\n]* --json \| jq '(.*?)'\n", shown, re.S).groups()
        documented = re.findall(r"[\w?]+", keys)
        ran = cli(*words_for(command), "--json")
        assert ran.code == 0, (command.name, ran.err)
        entries = ran.json if isinstance(ran.json, list) else [ran.json]
        assert entries, command.name
        for entry in entries:
            assert {key for key in documented if key[-1] != "?"} <= set(entry), command.name
            assert set(entry) <= {key.rstrip("?") for key in documented}, command.name
        values = values_at(ran.json, path)
        if JQ:
            done = subprocess.run([JQ, "-c", path], input=ran.out.encode(), capture_output=True, check=True)
            assert [json.loads(line) for line in done.stdout.splitlines()] == values


@pytest.mark.parametrize("name", commands.names())
def test_help_names_every_flag_and_the_exit_codes(name, cli):
    for command in verbs_of(name):
        shown = cli("help", *command.name.split()).out
        assert shown == cli(*command.name.split(), "-h").out
        names = [name for flag in command.flags for name in flag.names]
        assert len(names) == len(set(names))
        assert all(re.search(rf"^  (.*, )?{name}\b", shown, re.M) for name in names)
        assert re.search(r"Exit codes:\n  0\b", shown)


def test_the_overview_lists_each_command_once_in_a_group(cli):
    listed = re.findall(r"^  ([a-z-]+)  ", cli().out.partition("Naming a session:")[0], re.M)
    assert sorted(listed) == commands.names()
    assert set(listed) <= {name for names in GROUPS.values() for name in names}


def test_the_overview_begins_with_a_command_for_each_task(cli):
    first = cli().out.partition("Start with these five:")[2].partition("Find:")[0]
    shown = re.findall(r"^  dejavu (\w+)", first, re.M)
    tasks = [title for name in shown for title, names in GROUPS.items() if name in names]
    assert tasks == ["Find", "Understand", "Continue", "Get back", "Protect"]
