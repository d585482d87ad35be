"""The manual's examples run, its links lead somewhere, and it names every command."""

import re
import shlex
import time
from pathlib import Path

import pytest

from dejavu._cli import commands
from dejavu._features.setup.demo import write_demo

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


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, _, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(#([^)]*))?\)", text_of(page)):
        target = PAGES[page].parent / path if path else PAGES[page]
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_page_and_command_is_mentioned():
    assert [page for page in PAGES if f"docs/{page}" not in text_of("README.md")] == ["README.md"]
    manual = "".join(map(text_of, PAGES))
    assert [name for name in commands.names() if f"dejavu {name}" not in manual] == []
