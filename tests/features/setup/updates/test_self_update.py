"""`self-update` against a feed on the loopback interface. A script that records its call stands in for installers."""

import json
import os
import socket
import sys

import pytest

import dejavu
from dejavu._base.text.versions import is_newer
from dejavu._features.setup.updates import self_update
from dejavu._services.installation import this_installation

NEW, OLD = dejavu.__version__, "0.0.1"
WHEEL = f"dejavu_sessions-{NEW}-py3-none-any.whl"
needs_scripts = pytest.mark.skipif(sys.platform == "win32", reason="Windows prints the installer's command instead")


@pytest.fixture
def installed(home, monkeypatch):
    """Makes the running copy look like an older one that an installer put in place."""

    def install(installer="uv", receipt="uv-receipt.toml", origin=None):
        prefix = home / "tools/venvs/dejavu-sessions"
        info = prefix / f"site/dejavu_sessions-{OLD}.dist-info"
        info.mkdir(parents=True)
        needs = {"pytest": "testing", "no-such-package": "other", "httpx": "other"}
        lines = [f"Requires-Dist: {name}>=1; extra == '{extra}'" for name, extra in needs.items()]
        (info / "METADATA").write_text("\n".join(["Name: dejavu-sessions", *lines, ""]))
        (info / "INSTALLER").write_text(installer + "\n")
        (info / "direct_url.json").write_text(json.dumps(origin or {"archive_info": {}}))
        (prefix / (receipt or "nothing")).touch()
        monkeypatch.setattr(dejavu, "__file__", str(prefix / "site/dejavu/__init__.py"))
        monkeypatch.setattr(sys, "prefix", str(prefix))
        monkeypatch.setattr(self_update, "__version__", OLD)

    return install


@pytest.fixture
def uv(home, monkeypatch):
    """Returns the file in which it records its call."""
    script = home / "bin/uv"
    script.parent.mkdir()
    script.write_text(
        '#!/bin/sh\nprintf "%s\\n" "$UV_TOOL_DIR" "$@" > "$HOME/called"\necho no room\nexit ${FAILS:-0}\n'
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(script.parent))
    return home / "called"


@pytest.mark.parametrize(
    ("version", "than", "expected"),
    [
        ("0.10.0", "0.9.9", True),
        ("v2", "1.9", True),
        ("1.2", "1.2.0", False),
        ("1.2.3-rc.1", "1.2.3+build", False),
        ("1.2.3.4", "1.2.3", False),
        ("latest", "0.0.1", False),
        ("9.0.0-\x1b[2J", "1", False),
    ],
)
def test_versions_compare_as_three_numbers(version, than, expected):
    assert is_newer(version, than) is expected


def test_without_a_feed_nothing_is_asked_and_the_way_to_update_is_named(cli, installed, monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_: pytest.fail("a socket was opened"))
    installed()
    ran = cli("self-update")
    assert ran.code == 1 and "no release feed is set" in ran.err and "uv tool install --force" in ran.err


def test_an_up_to_date_copy_says_so_and_sends_nothing_of_the_users(cli, home, feed):
    feed.publish(NEW)
    assert cli("self-update").out == f"dejavu {NEW} is up to date\n"
    [request] = feed.requests
    assert (request.path, request.raw, request.headers["user-agent"]) == ("/latest", b"", f"dejavu/{NEW}")
    assert set(request.headers) <= {"host", "accept", "accept-encoding", "connection", "user-agent"}
    assert json.loads((home / ".local/state/dejavu/update-check.json").read_text())["latest"] == NEW


def test_check_only_asks(cli, feed, installed, uv):
    installed()
    feed.publish(NEW)
    assert cli("self-update", "--check", "--json").json == {"current": OLD, "latest": NEW, "updated": False}
    assert cli("self-update", "--check").out == f"dejavu {NEW} is out, and this is {OLD}: run `dejavu self-update`\n"
    assert {request.path for request in feed.requests} == {"/latest"} and not uv.exists()


@needs_scripts
def test_a_checked_wheel_goes_to_the_installer_by_address(cli, home, feed, installed, uv):
    installed()
    feed.publish(NEW)
    ran = cli("self-update")
    wheel = home / ".local/state/dejavu/wheels" / WHEEL
    assert ran.out.startswith(f"dejavu {OLD} -> {NEW} installed at ") and "running uv tool install" in ran.err
    requirement = f"dejavu-sessions[testing] @ {wheel.as_uri()}"
    words = ["tool", "install", "--force", "--python", os.path.realpath(sys.executable), requirement]
    assert uv.read_text().splitlines() == [str(home / "tools/venvs"), *words]
    assert wheel.read_bytes() == b"the wheel"


@pytest.mark.parametrize(
    ("release", "complaint"),
    [
        ({"checksums": "0" * 64 + "  {name}\n"}, "does not match its checksum"),
        ({"digest": "sha256:" + "0" * 64}, "does not match its checksum"),
        ({"checksums": "0" * 64 + "  other.whl\n"}, "does not list"),
        ({"name": "dejavu_sessions-0.0.2-py3-none-any.whl"}, "has no wheel"),
        ({"name": f"../{WHEEL}"}, "has no wheel"),
    ],
)
def test_a_wheel_that_cannot_be_trusted_leaves_the_install_untouched(
    cli, home, feed, installed, uv, release, complaint
):
    installed()
    feed.publish(NEW, **release)
    ran = cli("self-update")
    assert ran.code == 1 and complaint in ran.err and "untouched" in ran.err
    assert not uv.exists() and not list(home.rglob("*.whl"))


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        (404, "has no release yet"),
        (429, "too many requests"),
        (500, "HTTP 500"),
        (b"<html>", "names no version"),
        (b'{"tag_name": 7, "assets": 7}', "names no version"),
        ("/latest", "redirects too often"),
        ("ftp://127.0.0.1/latest", "only over https"),
    ],
)
def test_a_faulty_feed_is_an_error(cli, feed, page, complaint):
    feed.pages["/latest"] = page
    ran = cli("self-update")
    assert ran.code == 1 and complaint in ran.err


def test_plain_http_is_only_for_this_machine(cli, feed, monkeypatch):
    monkeypatch.setattr("dejavu._services.releases.THIS_MACHINE", ())
    assert "only over https" in cli("self-update").err and feed.requests == []


@needs_scripts
def test_a_failure_of_the_installer_is_reported(cli, feed, installed, uv):
    installed()
    feed.publish(NEW)
    assert "exit code 3:\nno room" in cli("self-update", FAILS=3).err
    assert "not on the PATH. Run: uv tool" in cli("self-update", PATH=uv.parent / "nowhere").err
    feed.publish("99.0.0")
    assert "is not dejavu 99.0.0" in cli("self-update").err


def test_where_a_running_program_cannot_be_replaced_the_command_is_printed(cli, feed, installed, uv, monkeypatch):
    monkeypatch.setattr(self_update, "_CAN_REPLACE_ITSELF", False)
    installed()
    feed.publish(NEW)
    ran = cli("self-update")
    assert ran.code == 1 and "Run: uv tool install --force" in ran.err and WHEEL in ran.err and not uv.exists()


@pytest.mark.parametrize(
    ("installer", "receipt", "start"),
    [
        ("uv", "pipx_metadata.json", ["pipx", "install"]),
        ("uv", "", ["uv", "pip"]),
        ("pip", "", [sys.executable, "-P", "-m", "pip"]),
    ],
)
def test_the_installer_is_the_one_that_installed_it(installed, installer, receipt, start):
    installed(installer, receipt)
    assert this_installation().command[: len(start)] == start


@pytest.mark.parametrize(
    ("kind", "advice"),
    [
        (None, "git pull"),
        (
            {"origin": {"url": "file:///src", "vcs_info": {"vcs": "git", "requested_revision": "main"}}},
            "@ git+file:///src@main",
        ),
        ({"installer": "conda", "receipt": ""}, "conda"),
    ],
)
def test_a_copy_that_is_not_ours_to_replace_gets_advice(cli, home, feed, installed, monkeypatch, kind, advice):
    monkeypatch.setattr(dejavu, "__file__", str(home / "checkout/core/dejavu/__init__.py"))
    if kind:
        installed(**kind)
    feed.publish("99.0.0")
    ran = cli("self-update")
    assert ran.code == 1 and "99.0.0" in ran.err and advice in ran.err and len(feed.requests) == 1
