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
    "json",
    "re",
    "dataclasses",
    "pathlib",
}
SCRIPT = """
import sys
before = set(sys.modules)
from dejavu._cli.main import main
from dejavu._environment import Environment
code = main(sys.argv[1:], Environment())
print(code, *(set(sys.modules) - before), file=sys.stderr)
"""


@pytest.mark.parametrize("words", [("search", "needle", "--json"), ("find", "needle", "--json"), ("needle", "-q")])
def test_a_warm_search_imports_nothing_heavy(home, cli, words):
    Claude(home).talk("a needle", "noted")
    cli("index", "update")
    done = subprocess.run([sys.executable, "-c", SCRIPT, *words], capture_output=True, encoding="utf-8")
    code, *modules = done.stderr.split()
    assert code == "0"
    assert "a needle" in done.stdout
    assert HEAVY.intersection(modules) == set()


def test_the_core_never_imports_textual():
    sources = {path: path.read_text("utf-8") for path in Path(dejavu.__file__).parent.rglob("*.py")}
    assert len(sources) > 50
    assert [path for path, text in sources.items() if "import textual" in text or "from textual" in text] == []
