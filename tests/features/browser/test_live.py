"""Searching in a thread, and the clipboard."""

import os
import queue
import sys

import pytest

from dejavu._base.environment import Environment
from dejavu._features.browser import live, texts
from dejavu._features.browser.history import History
from dejavu._features.browser.idle import IdleTimer
from dejavu._features.browser.live import LiveSearch, SearchRequest
from dejavu._services.clipboard import copy_natively
from stores.claude import Claude


def test_hits_stream_newest_first_and_a_newer_query_ends_the_older(home, env, monkeypatch):
    logs = [Claude(home, day, start=f"2026-03-0{day}T09:00:00").talk(f"walrus day{day}") for day in range(1, 6)]
    monkeypatch.setattr(texts, "_BATCH_UNHELD", 1)
    monkeypatch.setattr(live, "FIRST_HITS_SECONDS", 0)
    history, answers = History(env), queue.SimpleQueue()
    history.refresh()

    def answered(answer):
        answers.put(answer)
        search.ask(SearchRequest("day2"))

    search = LiveSearch(history, IdleTimer(), answered, answers.put)
    search.ask(SearchRequest("walrus"))
    search.start()
    seen = [answers.get(timeout=30)]
    while not seen[-1].results.is_complete:
        seen.append(answers.get(timeout=30))
    search.stop()
    shown = [(it.request.text, [row.session.id for row in it.results.rows]) for it in seen]
    assert shown[0] == ("walrus", [logs[-1].id])
    assert shown[-1] == ("day2", [logs[1].id])
    assert [text for text, _ in shown].count("walrus") == 1


@pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts")
@pytest.mark.parametrize(
    ("platform", "variables", "calls", "is_certain"),
    [
        ("darwin", {}, ["pbcopy"], True),
        ("darwin", {"SSH_TTY": "1"}, [], False),
        ("linux", {"TMUX": "1", "SSH_TTY": "1", "DISPLAY": ":0"}, ["tmux load-buffer -w -"], False),
        ("linux", {"WAYLAND_DISPLAY": "w", "DISPLAY": ":0"}, ["wl-copy", "xclip -selection clipboard"], True),
    ],
)
def test_the_clipboards_tools(home, monkeypatch, platform, variables, calls, is_certain):
    (home / "log").touch()
    for name in ("pbcopy", "tmux", "wl-copy", "xclip"):
        script = f'#!/bin/sh\nread -r text\necho {name} "$@" "<$text>" >> "{home}/log"\nexit {int(name == "wl-copy")}\n'
        (home / name).write_text(script)
        (home / name).chmod(0o700)
    monkeypatch.setattr(sys, "platform", platform)
    assert copy_natively(Environment({"HOME": str(home), "PATH": str(home), **variables}), "cd é && $x") == is_certain
    assert (home / "log").read_text("utf-8").splitlines() == [f"{call} <cd é && $x>" for call in calls]
