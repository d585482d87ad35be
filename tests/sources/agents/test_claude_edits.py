import pytest

from sources.reading import read
from stores.claude import Claude

PATH = "/work/shop/menu.txt"


def patch(*hunks, **more):
    return {"filePath": PATH, "structuredPatch": [{"lines": lines} for lines in hunks], **more}


def changed(cli, log):
    return [(file["added"], file["removed"]) for file in cli("overview", log, "--json").json["files"]]


@pytest.mark.parametrize(
    ("details", "expected"),
    [
        (patch([" tea", "-soup", "-pie", "+cake", "\\ No newline at end of file"], type="update"), [(1, 2)]),
        (patch(type="create", content="tea\ncake\nthe user's own line\n", userModified=True), [(3, 0)]),
        (patch(type="update", content="tea\ncake", originalFile="tea\ncake"), []),
        (patch(type="update", content="tea\ncake", originalFile=None), [(2, 0)]),
    ],
)
def test_a_write_counts_the_lines_that_it_changed(home, cli, details, expected):
    log = Claude(home).prompt("Go").tool("Write", {"file_path": PATH, "content": "tea\ncake"}, details=details)
    assert changed(cli, log) == expected


@pytest.mark.parametrize("is_result_first", [False, True])
def test_replacing_all_counts_every_place(home, cli, is_result_first):
    log = Claude(home).prompt("Go")
    arguments = {"file_path": PATH, "old_string": "tea", "new_string": "chai", "replace_all": True}
    call = {"type": "tool_use", "id": "toolu_of_twenty_letters", "name": "Edit", "input": arguments}
    details = patch(["-tea", "+chai"], ["-iced tea", "+iced chai"])
    if not is_result_first:
        log.blocks(call)
    log.result(call["id"], "Done", toolUseResult=details)
    if is_result_first:
        log.blocks(call)
    assert changed(cli, log) == [(2, 2)]


def test_a_recorded_change_gets_its_tabs_back(home):
    lines = ["     aligned", "   spaces", "-    x = 1", "+    x = 2"]
    details = patch(lines, originalFile="\t  aligned\n  spaces\n\t\tx = 1\n", oldString="1", newString="2")
    transcript = read(home, str(Claude(home).tool("Edit", {"file_path": PATH}, details=details)))
    assert transcript.events[0].edits[0].diff == (" \t  aligned", "   spaces", "-\t\tx = 1", "+\t\tx = 2")
