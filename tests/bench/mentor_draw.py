"""Draws lessons at random, for someone to judge: HOME=… python tests/bench/mentor_draw.py SEED"""

import random
import sys

from dejavu._base.environment import Environment
from dejavu._features.mentor.learn import catch_up
from dejavu._features.mentor.report import lessons
from dejavu._features.mentor.wording import error_lines, instruction_line
from dejavu._search.filters import Filters

FIXES, INSTRUCTIONS = 15, 10


def main(seed):
    env, chance = Environment(), random.Random(int(seed))
    catch_up(env)
    found = lessons(env, Filters(env), anywhere=True, limit=10_000)
    mended = [lesson for lesson in found["errors"] if lesson["steps"]]
    for lesson in chance.sample(mended, min(FIXES, len(mended))):
        print(f"$ {lesson['command']}", *error_lines(lesson), "", sep="\n")
    for instruction in chance.sample(found["instructions"], min(INSTRUCTIONS, len(found["instructions"]))):
        print(instruction_line(instruction))


if __name__ == "__main__":
    main(*sys.argv[1:])
