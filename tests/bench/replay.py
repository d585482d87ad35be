"""Walks a home in time order, and records what the hooks would have said: HOME=… python tests/bench/replay.py OUT.json

Each session is given only the sessions that had ended when it began. It prints how often the hooks speak. OUT.json has
each moment with what came before and after it, for someone to judge.

The working trees are not here, so a session's recorded branch stands for the checkout, and nothing is taken to have
changed between two sessions. The hooks can see that, and then say less.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from dejavu._base.environment import Environment
from dejavu._base.projects import project_folder, tree_of
from dejavu._facts.queries import query_facts
from dejavu._features.hooks import start_note
from dejavu._features.hooks.advice import advice_in
from dejavu._features.hooks.known_fix import fix_for
from dejavu._features.hooks.past_sessions import latest_sessions
from dejavu._features.mentor.access import GRAPH
from dejavu._features.mentor.instructions import standing_instructions
from dejavu._features.mentor.scope import Scope
from dejavu._features.mentor.settle import settle
from dejavu._features.mentor.writing import write_facts
from dejavu._index.query import query_index
from dejavu._sessions.steps import calls_in
from dejavu._sessions.transcript import load_transcript
from dejavu._sources import SOURCES
from dejavu._sources.runs import Runs

EXCERPT = 700


class Replay:
    """Of one project, with a graph of its own."""

    def __init__(self, env, graph, facts, top):
        self.env, self.graph, self.facts, self.top = env, graph, facts, top
        self.known = []
        self.scope = Scope({session.cwd: top for session in facts.sessions})
        self.tally = Counter()
        self.moments = {"starts": [], "fixes": [], "instructions": []}

    def run(self):
        waiting = sorted(self.facts.sessions, key=lambda session: session.last_active, reverse=True)
        for session in sorted(self.facts.sessions, key=lambda session: session.started):
            self.learn(waiting, session.started)
            last_active = self.known[0].last_active if self.known else ""
            fixes, rules = advice_in(self.env, self.graph, self.scope, last_active)
            if session.prompts and not session.subagent:
                self.start(session, {"fixes": fixes, "rules": rules})
            self.commands(session, fixes)
        self.learn(waiting, "9")
        for repeats in standing_instructions(self.graph, self.scope):
            said = [{"words": one.text, "in": self.prompt_of(one.where)} for one in repeats[:3]]
            self.moments["instructions"].append({"project": self.top, "times": len(repeats), "said": said})

    def learn(self, waiting, moment):
        while waiting and waiting[-1].last_active < moment:
            self.known.insert(0, waiting.pop())
            write_facts(self.graph, self.facts.of(self.known[0]), {}, self.env.home)
        settle(self.graph)

    def start(self, session, notes):
        project = SimpleNamespace(is_repository=True, tree=tree_of(session.cwd) or session.cwd)
        with patch.object(start_note, "checkout_of", lambda _: (session.branch, 0)):
            told = start_note.start_note(self.env, project, notes, latest_sessions(self.env, project, self.known))
        self.tally.update({"starts": 1, "start notes": bool(told), "with a last session": "Last session" in told})
        if told:
            earlier = [self.outline(one) for one in self.known if not one.subagent][:3]
            self.moments["starts"].append({"told": told, "session": self.outline(session), "earlier": earlier})

    def commands(self, session, fixes):
        self.tally["errors"] += len(self.facts.of(session).rows["errors"])
        runs = Runs()
        calls = calls_in(load_transcript(session).all_events) if fixes else []
        ran = [run for call in calls for run in runs.ended_by(call.event, call.results)]
        given = []
        for at, run in enumerate(ran):
            fix, told = fix_for(self.env, fixes, run.command, run.output())
            if fix and fix not in given:
                given.append(fix)
                self.tally["fixes"] += 1
                then = [self.ran(later) for later in ran[at + 1 : at + 4]]
                self.moments["fixes"].append({"project": self.top, **self.ran(run), "told": told, "then": then})

    def ran(self, run):
        return {"command": run.command[:EXCERPT], "output": run.output()[-EXCERPT:]}

    def outline(self, session):
        rows = self.facts.of(session).rows
        return {
            "address": session.address,
            "time": [session.started, session.last_active],
            "folder": session.cwd,
            "branches": [branch["name"] for branch in rows["branches"]],
            "prompts": [prompt["text"][:200] for prompt in rows["prompts"][:2] + rows["prompts"][2:][-3:]],
        }

    def prompt_of(self, where):
        session = next(session for session in self.facts.sessions if session.locator == where.locator)
        events = load_transcript(session).all_events
        return " ".join(event.text for event in events if event.position == where.position)[: 2 * EXCERPT]


def main(output):
    env = Environment()
    sessions, _ = query_index(env, list(SOURCES), lambda view: [one for one in view.all() if one.messages])
    projects = {}
    for session in sessions:
        projects.setdefault(project_folder(session, env.home), []).append(session)
    tally, moments = Counter(), {}
    for top, own in projects.items():
        with tempfile.TemporaryDirectory() as scratch:
            apart = Environment({**env.variables, "XDG_DATA_HOME": scratch})
            with GRAPH.write(apart) as graph:
                replay = query_facts(env, own, lambda facts: replayed(env, graph, facts, top))  # noqa: B023
        tally += replay.tally
        for kind, found in replay.moments.items():
            moments.setdefault(kind, []).extend(found)
        if replay.tally["fixes"]:
            print(f"{Path(top).name}: {replay.tally['fixes']} fixes for {replay.tally['errors']} errors")
    print(dict(tally), len(moments["instructions"]), "instructions")
    Path(output).write_text(json.dumps(moments, indent=1, ensure_ascii=False))


def replayed(env, graph, facts, top):
    replay = Replay(env, graph, facts, top)
    replay.run()
    return replay


if __name__ == "__main__":
    main(*sys.argv[1:])
