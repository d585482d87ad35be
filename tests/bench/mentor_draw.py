"""Draws learned mistakes and fixes at random, each beside its transcript, for someone to judge.

Run `dejavu mentor learn` first, then with the same variables: python tests/bench/mentor_draw.py SEED
"""

import random
import sys

from dejavu._base.environment import Environment
from dejavu._features.mentor.graph import read_graph
from dejavu._sessions.locate import locate
from dejavu._sessions.transcript import load_transcript
from dejavu._sources.runs import Run, work_of
from dejavu._sources.tools import describe

MISTAKES, FIXES, WORK_SHOWN = 20, 10, 12


def work_from(env, mistake):
    """The commands and edits from the one that failed on."""
    located = locate(env, mistake["address"])
    work = list(work_of(load_transcript(located.session).events))
    failed = (at for at, it in enumerate(work) if isinstance(it, Run) and it.results[-1].index == located.event)
    return work[next(failed, len(work)) :]


def show(work, chars):
    if isinstance(work, Run):
        output = work.output()
        output = output if len(output) <= chars else f"{output[: chars * 2 // 3]} … {output[-chars // 3 :]}"
        print(f"   {'✗' if work.failed else '$'} {work.command[:160]!r} -> {output!r}")
    else:
        use = describe(work.name, work.input)
        changed = " ".join(" ".join(line for line in use.diff if line[:1] in "+-").split())
        print(f"   edit {use.summary[-50:]}: {changed[:chars]}")


def main(seed):
    env, chance = Environment(), random.Random(seed)
    mistakes = [node for node in read_graph(env)["nodes"] if node["kind"] == "Mistake"]
    fixed = [mistake for mistake in mistakes if mistake["steps"]]
    print(f"{len(mistakes)} mistakes, {len(fixed)} with a fix")
    for number, mistake in enumerate(chance.sample(mistakes, min(MISTAKES, len(mistakes))), 1):
        print(f"M{number} [{mistake['concept']}, {mistake['failure_class']}] {mistake['description']}")
        for work in work_from(env, mistake)[:1]:
            show(work, 330)
    for number, mistake in enumerate(chance.sample(fixed, min(FIXES, len(fixed))), 1):
        print(f"F{number} {mistake['description']}", *mistake["steps"], sep="\n > ")
        for work in work_from(env, mistake)[:WORK_SHOWN]:
            show(work, 150)


if __name__ == "__main__":
    main(int(sys.argv[1]))
