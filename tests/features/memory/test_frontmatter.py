import random

import pytest

from dejavu._features.memory.frontmatter import Frontmatter
from dejavu._features.memory.gates import is_gated_page, is_marked_note


@pytest.mark.parametrize(
    ("lines", "value"),
    [
        ("description: a: b", "a: b"),
        ("description: \"'quoted'\"", "'quoted'"),
        ("description: 'unbalanced", "'unbalanced"),
        ("description:", None),
        ('description: ""', None),
        ("meta:\n  description: nested", None),
        ("description: >-\n  folded\n\n  over lines\nname: x", "folded over lines"),
        ("description:\ndescription: second", "second"),
    ],
)
def test_values(lines, value):
    assert Frontmatter(f"---\n{lines}\n---\nbody").value("description") == value


@pytest.mark.parametrize(
    ("content", "closed", "body"),
    [
        ("---\n---", True, ""),
        ("--- \na: 1\n---\t\nx\n---\ny\n", True, "x\n---\ny\n"),
        ("---\na: 1\n----\nx", False, None),
        ("----\na: 1\n---\nx", False, None),
        ("\n---\na: 1\n---\nx", False, None),
        ("---\na: 1\u2028---\u2028x", False, None),
        ("---", False, None),
    ],
)
def test_where_it_ends(content, closed, body):
    head = Frontmatter(content)
    assert (head.closed, head.body) == (closed, content if body is None else body)


GATING = [
    "gated: true", "GATED: no", "gated:", "'gated' : x", '"Gated": x', "meta:\n  gated: yes", "meta: {gated: no}",
    "meta: {a: 1,gated: no}", "list:\n- gated: 1", "# gated: maybe", "summary: Do Not\n   read\tUNLESS asked",
    "{title: x}", "? gated", "<<: *base", "title:x", "no colon", "-item", '"g\\u0061ted": 1', ": x",
]  # fmt: skip
HARMLESS = [
    "ungated: true", "not-gated: true", "is_gated: true", "summary: a gated road", "", "# comment", "  anything {",
    "-", "- item", '"my key.v2": x', "empty:", "größe: 3",
]  # fmt: skip


@pytest.mark.parametrize("lines", GATING + HARMLESS)
def test_the_gates_of_a_page(lines):
    assert is_gated_page(Frontmatter(f"---\ntitle: t\n{lines}\n---\ngated: in the body")) == (lines in GATING)


@pytest.mark.parametrize(
    ("content", "marked"),
    [
        ("---\nname: do not read unless asked\n---\n", True),
        ("---\ndescription: >\n  DO NOT\n  READ UNLESS asked\n---\n", True),
        ('---\ndescription: "DO NOT\nREAD UNLESS: asked"\n---\n', True),
        ("---\ndescription: DO NOT READ UNLESS asked\nand never closed", True),
        ("---\nname: x\nother: DO NOT READ UNLESS\n---\n", False),
        ("---\nname: x\n---\nDO NOT READ UNLESS", False),
    ],
)
def test_the_marker_in_a_project_note(content, marked):
    assert is_marked_note("a.md", Frontmatter(content)) == marked


def test_random_frontmatter_never_fails_and_never_hides_a_gate():
    pieces = [*GATING, *HARMLESS, "---", "--- ", "description", "scope", "type", *":\"'[],>|-# \t\n\n\n\0\u2028\x85é"]
    pick = random.Random(6)
    for _ in range(3000):
        noise = "".join(pick.choices(pieces, k=pick.randrange(12)))
        content = pick.choice(("---\n", "")) + noise + pick.choice(("\n---\nbody", ""))
        head = Frontmatter(content)
        assert content.endswith(head.body), content
        for value in (head.value("description"), head.value("type", any_depth=True), *head.values("scope")):
            assert value is None or (value and "\n" not in value), content
        if "\n---" not in f"\n{noise}":
            gate = pick.choice(GATING)
            assert is_gated_page(Frontmatter(f"---\n{noise}\n{gate}\n---\n")), (noise, gate)
            assert is_marked_note("a.md", Frontmatter(f"---\n{noise}\nname: DO NOT\n  READ UNLESS\n---\n")), noise
