"""The PATH holds nothing but stand-ins, so the machine's own schedulers are out of reach."""

import plistlib
import subprocess
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from dejavu._features.setup.daemon import cron
from dejavu._features.setup.daemon.cron import cron_runs
from features.handoff.stand_ins import CRONTAB, StandIns, posix_only
from features.memory.notes import keys, note
from services.servers import OpenAI
from stores.claude import Claude

pytestmark = posix_only

LAUNCHCTL = """
loaded = os.path.join(here, "loaded")
if args[0] == "bootstrap":
    open(loaded, "x")
elif args[0] == "bootout":
    os.remove(loaded)
else:
    os.stat(loaded)
"""
SCHTASKS = """
task = os.path.join(here, "task.xml")
if args[0] == "/create":
    open(task, "wb").write(open(args[args.index("/xml") + 1], "rb").read())
elif args[0] == "/query":
    sys.stdout.buffer.write(open(task, "rb").read())
else:
    os.remove(task)
"""
PROGRAMS = {
    "cron": ("crontab", CRONTAB),
    "systemd": ("systemctl",),
    "launchd": ("launchctl", LAUNCHCTL),
    "schtasks": ("schtasks", SCHTASKS),
}
PROFILE = 'it\'s 100% "$mine" + é'


@pytest.fixture
def programs(tmp_path, monkeypatch):
    stand_ins = StandIns(tmp_path / "bin")
    monkeypatch.setenv("PATH", str(stand_ins))
    monkeypatch.setattr(cron, "cron_runs", lambda: True)
    return stand_ins


@pytest.fixture
def install(home, programs, cli):
    """Installs with a store and a data folder that only variables lead to."""
    Claude(home, root=PROFILE).talk("hi", "ho")
    variables = {
        "CLAUDE_CONFIG_DIR": PROFILE,
        "XDG_DATA_HOME": home / PROFILE / "data",
        "OPENAI_API_KEY": "not for jobs",
    }

    def run(scheduler, *words):
        programs.add(*PROGRAMS[scheduler])
        return cli("daemon", "install", "--scheduler", scheduler, *words, "--json", **variables)

    run.status = lambda: cli("daemon", "status", "--json", **variables).json
    return run


@pytest.mark.parametrize("scheduler", PROGRAMS)
def test_install_again_and_uninstall(install, cli, scheduler):
    assert install.status() == {"installed": False}
    first = install(scheduler).json
    assert (first["scheduler"], first["intervalMinutes"], first["archive"], first["active"]) == (
        scheduler,
        30,
        False,
        True,
    )
    assert install(scheduler, "--interval-min", "120", "--archive").json == first | {
        "intervalMinutes": 120,
        "archive": True,
    }
    assert "every 120 minutes · index update, archive save" in cli("daemon").out
    assert cli("daemon", "uninstall", "--json").json == {"removed": [scheduler]}
    assert cli("daemon", "uninstall").out == "Not installed.\n"


def test_cron_keeps_other_entries_and_its_line_runs(install, programs, cli):
    table, theirs = programs.folder / "table", b"MAILTO=me\r\n# caf\xe9\n\n@daily dejavu index rebuild # dejavu"
    table.write_bytes(theirs)
    install("cron", "--interval-min", "15")
    install("cron", "--archive")
    line = table.read_bytes().removeprefix(theirs + b"\n").decode()
    assert line.startswith("*/30 * * * * /bin/sh -c 'export HOME=")
    assert line.count("\n") == 1
    assert line.count("%") == line.count("\\%") > 0
    assert "-m dejavu archive save" in line
    assert "API_KEY" not in line
    install("cron")
    command = table.read_bytes().split(b"*/30 * * * * ")[1].replace(b"\\%", b"%")
    subprocess.run(["/bin/sh", "-c", command], env={}, cwd="/", check=True)
    assert install.status()["lastOutput"].startswith("1 files · 2 messages")
    cli("daemon", "uninstall")
    assert table.read_bytes() == theirs + b"\n"


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere cron is taken to run")
@pytest.mark.parametrize(
    ("names", "runs"), [({1: "init", 7: "crond"}, True), ({1: "init", 7: "bash"}, False), ({7: "bash"}, True)]
)
def test_a_job_is_active_only_where_a_cron_may_run(install, monkeypatch, names, runs):
    processes = [SimpleNamespace(pid=pid, info={"name": name}) for pid, name in names.items()]
    monkeypatch.setattr(cron.psutil, "process_iter", lambda fields: processes)
    monkeypatch.setattr(cron, "_SYSTEMD_CRON", "")
    monkeypatch.setattr(cron, "cron_runs", cron_runs)
    ran = install("cron")
    assert (ran.json["active"], install.status()["active"], "no cron is running" in ran.err) == (runs, runs, not runs)


@pytest.mark.parametrize("scheduler", ["systemd", "launchd"])
@pytest.mark.parametrize("has_job", [False, True])
def test_a_refused_install_leaves_what_was_there(home, programs, cli, scheduler, has_job):
    def files():
        return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}

    if has_job:
        programs.add(*PROGRAMS[scheduler])
        assert cli("daemon", "install", "--scheduler", scheduler).code == 0
    before = files()
    programs.add(PROGRAMS[scheduler][0], "sys.exit(0 if 'show-environment' in args else 'no session')")
    ran = cli("daemon", "install", "--scheduler", scheduler, "--interval-min", "5")
    assert (ran.code, "no session" in ran.err, files()) == (1, True, before)


def test_a_crontab_that_cannot_be_read_is_never_written(programs, cli):
    programs.add("crontab", "sys.exit('permission denied')")
    for words in (("install", "--scheduler", "cron"), ("uninstall",)):
        ran = cli("daemon", *words)
        assert (ran.code, "permission denied" in ran.err) == (1, True)
    assert ["crontab", "-"] not in programs.commands


def test_systemd_units(home, install, programs):
    install("systemd", "--archive", "--interval-min", "45")
    service, timer = ((home / f".config/systemd/user/dejavu-index.{kind}").read_text() for kind in ("service", "timer"))
    assert f'Environment="CLAUDE_CONFIG_DIR={home}/it\'s 100%% \\"$mine\\" + é"\n' in service
    assert f'ExecStart=-"{sys.executable}" -P -m dejavu index update --facts\nExecStart=-' in service
    assert "OnUnitActiveSec=45min\n" in timer
    assert programs.commands[1:3] == [
        ["systemctl", "--user", "daemon-reload"],
        ["systemctl", "--user", "enable", "--now", "dejavu-index.timer"],
    ]


def test_the_launchd_job_runs(home, install):
    install("launchd")
    job = plistlib.loads((home / "Library/LaunchAgents/dejavu.index.plist").read_bytes())
    done = subprocess.run(job["ProgramArguments"], env=job["EnvironmentVariables"], cwd="/", capture_output=True)
    assert (job["StartInterval"], done.stdout[:7]) == (1800, b"1 files")


def test_a_job_keeps_to_the_rules_and_calls_no_embedding_service(home, programs, cli):
    programs.add(*PROGRAMS["launchd"])
    note(home, "a", "the disk")
    keys(home, "for a server that only the shell names")
    (home / "rules").write_text("skip wiki:diary")
    cli("daemon", "install", "--scheduler", "launchd", DEJAVU_MEMORY_RULES="rules")
    variables = plistlib.loads((home / "Library/LaunchAgents/dejavu.index.plist").read_bytes())["EnvironmentVariables"]
    assert variables["DEJAVU_MEMORY_RULES"] == str(home / "rules")
    with OpenAI() as server:
        service = server.variables | {"DEJAVU_EMBED_KEY": ""}
        assert (cli("index", "update", **variables, **service).code, server.requests) == (0, [])
        cli("index", "update", **service)
        assert "the disk" in server.received


def test_the_windows_task_runs_with_its_variables_and_log(install, programs):
    install("schtasks")
    task = ElementTree.parse(programs.folder / "task.xml")
    assert task.findtext(".//{*}DisallowStartIfOnBatteries") == "false"
    line = f"{task.findtext('.//{*}Command')} {task.findtext('.//{*}Arguments')}"
    assert "%" not in line
    subprocess.run([word.strip('"') for word in line.split()], env={}, cwd="/", check=True)
    assert install.status()["lastOutput"].startswith("1 files · 2 messages")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have one scheduler")
def test_cron_serves_until_systemd_answers_and_only_one_keeps_the_job(programs, cli):
    assert "cannot use systemd or cron" in cli("daemon", "install").err
    programs.add("crontab", CRONTAB).add("systemctl", "sys.exit(1)")
    assert cli("daemon", "install", "--json").json["scheduler"] == "cron"
    programs.add("systemctl")
    assert cli("daemon", "install", "--json").json["scheduler"] == "systemd"
    assert (programs.folder / "table").read_bytes() == b""


@pytest.mark.parametrize(
    ("words", "variables", "message"),
    [
        (("--interval-min", "45"), {}, "choose from 1, 2, 3"),
        (("--interval-min", "9999"), {}, "1 to 1440"),
        ((), {"CODEX_HOME": "/a\n* * * * * b"}, "line break"),
        ((), {"CODEX_HOME": "/a" * 500}, "too long"),
    ],
)
def test_bad_input_changes_nothing(programs, cli, words, variables, message):
    programs.add("crontab", CRONTAB)
    ran = cli("daemon", "install", "--scheduler", "cron", *words, **variables)
    assert (ran.code, message in ran.err) == (1, True)
    assert not (programs.folder / "table").exists()


@pytest.mark.parametrize(
    ("scheduler", "name", "content"),
    [
        ("systemd", ".config/systemd/user/dejavu-index.service", b"[Service]\nExecStart=/bin/mine\n"),
        ("launchd", "Library/LaunchAgents/dejavu.index.plist", plistlib.dumps({"ProgramArguments": ["/bin/mine"]})),
        ("launchd", "Library/LaunchAgents/dejavu.index.plist", plistlib.dumps({"Program": "/bin/mine"})),
    ],
)
def test_a_job_that_the_user_wrote_is_left_alone(home, install, cli, scheduler, name, content):
    (home / name).parent.mkdir(parents=True)
    (home / name).write_bytes(content)
    assert "left alone" in install(scheduler).err
    assert cli("daemon", "uninstall", "--json").json == {"removed": []}
    assert (home / name).read_bytes() == content


def test_a_unit_that_is_a_link_stays_one(home, install):
    install("systemd")
    timer = home / ".config/systemd/user/dejavu-index.timer"
    timer.symlink_to(timer.rename(home / "dotfile"))
    install("systemd", "--interval-min", "7")
    assert "=7min" in (home / "dotfile").read_text()
