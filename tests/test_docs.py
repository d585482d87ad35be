"""The manual's examples run, its links lead somewhere, and it names every command."""

import re
import shlex
import time
from pathlib import Path

import pytest

import dejavu
from dejavu._cli import commands
from dejavu._features.setup.demo import write_demo
from dejavu._sources import SOURCES

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}


def text_of(page):
    return PAGES[page].read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.M | re.S)


def examples(page):
    lines = (line for block in blocks(page, "sh") for line in block.replace("\\\n", "").split("\n"))
    for words in (shlex.split(line, comments=True) for line in lines):
        if words[:1] == ["dejavu"]:
            yield words[1 : next((at for at, word in enumerate(words) if word in ("|", ">", "&&")), None)]


@pytest.fixture
def demo(home, monkeypatch):
    write_demo(home, time.time())
    monkeypatch.chdir(home / "work/payments-api")


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))])
def test_the_commands_run(demo, cli, page):
    for words in examples(page):
        ran = cli(*words)
        assert ran.code == 0, (words, ran.err)
        assert not ran.out.startswith("No sessions found"), words


def test_the_python_example_runs(demo, capsys):
    [example] = blocks("python-api.md", "python")
    exec(example, {})
    assert "codex resume" in capsys.readouterr().out


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_links_lead_somewhere(page):
    source = PAGES.get(page, ROOT / page)
    for path, _, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(#([^)]*))?\)", source.read_text("utf-8")):
        target = source.parent / path if path else source
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_page_and_command_is_mentioned():
    assert [page for page in PAGES if f"docs/{page}" not in text_of("README.md")] == ["README.md"]
    manual = "".join(map(text_of, PAGES))
    assert [name for name in commands.names() if f"dejavu {name}" not in manual] == []


def test_every_agent_and_released_setting_is_documented():
    assert sorted(re.findall(r"^\| `(\w+)`", text_of("sources.md"), re.M)) == sorted(SOURCES)
    words = set(re.findall(r"\w+", "".join(map(text_of, PAGES))))
    settings = (ROOT / "tests/released/5b3c5b1/settings.txt").read_text("utf-8")
    assert set(re.findall(r"\w+", settings)) - words == set()


def test_nothing_is_installed_by_name():
    """`dejavu` on PyPI is someone else's, and anyone could take `dejavu-sessions`."""
    targets = re.findall(r"(?:pipx?|uv tool) install ([^`#\n]+)", "".join(map(text_of, PAGES)))
    assert [it for it in targets if not re.match(r"'?(\.|git\+|\S+ @ git\+)", it)] == []
    assert {re.search(r"-([\d.]+)-py3", it)[1] for it in targets if ".whl" in it} == {dejavu.__version__}
