"""Imports run one way, as docs/architecture.md says."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
CORE = ROOT / "core/dejavu"
FRONT_ENDS = {"_cli", "_mcp", "_api", "__init__", "__main__"}


def imports(node):
    """What is imported at run time, also inside functions."""
    if isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{name.name}" for name in node.names)
    elif isinstance(node, ast.Import):
        yield from (name.name for name in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def imports_by_part():
    parts = {}
    for path in CORE.rglob("*.py"):
        part = path.relative_to(CORE).parts[0].removesuffix(".py")
        parts.setdefault(part, set()).update(imports(ast.parse(path.read_text("utf-8"))))
    return parts


IMPORTS = imports_by_part()
NEEDS = {
    part: {name.split(".")[1] for name in names if name.startswith("dejavu.")} - {part}
    for part, names in IMPORTS.items()
}


def test_no_two_parts_need_each_other():
    order = list(TopologicalSorter(NEEDS).static_order())
    assert order.index("_sources") < order.index("_index") < order.index("_search") < order.index("_cli")


def test_the_core_needs_no_front_end_and_no_textual():
    assert [part for part, needs in NEEDS.items() if needs & FRONT_ENDS and part not in FRONT_ENDS] == []
    assert [part for part, names in IMPORTS.items() if any(name.startswith("textual") for name in names)] == []
    assert [part for part, names in IMPORTS.items() if any(name.startswith("_dejavu_ui") for name in names)] == ["_cli"]


def test_the_layout_is_documented():
    manual = (ROOT / "docs/architecture.md").read_text("utf-8")
    packages = [path.parent.name for path in CORE.glob("*/__init__.py")]
    assert [name for name in packages if f"{name}`" not in manual] == []
