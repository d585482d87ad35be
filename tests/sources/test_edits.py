"""Every agent's way to change a file gives the same facts."""

import json

import pytest

from dejavu._sources.edits import absolute_path, edits_of
from dejavu._sources.tools import describe

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n keep\n-old\n+new\n*** End Patch"
UNIFIED = "--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n keep\n-old\n+new"


def facts(name, arguments):
    return [(edit.path, edit.action, edit.added, edit.removed) for edit in edits_of(name, arguments)]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("Edit", {"file_path": "a.py", "old_string": "keep\nold", "new_string": "keep\nnew"}),
        ("Edit", {"file_path": "a.py", "old_string": "keep\r\nold\r\n", "new_string": "keep\r\nnew\r\n"}),
        ("edit", {"filePath": "a.py", "oldString": "old", "newString": "new"}),
        ("edit", {"path": "a.py", "edits": [{"oldText": "old", "newText": "new"}]}),
        ("edit", {"path": "a.py", "edits": json.dumps([{"oldText": "old", "newText": "new"}])}),
        ("multi_replace", {"replacements": [{"filePath": "a.py", "oldString": "old", "newString": "new"}]}),
        ("replace_in_file", {"path": "a.py", "diff": "------- SEARCH\nold\n=======\nnew\n+++++++ REPLACE"}),
        (
            "apply_diff",
            {"path": "a.py", "diff": "<<<<<<< SEARCH\n:start_line:4\n-------\nold\n=======\nnew\n>>>>>>> REPLACE"},
        ),
        ("edit", {"path": "a.py", "diff": "@@ -1 +1 @@\n-old\n+new"}),
        ("apply_patch", PATCH),
        ("apply_patch", {"patchText": PATCH}),
        ("shell", {"command": ["apply_patch", PATCH]}),
        ("shell", {"command": ["bash", "-lc", f"apply_patch <<'EOF'\n{PATCH}\nEOF"]}),
        ("exec_command", {"cmd": f"ls && apply_patch <<'EOF'\n{PATCH}\nEOF\nls"}),
        ("exec", f"await tools.apply_patch({json.dumps(PATCH)});"),
        ("exec", f"const patch = `{PATCH}`;\nawait tools.apply_patch(patch);"),
        ("Bash", {"command": f"git apply <<'EOF'\n{UNIFIED}\nEOF"}),
    ],
)
def test_a_replacement(name, arguments):
    assert facts(name, arguments) == [("a.py", "edit", ["new"], ["old"])]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("Write", {"file_path": "src/a.py", "content": "one\ntwo\n"}),
        ("apply_patch", "*** Begin Patch\n*** Add File: src/a.py\n+one\n+two\n*** End Patch"),
        ("Bash", {"command": "cat > src/a.py <<'EOF'\none\ntwo\nEOF\npython src/a.py > log"}),
        ("Bash", {"command": 'ls > log; cat <<EOF >"src/a.py" && ls > log\none\ntwo\nEOF'}),
        ("Bash", {"command": "cd src && cat <<-END | tee a.py\n\tone\n\ttwo\n\tEND"}),
        ("exec_command", {"cmd": "tee a.py >/dev/null << 'EOF'\none\ntwo\nEOF", "workdir": "src"}),
    ],
)
def test_a_whole_file(name, arguments):
    assert facts(name, arguments) == [("src/a.py", "write", ["one", "two"], [])]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("Read", {"file_path": "a.py"}),
        ("str_replace_editor", {"command": "view", "path": "a.py"}),
        ("search_files", {"path": "src", "search": "old"}),
        ("Bash", {"command": "git commit -m \"$(cat <<'EOF'\ncat > a.py <<X\nEOF\n)\" > log"}),
        ("Bash", {"command": "python3 - <<'PY' > out.txt\nprint(1)\nPY"}),
        ("Bash", {"command": "cat <<EOF | sort > out.txt\nb\na\nEOF"}),
        ("Bash", {"command": f"cat <<'EOF'\n{PATCH}\nEOF"}),
        ("Edit", None),
        ("Edit", {"edits": [None, 3], "file_path": 4}),
    ],
)
def test_no_change(name, arguments):
    assert edits_of(name, arguments) == []


def test_appending_and_a_notebook_cell_add_without_replacing_the_file():
    assert facts("Bash", {"command": "cat >> a.py <<EOF\nmore\nEOF"}) == [("a.py", "edit", ["more"], [])]
    assert facts("NotebookEdit", {"notebook_path": "a.ipynb", "new_source": "x"}) == [("a.ipynb", "edit", ["x"], [])]


def test_a_patch_keeps_its_files_apart():
    patch = "*** Begin Patch\n*** Delete File: a\n*** Update File: b\n*** Move to: c\n@@\n-x\n+y\n*** End Patch"
    assert facts("apply_patch", patch) == [("a", "delete", [], []), ("c", "edit", ["y"], ["x"])]
    use = describe("apply_patch", patch)
    assert use.paths == ("a", "b", "c")
    assert use.diff == ("@@ Delete File: a", "@@ Update File: b", "@@ Move to: c", "-x", "+y")


def test_paths_are_resolved_as_text():
    assert absolute_path("../b.py", "/work/src") == "/work/b.py"
    assert absolute_path("src\\b.py", "C:\\work") == "C:/work/src/b.py"
    assert absolute_path("D:\\b.py", "C:\\work") == "D:/b.py"
