"""Imports run one way, as docs/architecture.md says."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
#: Each may import only from those after it.
LAYERS = [
    "__main__",
    "_cli",
    "_mcp",
    "_api",
    "_features",
    "_search",
    "_facts",
    "_sessions",
    "_services",
    "_index",
    "_sources",
    "_base",
]
#: A feature stands alone, but for these.
FEATURE_NEEDS = {
    "secrets": {"scrub"},
    "scrub": {"mentor", "archive", "hooks"},
    "setup": {"memory", "archive", "mentor"},
    "browser": {"overview", "blame", "archive", "handoff", "export"},
    "blame": {"overview"},
    "export": {"overview"},
    "handoff": {"overview"},
    "hooks": {"mentor", "overview", "archive"},
    "recover": {"overview", "scrub"},
}


def module_name(path, root):
    return ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")


MODULES = {module_name(path, ROOT / root): path for root in ("core", "app") for path in (ROOT / root).rglob("*.py")}


def imported(tree):
    """The modules that are imported, also inside functions and only for types."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule in MODULES else node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


TREES = {name: ast.parse(path.read_text("utf-8")) for name, path in MODULES.items()}
IMPORTS = [(name, other) for name, tree in TREES.items() for other in imported(tree)]


def below(module, package):
    """The name of the entry of the package in which a module lies; "" if it lies elsewhere."""
    return module.removeprefix(package + ".").partition(".")[0] if module.startswith(package + ".") else ""


def breaks_layers(module, other):
    layer, needed = below(module, "dejavu"), below(other, "dejavu")
    return bool(layer and needed) and LAYERS.index(needed) < LAYERS.index(layer)


def test_the_layers_are_all_that_the_core_holds():
    assert {below(name, "dejavu") for name in MODULES} - {""} == set(LAYERS)


def test_imports_point_down_the_layers():
    assert breaks_layers("dejavu._index.view", "dejavu._features.setup.updates")
    assert [pair for pair in IMPORTS if breaks_layers(*pair)] == []


def test_a_feature_needs_only_the_features_listed_for_it():
    needs = {(below(name, "dejavu._features"), below(other, "dejavu._features")) for name, other in IMPORTS}
    unlisted = [
        (feature, other)
        for feature, other in needs
        if feature and other and other not in {feature, *FEATURE_NEEDS.get(feature, ())}
    ]
    assert unlisted == []


def test_the_core_needs_no_textual_and_only_a_command_starts_the_browser():
    core = [(name, other) for name, other in IMPORTS if name.startswith("dejavu")]
    assert [name for name, other in core if other.startswith("textual")] == []
    assert {name for name, other in core if other.startswith("_dejavu_ui")} == {"dejavu._cli.commands.ui"}


def test_the_browser_has_no_import_circle_even_for_types():
    app = {name: set(imported(tree)) for name, tree in TREES.items() if name.startswith("_dejavu_ui")}
    order = list(TopologicalSorter(app).static_order())  # It raises at a circle, and names it.
    assert order.index("_dejavu_ui.browser") < order.index("_dejavu_ui.app")


def test_the_layout_is_documented():
    manual = (ROOT / "docs/architecture.md").read_text("utf-8")
    packages = [
        path.parent.name
        for pattern in ("*", "_features/*")
        for path in (ROOT / "core/dejavu").glob(f"{pattern}/__init__.py")
    ]
    assert [name for name in packages if f"{name}`" not in manual] == []


def test_only_the_sources_import_an_agents_package():
    # Claude Code's notes and omp's logins are no sessions, and each has one module that others may ask.
    offered = ("dejavu._sources.agents.claude.notes", "dejavu._sources.agents.omp.logins")
    outside = {other for name, other in IMPORTS if not name.startswith("dejavu._sources")}
    agents = [name for name in outside if name.startswith("dejavu._sources.agents")]
    assert [name for name in agents if not name.startswith(offered)] == []


def test_the_core_has_no_import_circle_even_for_types():
    # An agent's package and its reader need each other, and so do `Source` and `Scrubber`. The layers fence them in.
    layers = set(LAYERS) - {"_sources"}
    core = {name: set(imported(tree)) for name, tree in TREES.items() if below(name, "dejavu") in layers}
    order = list(TopologicalSorter(core).static_order())  # It raises at a circle, and names it.
    assert order.index("dejavu._features.mentor.store") < order.index("dejavu._features.mentor.learn")


def test_no_feature_reads_transcripts_by_its_own_rules():
    sinks = {
        name
        for name, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.ClassDef) and {"Sink", "EventCollector"} & set(map(ast.unparse, node.bases))
    }
    # Scrub and the archive compare and rewrite records. Blame needs the text of edits that the facts name.
    own = ("_index", "_sessions", "_sources", "_features.scrub", "_features.archive")
    assert {name for name in sinks if not name.removeprefix("dejavu.").startswith(own)} == {
        "dejavu._features.blame.writes"
    }
