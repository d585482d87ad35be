"""A repository, and sessions that change it as the agents would record that."""

import difflib
import os
import shutil
import subprocess

import pytest

from stores.claude import Claude
from stores.codex import Codex

BEFORE = "2026-03-01T09:00:00Z"
LONG = "".join(f"row {number}\n" for number in range(40))


def git(folder, *words, given=None, at=BEFORE):
    if not shutil.which("git"):
        pytest.skip("needs git")
    variables = os.environ | {"GIT_AUTHOR_DATE": at, "GIT_COMMITTER_DATE": at}
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", "-c", "core.autocrlf=false", *words]
    return subprocess.run(command, cwd=folder, env=variables, input=given, stdout=subprocess.PIPE, check=True).stdout


def put(folder, files):
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode("utf-8", "surrogateescape"))


def commit(folder, files, at=BEFORE):
    put(folder, files)
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Work", "--allow-empty", at=at)


def tree(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in paths}


def unified(before, after):
    lines = list(difflib.unified_diff(before.splitlines(True), after.splitlines(True)))[2:]
    return "".join(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines)


class ClaudeWork(Claude):
    """Like Claude Code, it records CRLF as LF."""

    def file(self, name):
        return f"{self.cwd}/{name}"

    def create(self, name, text):
        details = {"type": "create", "filePath": self.file(name), "content": text, "structuredPatch": []}
        return self.tool("Write", {"file_path": self.file(name), "content": text}, "ok", details=details)

    def overwrite(self, name, text, original):
        details = {"type": "update", "filePath": self.file(name), "content": text, "originalFile": original}
        details["structuredPatch"] = []
        return self.tool("Write", {"file_path": self.file(name), "content": text}, "ok", details=details)

    def edit(self, name, old, new, original=None, line=None, error=False):
        lines = [*(f"-{it}" for it in old.splitlines()), *(f"+{it}" for it in new.splitlines())]
        hunk = {"oldStart": line, "oldLines": len(old.splitlines()), "newLines": len(new.splitlines()), "lines": lines}
        details = {"filePath": self.file(name), "oldString": old, "newString": new}
        details |= {"originalFile": original and original.replace("\r\n", "\n"), "structuredPatch": [hunk] * bool(line)}
        asked = {"file_path": self.file(name), "old_string": old, "new_string": new}
        return self.tool("Edit", asked, "done", error, details)

    def read(self, name, text, first=1, count=None):
        lines = text.replace("\r\n", "\n").split("\n")
        shown = lines[first - 1 :][:count]
        file = {"content": "\n".join(shown), "startLine": first, "numLines": len(shown), "totalLines": len(lines)}
        details = {"type": "text", "file": {"filePath": self.file(name), **file}}
        return self.tool("Read", {"file_path": self.file(name)}, "(listing)", details=details)


class CodexWork(Codex):
    def patch(self, body, changes=None):
        call_id = self.call_id()
        self.item(
            "custom_tool_call", name="apply_patch", call_id=call_id, input=f"*** Begin Patch\n{body}*** End Patch"
        )
        if changes:
            self.event("patch_apply_end", call_id=call_id, success=True, changes=changes)
        return self.item("custom_tool_call_output", call_id=call_id, output="Success.")

    def update(self, path, before, after, moved_to=None):
        change = {"type": "update", "unified_diff": unified(before, after), "move_path": moved_to and str(moved_to)}
        return self.patch(f"*** Update File: {path}\n", {str(path): change})
