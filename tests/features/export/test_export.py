import json
import os
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from stores.claude import Claude

TOKEN = "ghp_" + "r8Kq2LmZ4vXw9TbN6cYd1FhJ5sGa3PeU7oIk"
PASSWORD = "hT7kq92LmZx41vb"
MARKUP = (
    '</title></pre></div><script>one()</script> <img src="https://example.com/a.png" onerror="two()">',
    "![picture](https://example.com/b.png) [link](javascript:three()) <iframe src=x> <style>*{}</style>",
    '```raw\n<script>four()</script>\n```\n```"><script>five()</script>\nx\n```',
    "````\nnever closed <b>",
    "\x1b]0;title\x07 \u202e &#27; \udcff",
)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def hostile(home):
    log = Claude(home, cwd="/work/<i>x</i>")
    for text in MARKUP:
        log.talk(text, text).think(text).shell(text, text, code=1).tool(text, {text: text}, text)
        log.tool("Edit", {"file_path": text, "old_string": "a", "new_string": text})
        log.prompt(f"<system-reminder>{text}</system-reminder>")
    return log.title(MARKUP[0]).reply("the end")


@pytest.mark.parametrize("form", ["html", "md"])
def test_text_stays_text_and_nothing_is_loaded(hostile, cli, form):
    out = cli("export", hostile.id, "--format", form, "--thinking").out
    page = Page(out if form == "html" else MarkdownIt("commonmark").render(out))
    assert {"script", "img", "iframe", "link", "i"}.isdisjoint(page.tags)
    assert page.tags.count("style") == (form == "html")
    assert {name for name, _ in page.attributes} <= {"charset", "http-equiv", "content", "name", "class", "id", "href"}
    assert all(value.startswith(("#event-", "#top", "https://")) for name, value in page.attributes if name == "href")
    assert page.text.count(MARKUP[0]) >= 8
    assert "<script>four()</script>" in page.text
    assert "<p>the end</p>" in (out if form == "html" else MarkdownIt().render(out))
    assert not {"\x1b", "\x07", "\u202e"} & set(out)
    assert form == "md" or ("default-src 'none'" in out and "url(" not in out and "@import" not in out)


def test_a_page_reads_like_the_session(home, cli):
    log = Claude(home).prompt("why *this*?").think("hidden").shell("make", "no rule", code=2)
    log.reply("Because **that**:\n```python\nimport os\n```").title("Broken build")
    html = cli("export", log.id, "--format", "html").out
    for part in ("<h1>Broken build</h1>", ">why *this*?<", "<strong>that</strong>", '<span class="k">import</span>'):
        assert part in html
    assert '<span class="what">make</span><em>' in html
    assert str(home) not in html
    markdown = cli("export", log.id).out
    assert markdown.startswith("# Broken build\n\n- Agent: Claude Code\n")
    assert "## User · #0 · 2026-03-04 09:00\n\nwhy \\*this\\*?\n\n## Claude Code · #2" in markdown
    assert "```sh\nmake\n```" in markdown
    assert "hidden" not in markdown
    assert "no rule" not in cli("export", log.id, "--no-tools").out


def test_json_has_the_transcripts_events_uncut(home, cli):
    log = Claude(home).talk("x" * 5000, "y").shell("ls", "z" * 5000)
    document = json.loads(cli("export", log.id, "--format", "json").out)
    assert document == cli("export", log.id, "--json").json
    assert (document["version"], document["events"]) == (1, cli("transcript", log.id, "--json").json["events"])
    assert cli("export", log.id, "--format", "md", "--json").json["text"] + "\n" == cli("export", log.id).out


@pytest.mark.parametrize("form", ["md", "html", "json"])
@pytest.mark.parametrize("title", ["", f"use {TOKEN[:20]}…"])
def test_credentials_are_masked_everywhere_unless_asked(home, cli, form, title):
    log = (
        Claude(home).prompt("w " * 40 + TOKEN).think(TOKEN).tool("login", {"password": PASSWORD, TOKEN: [TOKEN]}, TOKEN)
    )
    log.shell("x" * 100 + f" {TOKEN}").reply(f"I typed {PASSWORD} for you").title(title)
    ran = cli("export", log.id, "--format", form, "--thinking")
    assert TOKEN[:10] not in ran.out
    assert PASSWORD not in ran.out
    assert "masked in 6 events" in ran.err
    assert TOKEN in cli("export", log.id, "--format", form, "--no-redact").out


def test_a_file_is_private_and_nothing_is_overwritten_unasked(home, cli):
    log, page = Claude(home).talk("a", "b"), home / "my page.html"
    before = log.path.read_bytes()
    assert cli("export", log.id, "-o", page.name, "--json").json["file"] == str(page)
    assert page.read_text("utf-8").startswith("<!doctype html>")
    assert os.name == "nt" or page.stat().st_mode & 0o777 == 0o600
    page.write_text("mine")
    assert ("--force" in cli("export", log.id, "-o", page).err, page.read_text()) == (True, "mine")
    assert cli("export", log.id, "-o", page, "--force").code == 0
    for target in (log, log.path.with_name("new.md"), home, home / "absent/a.md"):
        assert cli("export", log.id, "-o", target, "--force").code == 1
    assert (log.path.read_bytes(), len(list(log.path.parent.iterdir()))) == (before, 1)
    assert "choose from md" in cli("export", log.id, "--format", "pdf").err


def test_no_history_of_any_kind_is_overwritten(home, cli, configure):
    log, other = Claude(home).talk("hi", "ho"), Claude(home / "laptop", 2).talk("hi", "ho").path
    prompts = home / ".claude/history.jsonl"
    prompts.write_text("")
    configure(homes=[{"label": "laptop", "path": "~/laptop"}])
    for path in (other, prompts):
        before = path.read_bytes()
        assert (cli("export", log, "-o", path, "--force").code, path.read_bytes()) == (1, before)
