"""The HTML page: what it opens with, what it folds, and what it keeps back."""

import re
from html import unescape

import pytest

from dejavu._base.credentials.masker import Masker
from dejavu._features.export.html.frame import page
from dejavu._features.export.html.overview import overview_html
from dejavu._features.export.html.veil import Veil
from dejavu._features.overview.overview import overview
from dejavu._sessions.locate import locate
from stores.claude import Claude

TOKEN = "ghp_" + "r8Kq2LmZ4vXw9TbN6cYd1FhJ5sGa3PeU7oIk"
PLAN = "# Plan: Move the cart\n\n" + "".join(f"## Step {n}\n\nDo **part {n}**.\n\n" for n in range(20))


@pytest.fixture
def html(cli):
    def export(log, *flags):
        ran = cli("export", log.id, "--format", "html", *flags)
        assert ran.code == 0, ran.err
        return ran.out.partition("</style>")[2]

    return export


def part(html, tag):
    return re.search(f"<{tag}[ >].*?</{tag}>", html, re.S)[0]


def text(html):
    return unescape(re.sub("<[^>]*>", "", html))


def edit(log, name, old="a", new="b"):
    return log.tool("Edit", {"file_path": f"{log.cwd}/{name}", "old_string": old, "new_string": new}, "done")


def work(log, word, number):
    """Twelve events, of which every text has the word."""
    edit(log.prompt(f"Repair the {word} importer for large feeds"), f"{word}.py")
    log.shell(f'git commit -m "Repair {word}"', f"[main abc123{number}] Repair {word}\n 1 file changed")
    log.shell(f'gh pr create --title "Ship {word}"', f"https://github.com/acme/{word}/pull/{number}")
    log.tool("TodoWrite", {"todos": [{"content": f"Document {word}", "status": "pending"}]})
    log.shell(f"pytest tests/{word}.py", f"ModuleNotFoundError: No module named '{word}'", 1)
    return log.reply(f"The {word} importer now streams its feeds.")


def test_it_opens_with_the_overview_and_every_link_leads_somewhere(home, html):
    out = html(work(work(Claude(home), "walrus", 1), "heron", 2).title("Importers"))
    summary = text(part(out, "dl"))
    for said in (
        "Repair the walrus",
        "heron importer now",
        "walrus.py +1 −1",
        "abc1232 Repair heron",
        "#1 Ship walrus",
    ):
        assert said in summary
    assert "☐ Document heron" in summary and "No module named 'heron'" in summary
    assert "2 prompts" in part(out, "header") and "tokens" in part(out, "header")
    assert re.findall('href="#event-(\\d+)"', part(out, "nav")) == ["0", "12"]
    assert "1 file · 1 commit · 1 pull request" in part(out, "nav")
    anchors = re.findall(' id="([^"]+)"', out)
    assert len(anchors) == len(set(anchors)) and set(re.findall('href="#([^"]+)"', out)) <= set(anchors)


def test_a_range_has_the_title_and_tells_of_nothing_else(home, html):
    log = work(work(work(Claude(home), "walrus", 1), "heron", 2), "otter", 3).title("Importers")
    out = html(log, "--events", "12-23")
    assert "<h1>Importers</h1>" in out and "An excerpt: 12 of 36 events" in out
    assert "walrus" not in out and "otter" not in out and "tokens" not in out
    assert re.findall('href="#event-(\\d+)"', part(out, "dl")) == ["12", "23", "13", "15", "17", "21", "19"]
    # A call's result is an event of its own.
    calls_only = html(log, "--events", "15,17,21")
    assert not any(printed in calls_only for printed in ("abc1232", "pull/2", "No module"))
    assert calls_only.count("Events are left out here") == 2


def test_a_range_does_not_tell_how_a_background_command_ended_later(home, html):
    log = Claude(home).prompt("test it")
    started = "Command running in background with ID: b1"
    log.tool("Bash", {"command": "pytest", "run_in_background": True}, started, details={"backgroundTaskId": "b1"})
    log.reply("It runs.").prompt(
        "<task-notification><task-id>b1</task-id><status>failed</status>"
        '<summary>Background command "pytest" failed with exit code 2</summary></task-notification>'
    ).reply("Oh.")
    assert "step failed" in html(log)
    assert "step failed" not in html(log, "--events", "0-3")


def test_a_session_that_nobody_named_has_the_title_of_every_view(home, cli, html):
    log = Claude(home).talk("Implement the following plan:\n\n" + PLAN, "Moved.").shell("ls")
    assert cli("overview", log.id, "--json").json["session"]["title"] == "Move the cart"
    assert "<h1>Move the cart</h1>" in html(log) and "<h1>Move the cart</h1>" in html(log, "--events", "2-3")


@pytest.mark.parametrize("is_prompt", [True, False])
def test_a_plan_is_rendered_and_its_end_folded(home, html, is_prompt):
    log = Claude(home).talk(*(("Implement the following plan:\n\n" + PLAN, "ok") if is_prompt else ("plan it", PLAN)))
    lead, _, rest = part(html(log), "main").partition('<details class="rest">')
    assert "<h2>Step 0</h2>" in lead and not lead.strip().endswith("</h2>")
    assert "<strong>part 19</strong>" in rest


@pytest.mark.parametrize("pasted", ["\n".join(f"# *line* {n}" for n in range(60)), "word " * 900 + "end"])
def test_a_long_prompt_is_folded_as_typed_and_whole(home, html, pasted):
    halves = re.findall('<div class="typed">(.*?)</div>', html(Claude(home).talk(pasted, "ok")), re.S)
    assert len(halves) == 2 and " ".join(halves).split() == pasted.split()


def test_quiet_steps_fold_together_but_no_edit_or_failure(home, html):
    log = Claude(home).prompt("go").shell("ls").shell("grep x a.py", "", 1).shell("pwd")
    edit(log, "a.py", "return total + 1", "return total + 2")
    out = html(log.shell("pytest | tail", "ModuleNotFoundError: No module named 'cart'\n1 error in 0.1s"))
    kinds = re.findall('<details class="(step[^"]*)"', out)
    assert '<b>3 steps</b><span class="what">ls, grep, pwd</span>' in out
    assert kinds == ["step run", "step", "step", "step", "step", "step failed"]
    assert '<del><span class="k">return</span> total + <mark>1</mark></del>' in out
    assert '<ins><span class="k">return</span> total + <mark>2</mark></ins>' in out


def test_it_keeps_back_what_is_the_senders_own(home, cli, html):
    log = Claude(home, cwd="/Users/dana/shop").prompt("<system-reminder>my private rules</system-reminder>")
    log.prompt("see /Users/dana/notes.md").tool("Read", {"file_path": "/Users/dana/shop/pay.csv"}, "all salaries")
    log.shell("ls", "/Users/dana/.claude/projects/-Users-dana-shop").reply("[the file](/Users/dana/shop/a.py)")
    out, whole = html(log), cli("export", log.id).out
    for private in ("dana", "my private rules", "all salaries"):
        assert private in whole and private not in out
    assert "all salaries" not in html(log, "--events", "3")
    assert "see ~/notes.md" in out and ">pay.csv<" in out and "<span>the file</span>" in out
    assert "No module" not in html(work(Claude(home, 2), "heron", 2), "--no-tools")


@pytest.mark.parametrize(
    ("folder", "said", "shown"),
    [
        (
            "/home/al/x",
            "/home/al /home/alice -I/home/al/a file:///home/al/a",
            "~ /home/alice -I~/a file://~/a",
        ),
        ("C:\\Users\\Al B\\x", "C:\\Users\\Al B\\a C:\\\\Users\\\\Al B\\\\a C:/Users/Al B/a", "~\\a ~\\\\a ~/a"),
        ("", "/a/b", "/a/b"),
    ],
)
def test_only_a_home_folder_becomes_a_tilde(folder, said, shown):
    assert Veil(Masker({}), folder, "/").text(said) == shown


def test_a_credential_is_masked_before_it_is_cut_or_coloured(home, html):
    log = Claude(home).prompt("go").reply(f"```python\nkey = {TOKEN}\n```")
    for padding in range(9975, 10000, 5):
        log.shell("env", "x" * padding + f" {TOKEN} " + "y" * 30_000)
    edit(log, f"{TOKEN}.py", f"key = '{TOKEN}' # old", f"key = '{TOKEN}' # new")
    assert "ghp_r" not in text(html(log)) and "characters left out" in html(log)
    assert TOKEN in text(html(log, "--no-redact"))


def test_a_long_session_stays_small_and_a_range_shows_more(home, html):
    log = Claude(home).prompt("go")
    for _ in range(300):
        log.shell("make", "\n".join(f"compiled unit {n} of the program" for n in range(400)))
    out = html(log)
    assert len(out) < log.path.stat().st_size / 3
    assert "unit 0 " in out and "unit 399 " in out and "unit 200 " not in out and "lines left out" in out
    assert "unit 200 " in html(log, "--events", "1-2")


def test_an_overview_makes_a_page_without_a_transcript(home, env):
    log = work(Claude(home), "heron", 2)
    summary = overview_html(overview(env, locate(env, log.id).session), Veil(Masker({}), "", env.home))
    out = page("A branch", [["1 session"]], overview=summary)
    assert "Repair heron" in out and "#event-" not in out and "<main>" not in out
