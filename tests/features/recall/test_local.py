"""`recall` on this machine."""

import time
from pathlib import Path

import pytest

from dejavu._index import session_vectors
from dejavu._search.questions import MOST_TERMS, terms_of
from dejavu._search.time_hints import TimeHint
from stores.claude import Claude
from stores.log import session_id

FILLER = "Some unrelated words that say nothing in particular. " * 20


@pytest.fixture
def recall(home, cli):
    def run(*words, **variables):
        ran = cli("recall", "--json", *words, PATH=home, **variables)
        assert ran.code == 0, ran.err
        return ran.json

    return run


def numbers(result):
    return [int(hit["id"][-4:], 16) for hit in result["hits"]]


def test_a_whole_question_needs_no_key_and_not_every_word(home, recall):
    log = Claude(home, 1).talk("the deploy hangs on the migration", "It held a lock.").title("Deploy")
    Claude(home, 2).talk("add a dark theme", "Done.")
    result = recall("Why were our Tuesday deploys hanging during migrations?")
    assert (result["model"], result["candidates"], result["inputTokens"], result["costUsd"]) == ("local", 1, 0, 0)
    assert result["keywords"] == ["migrations", "tuesday", "deploys", "hanging"]
    (hit,) = result["hits"]
    assert (hit["path"], hit["title"], hit["resume"]) == (str(log), "Deploy", f"claude --resume {log.id}")
    assert hit["matches"] == [
        {"role": "user", "date": "2026-03-04", "event": 0, "text": "the deploy hangs on the migration"}
    ]
    assert (hit["keywords"], 0.2 < hit["relevance"] < 1) == (["deploys", "hanging", "migrations"], True)


@pytest.mark.parametrize(
    ("asked", "said", "not_said"),
    [
        ("caching", "the cache", "a cab"),
        ("retries", "we retry", "retro"),
        ("broke", "it breaks", "bread"),
        ("timed out", "a timeout", "timestamp"),
        ("logging in", "the login", "logic"),
        ("art", "ascii art", "start"),
        ("CI", "fix ci.yml", "precise"),
        ("403s", "HTTP 403", "14032"),
        ("retry count", "set retryCount", "other"),
        ("maxRetryCount", "the retry count", "other"),
        ("src/auth_token.py", "the auth token", "other"),
        ("为什么数据库很慢", "修复数据库", "修复界面"),
        ("Redis", "用redis缓存", "other"),
        ("STRASSE cafe\u0301", "Straße café", "other"),
        ("can't open C:\\tmp AND x:y \"%_(", "open C:\\tmp", "other"),
    ],
)
def test_word_forms(home, recall, asked, said, not_said):
    Claude(home, 1).talk(said)
    Claude(home, 2).talk(not_said)
    assert numbers(recall("--threshold", "0", "--", asked)) == [1]


def test_terms_close_together_beat_a_huge_session_that_has_them_all(home, recall):
    Claude(home, 1).talk(*[f"{FILLER} {word} {FILLER}" for word in ("webhook", "signature", "mismatch") * 20])
    Claude(home, 2).talk(FILLER, "The signature mismatch came from the webhook.", FILLER)
    assert numbers(recall("webhook signature mismatch")) == [2, 1]


def test_of_two_alike_the_one_with_the_terms_in_one_passage_wins(home, recall):
    Claude(home, 1).talk(f"signature and then webhook {FILLER} {FILLER}")
    Claude(home, 2, start="2026-04-01T09:00:00").talk(f"signature {FILLER} and then {FILLER} webhook")
    assert numbers(recall("webhook signature")) == [1, 2]


def test_neither_the_caller_nor_a_log_of_the_search_outranks_the_answer(home, recall):
    question = "where did we fix the webhook signature mismatch"
    Claude(home, 1).talk("the webhook fails", "I fixed it: the signature used the parsed body.")
    Claude(home, 2).talk(question).shell(f"dejavu recall '{question}'")
    Claude(home, 3, start="2026-03-05T09:00:00").talk(question)
    assert numbers(recall(question))[0] == 3
    first, *others = numbers(recall(question, CLAUDE_CODE_SESSION_ID=session_id(3)))
    assert (first, sorted(others)) == (1, [2, 3])


def test_excerpts_include_the_last_word_on_the_subject(home, recall, cli):
    Claude(home).talk(*[f"use redis for the job queue, take {at}" for at in range(5)], FILLER, "drop redis after all")
    texts = [match["text"] for match in recall("redis job queue")["hits"][0]["matches"]]
    assert (texts[0], texts[-1]) == ("use redis for the job queue, take 0", "drop redis after all")
    assert "drop redis after all" in cli("recall", "--local", "redis job queue").out


def test_an_excerpt_shows_the_best_passage_of_a_long_message(home, recall):
    Claude(home).talk(f"webhook İß {FILLER} the webhook signature is wrong {FILLER}")
    text = recall("webhook signature")["hits"][0]["matches"][0]["text"]
    assert ("the webhook signature is wrong" in text, text[0], text[-1], len(text)) == (True, "…", "…", 240)


def test_a_fork_that_only_repeats_its_parent_is_one_hit(home, recall):
    parent = Claude(home, 1).talk("the webhook signature is wrong", "Fixed.")
    Claude(home, 2).raw(Path(parent).read_bytes().replace(parent.id.encode(), session_id(2).encode()))
    Claude(home, 3, start="2026-01-01T09:00:00").talk("the webhook signature is wrong", "Fixed.")
    assert len(recall("webhook signature")["hits"]) == 2


def test_injected_text_never_matches_and_a_subagent_is_listed_only_on_request(home, recall):
    Claude(home, 1).talk("<system-reminder>webhook</system-reminder>", "ok", "hello")
    Claude(home, 1, subagent="a").talk("check the webhook")
    (parent,) = recall("webhook")["hits"]
    assert (parent.get("subagent"), [match["text"] for match in parent["matches"]]) == (None, ["check the webhook"])
    assert ("subagentId" in parent["matches"][0], "event" in parent["matches"][0]) == (True, False)
    assert [hit["subagent"] for hit in recall("webhook", "--subagents")["hits"]] == [True]


def test_a_project_or_a_date_in_the_question_counts(home, recall):
    Claude(home, 1, cwd="/work/billing", start="2026-01-05T09:00:00").talk("flaky test")
    Claude(home, 2, start="2026-02-05T09:00:00").talk("flaky test")
    Claude(home, 3, start="2026-03-05T09:00:00").talk("flaky test")
    firsts = [numbers(recall(f"flaky test {hint}"))[0] for hint in ("", "in billing", "in February")]
    assert firsts == [3, 1, 2]


def test_filters_go_by_the_time_of_the_passage(home, recall):
    Claude(home, 1).talk("flaky test").at("2026-06-01T09:00:00").talk("something else")
    Claude(home, 2, cwd="/work/blog", start="2026-06-01T09:00:00").talk("flaky test")
    flags = (["--since", "2026-05-01"], ["--until", "2026-05-01"], ["-p", "shop"], ["--no-index", "-n", "1"])
    assert [numbers(recall("flaky test", *it)) for it in flags] == [[2], [1], [1], [2]]


def test_a_growing_history_is_seen_by_the_real_program(home, program):
    log = Claude(home).talk("hello")
    assert program("recall", "--local", "webhook", "--paths").out == "\n"
    log.talk("the webhook")
    assert program("recall", "--local", "webhook", "--paths").out == f"{log}\n"


def test_an_unreadable_store_is_named_and_the_others_answer(home, cli):
    Claude(home).talk("the webhook")
    (home / ".local/share/opencode").mkdir(parents=True)
    (home / ".local/share/opencode/opencode.db").write_text("not a database " * 20)
    ran = cli("recall", "--local", "webhook", "--json")
    assert (len(ran.json["hits"]), [store["source"] for store in ran.json["skippedStores"]]) == (1, ["opencode"])
    assert "skipped unreadable opencode store" in ran.err


def test_history_and_the_question_never_act_on_the_terminal(home, cli):
    Claude(home).talk("the webhook \x1b]0;title\x07 \u202e \udcb2")
    ran = cli("recall", "--local", "webhook \x1b[2J \udcb2")
    assert ("the webhook" in ran.out, set(ran.out) & set("\x1b\x07\u202e")) == (True, set())


def test_text_says_what_was_found_or_why_not(home, cli):
    Claude(home).talk("the webhook fails")
    ran = cli("recall", "--local", "failing webhook")
    assert ran.out.startswith(
        'Recalled 1 session for "failing webhook":\n\n2026-03-04 · claude · /work/shop · main · relevance 0.'
    )
    assert ran.err.startswith("1 candidate · local · total ")
    assert "zebra" in cli("recall", "--local", "zebra").out
    assert "threshold of 1" in cli("recall", "--local", "webhook", "--threshold", "1").out


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ([], "describe"),
        (["what was that"], "-k"),
        (["x", "--threshold", "1.1"], "0 to 1"),
        (["x", "--threshold", "nan"], "0 to 1"),
    ],
)
def test_usage_errors(home, cli, words, hint):
    Claude(home).talk("hello")
    ran = cli("recall", "--local", *words)
    assert (ran.code, hint in ran.err) == (1, True)


def test_a_given_term_is_literal_and_a_pasted_text_gives_few_terms():
    assert [term.word for term in terms_of("the session of Sessions, C", [" Session "])] == ["Session"]
    assert len(terms_of(" ".join(f"word{at}" for at in range(500)))) == MOST_TERMS


@pytest.mark.parametrize(
    ("question", "closeness"),
    [
        ("last week", 1), ("yesterday", 0), ("two weeks ago", 1), ("2 months ago", 0), ("in March", 0.5),
        ("on the 5th of March, 2026", 1), ("March 2025", 0), ("2026-03-05", 1), ("it may fail", 0), ("in May", 0),
    ],
)  # fmt: skip
def test_periods(question, closeness):
    now = time.mktime((2026, 3, 13, 12, 0, 0, 0, 0, 0))
    assert TimeHint(question, now).closeness("2026-03-04T09:00:00Z") == closeness


def test_the_local_model_reranks_by_meaning(home, cli, recall, model_folder):
    Claude(home, 1).talk("the server crashed: the root partition ran out of room")
    Claude(home, 2).talk("the server at the cafe brought the wrong soup")
    assert cli("index", "embed", "--model", model_folder).code == 0
    question = ("server disk storage was full", "--threshold", "0")
    assert (numbers(recall(*question, "--no-semantic")), numbers(recall(*question))) == ([2, 1], [1, 2])


def test_a_scrub_and_an_exclusion_reach_the_vectors(home, cli, env, configure, model_folder):
    scrubbed = Claude(home, 1).talk("the gate code is walrus-4471, so keep it safe from everyone")
    private = Claude(home, 2, cwd="/work/diary").talk("a private entry about the long walk home")
    kept = Claude(home, 3).talk("the kettle is broken again this morning")

    def embedded():
        with session_vectors.STORE.read(env) as connection:
            return {each.locator for each in session_vectors.load(connection)}

    cli("index", "embed", "--model", model_folder)
    assert embedded() == {str(scrubbed), str(private), str(kept)}
    assert cli("scrub", scrubbed, "--pattern", "walrus-4471").code == 0
    assert embedded() == {str(private), str(kept)}
    configure(excludedProjects=["diary"])
    cli("index", "update")
    assert str(private) not in embedded()
