"""Installing touches and shows only what we wrote."""

import json
import os
import sys

import pytest

from dejavu._base import user_files
from features.handoff.stand_ins import posix_only

OURS = "/opt/python -P -m dejavu hook run --agent claude"


@pytest.mark.parametrize(
    "command", [f"/bin/backup; {OURS}", f"{OURS} | tee log", f"/usr/bin/nice {OURS}", "dejavu hook run --agent claude"]
)
def test_a_users_hook_that_mentions_ours_is_kept(cli, settings, command):
    settings.write_text(before := json.dumps({"hooks": {"SessionStart": [{"hooks": [{"command": command}]}]}}))
    assert cli("hook", "--json").json["hooks"][0]["state"] == "absent"
    assert cli("hook", "install").code == cli("hook", "uninstall").code == 0
    assert settings.read_text() == before


@pytest.mark.parametrize("python", ["/my env/it's/python", "C:\\Python\\python.exe", "/é\t/python"])
def test_ours_is_recognised_wherever_python_lay(cli, settings, monkeypatch, python):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", python)
        cli("hook", "install")
    assert cli("hook", "--json").json["hooks"][0]["state"] == "outdated"
    cli("hook", "uninstall")
    assert not settings.exists()


@pytest.mark.parametrize("is_edited", [False, True])
def test_an_extension_that_is_not_ours_is_left_alone_and_not_shown(home, cli, is_edited):
    (file := home / ".pi/agent/extensions/dejavu.js").parent.mkdir(parents=True)
    if is_edited:
        cli("hook", "install")
    file.write_text(before := (file.read_text() if is_edited else "") + "// hush\n")
    install, uninstall = cli("hook", "install"), cli("hook", "uninstall")
    assert (install.code, uninstall.code, file.read_text()) == (1, int(is_edited), before)
    assert "left alone" in install.err
    assert "hush" not in install.out + uninstall.out


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_no_setting_but_ours_is_printed(cli, settings, form):
    settings.write_text('{"env": {"NAME": "hush"}, "hooks": {"SessionStart": [{"hooks": [{"command": "hush"}]}]}}')
    for words in (("install", "--dry-run"), ("install",), ("uninstall", "--dry-run"), ("uninstall",)):
        out = cli("hook", *words, *form).out
        assert "hook run" in out
        assert "hush" not in out


@posix_only
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_settings_keep_their_links_mode_and_owner(home, cli, settings, link):
    (original := home / "dotfile").write_text("{}\n")
    original.chmod(0o664)
    if os.getuid() == 0:
        os.chown(original, 1234, 1234)
    link(original, settings)
    before = original.stat()
    for verb in ("install", "uninstall"):
        cli("hook", verb)
        after = original.stat()
        assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
        assert original.samefile(settings)
        assert ("dejavu" in original.read_text()) == (verb == "install")


def test_a_full_disk_leaves_a_hard_linked_file_as_it_was(home, monkeypatch):
    (file := home / "settings").write_text("old")
    os.link(file, home / "twin")
    write = os.write

    def fill(descriptor, data):
        write(descriptor, data[:1])
        raise OSError("no space left")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="no space"):
        patch.setattr(os, "write", fill)
        user_files.rewrite(str(file), b"new and longer")
    assert file.read_text() == "old"
