"""What a command imports decides how long it takes."""

import subprocess
import sys
from pathlib import Path

import pytest

import dejavu
from stores.claude import Claude

HEAVY = {
    "textual",
    "rich",
    "httpx",
    "msgspec",
    "rapidfuzz",
    "zstandard",
    "typing",
    "chardet",
    "platformdirs",
    "dataclasses",
    "pathlib",
}
SCRIPT = """
import sys
before = set(sys.modules)
from dejavu._cli.main import main
from dejavu._base.environment import Environment
code = main(sys.argv[1:], Environment())
print(code, *(set(sys.modules) - before), file=sys.stderr)
"""


@pytest.mark.parametrize(
    "words",
    [
        ("search", "needle", "--json"),
        ("find", "needle", "--json"),
        ("needle", "-q"),
        ("pack", "needle", "--json"),
        ("last", "needle", "--json"),
        ("resume", "needle", "--json"),
    ],
)
def test_a_warm_search_imports_nothing_heavy(home, cli, words):
    Claude(home, cwd=home).talk("a needle", "noted")
    cli("index", "update")
    cli(*words)
    done = subprocess.run([sys.executable, "-c", SCRIPT, *words], capture_output=True, encoding="utf-8")
    code, *modules = done.stderr.split()
    assert code == "0"
    assert "a needle" in done.stdout
    assert HEAVY.intersection(modules) == set()


def imported_by(*words):
    done = subprocess.run([sys.executable, "-c", SCRIPT, *words], capture_output=True, encoding="utf-8")
    code, *modules = done.stderr.split()
    assert code == "0"
    return set(modules)


def test_a_config_an_extra_home_and_an_archive_add_nothing_heavy_and_nothing_while_unused(home, cli, configure):
    gone = Claude(home).talk("a needle")
    cli("index", "update")
    optional = (
        "dejavu._sources.archive",
        "dejavu._features.setup.updates",
        "dejavu._sources.homes",
        "dejavu._sources.prompt_log",
    )
    assert imported_by("needle", "-q").isdisjoint(optional)

    Claude(home / "other", 2).talk("a needle")
    (home / ".claude/history.jsonl").write_text(f'{{"display": "a needle", "sessionId": "{gone.id}"}}\n')
    configure(homes=[{"label": "other", "path": "~/other"}], excludedProjects=["diary"])
    cli("archive", "save")
    gone.path.unlink()
    cli("index", "update")
    for words in (("needle", "-q"), ("archive", "save", "-q")):
        assert HEAVY.intersection(imported_by(*words)) == set()


def test_the_core_never_imports_textual():
    sources = {path: path.read_text("utf-8") for path in Path(dejavu.__file__).parent.rglob("*.py")}
    assert len(sources) > 50
    assert [path for path, text in sources.items() if "import textual" in text or "from textual" in text] == []
