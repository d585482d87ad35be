"""Diffs and listings: the renderer, and the views that use it."""

import base64
import hashlib

import pytest
from rich.cells import cell_len

from _dejavu_ui.code import listing
from _dejavu_ui.code.diff import diff_parts
from _dejavu_ui.code.listing import Listing
from _dejavu_ui.lines import plain
from _dejavu_ui.palette import Palette
from _dejavu_ui.reader.copying import dragged_text
from _dejavu_ui.themes import DARK, LIGHT
from dejavu._base.code.syntax import language_of
from stores.claude import Claude
from ui.driving import browse
from ui.test_reader import INKS, rows_of, sheet_of

KEYWORD = INKS.syntax["Keyword"].color


def drawn(diff, path="cart.py", palette=INKS, width=60):
    return [row for part in diff_parts(diff, path, palette, width) for row in part.draw()]


def texts(rows):
    return [plain(row).rstrip() for row in rows]


def marked(row):
    return "".join(text for text, style in row if style and style.bold)


def keywords(pieces):
    return [text.strip() for text, style in pieces if text.strip() and style and style.color == KEYWORD]


def test_a_patch_has_the_numbers_of_its_headers():
    header = ["diff --git a/q.sql b/q.sql", "--- a/q.sql", "+++ b/q.sql"]
    first = ["@@ -9,2 +9,3 @@", " one", "--- note", "+two", "+three"]
    second = ["@@ -998 +1000 @@ view", "-old", "\\ No newline at end of file", "+new"]
    assert texts(drawn(header + first + second, "q.sql")) == [
        "    9   one",
        "   10 - -- note",
        "   10 + two",
        "   11 + three",
        "      ⋯ view",
        "  998 - old",
        "        No newline at end of file",
        " 1000 + new",
    ]


def test_no_number_is_made_up():
    assert texts(drawn(["--- a", "+++ b", "@@", " c"])) == ["  - -- a", "  + ++ b", "  ⋯", "    c"]


@pytest.mark.parametrize("theme", [DARK, LIGHT])
def test_only_the_changed_words_of_like_lines_are_marked(theme):
    palette = Palette(theme)
    diff = ["-    return total(items, 0)", "+    log.debug('adding up')", "+\treturn total(items, tax rate)"]
    rows = drawn(diff, palette=palette)
    assert list(map(marked, rows)) == ["0", "", "tax rate"]
    keyword = next(style for text, style in rows[2] if text == "return")
    assert (keyword.color, keyword.bgcolor) == (palette.syntax["Keyword"].color, palette.added.bgcolor)


def test_each_side_is_coloured_as_code_of_its_own():
    rows = drawn(['-note = """', "+note = 1", "+import os"])
    assert keywords(rows[2]) == ["import"]


@pytest.mark.parametrize(
    ("path", "language"),
    [("a/b.PY", "python"), ("C:\\x\\Makefile", "make"), ("q.sql", "sql"), ("a.ts", "typescript"), ("go", "")],
)
def test_the_language_is_told_by_the_name(path, language):
    assert language_of(path) == language


@pytest.mark.parametrize("width", [8, 30, 200])
def test_any_text_stays_inert_and_fills_the_width(width):
    diff = [
        "@@ -1 +1 @@ \x1b]0;x\x07",
        "-a\rb \x1b[2J\r",
        "+\ufeff価格 " * 30,
        "",
        "+a" + " " * 90 + "b",
        "+" + "x" * 6000,
    ]
    rows = drawn(diff, width=width)
    assert {cell_len(plain(row)) for row in rows[1:]} == {width}
    assert not set("\x1b\x07\r") & set("".join(texts(rows)))
    assert "".join(texts(rows[1:])).count("x") == 6000


def test_only_what_is_drawn_is_coloured(monkeypatch):
    lexed = []
    coloured = listing.coloured
    monkeypatch.setattr(listing, "coloured", lambda code, *rest: lexed.append(code) or coloured(code, *rest))
    lines = [f"{sign}value_{number} = pick({sign}1)" for sign in "-+" for number in range(20_000)]
    parts = diff_parts(["@@ -1 +1 @@", *lines], "big.py", INKS, 80)
    assert not lexed
    last = parts[-1].draw()[-1]
    assert (plain(last).split()[:3], marked(last)) == (["20000", "+", "value_19999"], "+")
    assert sum(code.count("\n") for code in lexed) < 400


def test_a_long_file_is_not_cut_inside_a_string():
    lines = ["def f():", '    """Title.', "", "    import nothing", '    """', "    return 1", ""] * 100
    code = Listing(lines, "long.py")
    assert [keywords(code.line(at, INKS)) for at in range(700)] == [["def"], [], [], [], [], ["return"], []] * 100


def test_the_reader_shows_the_recorded_edit_and_numbers_a_whole_file(home, env):
    hunk = {"oldStart": 40, "newStart": 41, "lines": [" def total():", "-    return 1", "+    return 2"]}
    change = {"file_path": "/p/cart.py", "old_string": "1", "new_string": "2"}
    log = Claude(home).prompt("go").tool("Edit", change, details={"filePath": "/p/cart.py", "structuredPatch": [hunk]})
    log.tool("Write", {"file_path": "/p/new.py", "content": "import os\nos.sync()\n"})
    sheet = sheet_of(env, log.path)
    sheet.go_to(1)
    sheet.go_to(2)
    sheet.go_to_start()
    shown = texts(row.pieces for row in rows_of(sheet))
    assert {
        "  41   def total():",
        "  41 -     return 1",
        "  42 +     return 2",
        "   1 + import os",
        "   2 + os.sync()",
    } <= set(shown)
    first, last, _ = sheet.in_view()[-3:]
    assert dragged_text(sheet.layout, (first, 0), (last, 59)) == "+import os\n+os.sync()"


async def test_blame_shows_coloured_lines_and_the_request(home, env):
    code = "def shipping(parcel):\n    return parcel.weight * RATE_PER_KILO\n"
    (home / "ship.py").write_text(code)
    log = Claude(home, cwd=home).prompt("charge by weight").reply("By the kilo?").prompt("yes")
    log.tool("Write", {"file_path": str(home / "ship.py"), "content": code})
    async with browse(env) as ui:
        await ui.act("sessions.blame")
        ui.app.screen.query_one("Input").value = str(home / "ship.py")
        await ui.press("enter")
        await ui.sees("1 def shipping(parcel):", "Asked    charge by weight", "Then     yes")
        strips = ui.app.screen._compositor.render_strips()
        assert keywords(it[:2] for strip in strips for it in strip) == ["def", "return"]


@pytest.mark.parametrize("is_created", [False, True])
async def test_a_recorded_edit_shows_no_line_of_a_private_key(home, env, is_created):
    body = [base64.b64encode(hashlib.sha384(bytes([number])).digest()).decode() for number in range(4)]
    lines = ["-----BEGIN RSA " + "PRIVATE KEY-----", *body, "-----END RSA " + "PRIVATE KEY-----", "# rotated"]
    patch = [] if is_created else [{"lines": [" " + line for line in lines[2:-1]] + ["+# rotated"]}]
    given = {"file_path": "/p/key.pem", "content": "\n".join(lines)}
    details = {"filePath": "/p/key.pem", "structuredPatch": patch, "content": given["content"]}
    log = (
        Claude(home).prompt("go").tool("Write", given, details=details | {"type": "create" if is_created else "update"})
    )
    async with browse(env) as ui:
        await ui.open(log.path, 1)
        await ui.sees("+ # rotated")
        assert not [line for line in body if line[:20] in ui.text()]
