"""Programs written against a release keep working, and what users stored with one opens whole.

Each folder here was written by `record.py` under that release, and never changes.
"""

import io
import json
import plistlib
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import pytest

from dejavu._features.hooks import run as hook_run
from dejavu._sources import SOURCES
from features.handoff.stand_ins import StandIns, posix_only
from features.mentor.helpers import mended, on_day
from features.setup.test_daemon import PROGRAMS
from released import surface
from released.record import HOME, NO_MODULE, PYTHON, STAND_INS, encoding_of
from services.servers import Gemini
from stores.claude import Claude

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/home.tar.gz"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def releases_with(name):
    """For a test of what not every release had: a file of its folder, or a key of its expected.json."""
    having = [it for it in RELEASES if (it / name).exists() or name in json.loads((it / "expected.json").read_bytes())]
    assert having
    return pytest.mark.parametrize("release", having, ids=lambda folder: folder.name)


def missing(release, kind, lines):
    pinned = set((release / f"{kind}.txt").read_text("utf-8").splitlines())
    assert pinned
    return sorted(pinned - lines)


def moved(value, home):
    """A stored value, with this test's home in the place of the recorded one."""
    if isinstance(value, dict):
        return {key: moved(item, home) for key, item in value.items()}
    if isinstance(value, list):
        return [moved(item, home) for item in value]
    if isinstance(value, bytes) and HOME.as_posix().encode() in value:
        return moved(value.decode(), home).encode()
    if isinstance(value, str) and value.startswith("opencode://"):
        path, _, session = value.removeprefix("opencode://").partition("#")
        return SOURCES["opencode"].locator(moved(path, home), session)
    if isinstance(value, str) and HOME.as_posix() in value:
        before, _, below = value.partition(HOME.as_posix())
        return before + str(home / below.lstrip("/"))
    return value


def move_paths_in(database, home):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.create_function("moved", 1, lambda value: moved(value, home))
        columns = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
        for table, column in connection.execute(columns).fetchall():
            connection.execute(f'UPDATE "{table}" SET "{column}" = moved("{column}")')


@pytest.fixture
def expected(release, home, monkeypatch):
    """Unpacks the release's home, and returns what the release said of it."""
    with tarfile.open(release / "home.tar.gz") as tar:
        tar.extraction_filter = lambda member, _: member  # Our own files. Python 3.11.2 has no `filter` argument.
        tar.extractall(home)
    data = home / ".local/share"
    monkeypatch.setenv("XDG_DATA_HOME", str(data))
    for manifest in data.glob("dejavu/backups/*/manifest.json"):
        manifest.write_text(json.dumps(moved(json.loads(manifest.read_text()), home)))
    for database in data.glob("dejavu/*.sqlite"):
        move_paths_in(database, home)
    return moved(json.loads((release / "expected.json").read_text("utf-8")), home)


def test_commands_flags_and_their_keys_stay(release):
    assert missing(release, "commands", surface.of_commands()) == []


def test_the_python_api_stays(release):
    assert missing(release, "api", surface.of_api()) == []


def test_mcp_tools_stay(release, env):
    pytest.importorskip("mcp")
    assert missing(release, "mcp", surface.of_mcp(env)) == []


def test_json_keys_and_their_types_stay_at_every_depth(release, expected, cli):
    if not (find_spec("mcp") or find_spec("onnxruntime")):
        pytest.skip("`doctor` lists the extras, and none is installed")
    pinned = {line.partition(": ")[0] for line in (release / "json.txt").read_text("utf-8").splitlines()}
    calls = [call for call in surface.CALLS if call in pinned]
    if not find_spec("onnxruntime"):
        cli("index", "embed", "--off")
    assert missing(release, "json", surface.of_json(lambda *words: cli(*words).json, calls)) == []


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@releases_with("blame.txt")
def test_blames_json_stays(release, home, cli):
    assert missing(release, "blame", surface.of_blame(lambda *words: cli(*words).json, home)) == []


@releases_with("actions.txt")
def test_the_browsers_actions_keep_their_names(release, env):
    assert missing(release, "actions", surface.of_actions(env)) == []


@releases_with("settings.txt")
def test_config_keys_and_variables_are_still_read(release, home):
    assert missing(release, "settings", surface.of_settings(home)) == []


def test_marks(expected, cli):
    marked = cli("mark", surface.KETTLE, "--json").json
    assert (marked["title"], marked["pinned"], sorted(marked["tags"])) == ("Cold kettle ☕", True, ["café", "urgent"])


def test_the_mentors_graph_keeps_feedback_and_the_lessons_of_a_deleted_session(expected, cli):
    kept = ("label", "feedback", "mastery_weight", "steps", "address", "times", "resolved")

    def essence(graph):
        nodes = {node["id"]: [node.get(key) for key in kept] for node in graph["nodes"]}
        return nodes, sorted(tuple(edge.values()) for edge in graph["edges"])

    assert essence(cli("mentor", "graph", "--json").json) == essence(expected["graph"])
    assert cli("mentor", "learn").code == 0
    assert essence(cli("mentor", "graph", "--json").json) == essence(expected["graph"])


@releases_with("lessons")
@pytest.mark.parametrize("learning", [[], ["--force"]], ids=["new", "all"])
def test_lessons_outlive_their_sessions_and_a_forks_copy_still_counts_once(expected, home, cli, learning):
    def essence(lessons):
        errors = sorted((it["error"], it["times"]) for it in lessons["errors"] if it["sessions"] > 1)
        return errors, sorted((it["text"], it["times"]) for it in lessons["instructions"])

    assert cli("mentor", "learn", *learning).code == 0
    for name, scope in (("lessons", ["--anywhere"]), ("lessonsOfRepository", ["-p", home / "cafe"])):
        assert all(essence(expected[name]))
        assert essence(cli("mentor", "lessons", *scope, "--json").json) == essence(expected[name])
    for lesson in expected["lessons"]["errors"]:  # What held in one session is no lesson, but it is still known.
        assert [fix["steps"] for fix in cli("mentor", "fix", lesson["error"], "--json").json["fixes"]] == [
            lesson["steps"]
        ]


@releases_with("lessons")
def test_an_error_keeps_the_fix_that_it_shares_with_another(expected, cli):
    (fix,) = cli("mentor", "fix", "Cannot find module 'node:path'", "--json").json["fixes"]
    assert fix["steps"] == ["run as: nvm use && pnpm test"]


@releases_with("sessionVectors")
def test_session_vectors_are_used_and_not_made_again(expected, home, cli):
    pytest.importorskip("onnxruntime")

    def recalled(*flags):
        return [hit["id"][:8] for hit in cli("recall", "--local", "storage", *flags, "--json").json["hits"]]

    assert (recalled(), recalled("--no-semantic")) == ([surface.BUSY], [])
    Claude(home, 30).talk("This is the one passage that is new")
    result = cli("index", "embed", "--json").json
    # That passage, and the report of the one subagent.
    assert (result["sessions"], result["embedded"]) == (expected["sessionVectors"]["sessions"] + 1, 2)


def test_vectors_are_used_and_not_bought_again(expected, cli):
    with Gemini() as gemini:
        (result,) = cli("memory", "search", "storage", "--json", **gemini.variables).json
        assert (result["name"], result["match"]) == ("space.md", "semantic")
        assert "Fridays" not in gemini.received


def test_the_archive(expected, cli):
    (hit,) = cli("find", "samovar", "--json").json["hits"]
    assert hit["archived"]
    assert cli("archive", "restore", surface.GONE).code == 0
    assert Path(expected["archived"]["path"]).read_text("utf-8") == expected["archived"]["text"]


def test_a_scrubs_backup(expected, cli):
    scrubbed = expected["scrubbed"]
    assert cli("search", "walrus-4471", "--json").json["matches"] == []
    assert cli("scrub", "--restore", scrubbed["backup"]).code == 0
    assert Path(scrubbed["path"]).read_text("utf-8") == scrubbed["text"]
    sources = [match["source"] for match in cli("search", "walrus-4471", "--json").json["matches"]]
    assert sorted(sources) == ["claude", "opencode"]


@releases_with("hooks")
@pytest.mark.parametrize("again", [False, True], ids=["as-released", "installed-again"])
def test_hooks_are_recognised_and_uninstalled_exactly(expected, home, cli, again):
    def states(verb):
        return {hook["source"]: hook["state"] for hook in cli("hook", verb, "--json").json["hooks"]}

    hooks = expected["hooks"]
    assert states("status") == dict.fromkeys(hooks, "outdated")  # They name another Python.
    if again:
        assert states("install") == dict.fromkeys(hooks, "installed")
        assert not any(PYTHON in (home / hook["file"]).read_text("utf-8") for hook in hooks.values())
    assert states("uninstall") == dict.fromkeys(hooks, "absent")
    for hook in hooks.values():
        path = home / hook["file"]
        assert (path.read_bytes().decode() if path.exists() else None) == hook["before"]


def installed_hooks(path):
    """Each event's command, as the words after the Python."""
    text = path.read_text("utf-8")
    if path.suffix == ".js":
        words = json.loads(re.search(rf'\["{PYTHON}".*\]', text)[0])
        return dict.fromkeys(re.findall(r'hook_event_name: "(\w+)"', text), words[1:])
    commands = {event: groups[-1]["hooks"][0]["command"] for event, groups in json.loads(text)["hooks"].items()}
    return {event: shlex.split(command)[1:] for event, command in commands.items() if PYTHON in command}


@releases_with("hooks")
@pytest.mark.parametrize(("agent", "output_key"), [("claude", "error"), ("codex", "tool_response"), ("pi", "error")])
def test_an_installed_hook_still_answers(expected, home, cli, monkeypatch, agent, output_key):
    commands = installed_hooks(home / expected["hooks"][agent]["file"])
    at_start = commands.pop("SessionStart")
    ((event, after_command),) = commands.items()
    call = {"session_id": "new", "cwd": "/work/shop"}
    mended(on_day(home, 21), NO_MODULE.format("vinegar"), "pip install vinegar")  # A lesson takes a second session.
    cli("mentor", "learn")
    failure = {"hook_event_name": event, "tool_input": {"command": "pytest"}, output_key: NO_MODULE.format("vinegar")}
    done = subprocess.run(
        [sys.executable, *after_command], input=json.dumps(call | failure).encode(), stdout=subprocess.PIPE, check=True
    )
    assert "pip install vinegar" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]

    # In this process, so that nothing is left running in the background.
    monkeypatch.setattr(hook_run, "_start_catching_up", lambda env: None)
    request = json.dumps(call | {"hook_event_name": "SessionStart"}).encode()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(request)))
    answer = cli(*at_start[at_start.index("dejavu") + 1 :]).json
    assert "sign every commit" in answer["hookSpecificOutput"]["additionalContext"]


def started_by(scheduler, path):
    """The variables and the commands with which a scheduler would run the job in that file."""
    if scheduler == "cron":
        return {}, [["/bin/sh", "-c", path.read_text().split(maxsplit=5)[5]]]
    if scheduler == "launchd":
        job = plistlib.loads(path.read_bytes())
        return job["EnvironmentVariables"], [job["ProgramArguments"]]
    if scheduler == "systemd":
        unit = path.read_text()
        variables = dict(re.findall(r'^Environment="(\w+)=(.*)"$', unit, re.M))
        return variables, [shlex.split(line) for line in re.findall(r"^ExecStart=-(.*)", unit, re.M)]
    steps = ElementTree.parse(path).iterfind(".//{*}Exec")
    return {}, [shlex.split(f"{step.findtext('{*}Command')} {step.findtext('{*}Arguments')}") for step in steps]


@posix_only
@releases_with("jobs.json")
@pytest.mark.parametrize("scheduler", PROGRAMS)
def test_a_scheduled_job_still_runs_and_is_found_and_removed(release, home, cli, monkeypatch, scheduler):
    text = (release / "jobs.json").read_text().replace(str(HOME), str(home)).replace(PYTHON, sys.executable)
    job = json.loads(text)[scheduler]
    monkeypatch.setenv("PATH", str(StandIns(home / STAND_INS).add(*PROGRAMS[scheduler])))
    monkeypatch.setattr("dejavu._features.setup.daemon.cron.cron_runs", lambda: True)
    for name, content in job["files"].items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(content, encoding_of(name))
    Path(job["status"].pop("log")).parent.mkdir(parents=True)
    assert cli("daemon", "status", "--json").json.items() >= job["status"].items()

    log = Claude(home).talk("Descale the samovar", "Done.")
    variables, commands = started_by(scheduler, home / next(iter(job["files"])))
    for command in commands:
        subprocess.run(command, env=variables, cwd="/", check=True)
    assert cli("index", "status", "--json").json["messages"] == 2
    log.path.unlink()
    assert [hit["archived"] for hit in cli("find", "samovar", "--json").json["hits"]] == [True]

    assert cli("daemon", "uninstall", "--json").json["removed"] == [scheduler]
    assert not any((home / name).exists() and (home / name).read_bytes() for name in job["files"])
