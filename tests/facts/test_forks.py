"""What a fork copied counts once, in the way that each agent copies it."""

import json

import pytest

from sources.done import cline_call, copilot_call, droid_call, gemini_call, hermes_call, qwen_call
from stores import cline, copilot, deepseek, droid, gemini, hermes, kilo, kimi, openclaw, opencode, qwen
from stores.log import session_id
from stores.pi import Omp, Pi
from stores.writing import START

ORIGIN, FORK = session_id(1), session_id(2)
#: Each turn uses its number of hundreds of tokens. The fork copies turn 1, and goes on with turn 2.
TOKENS = 100


def calls(turn):
    """(id, arguments, output) of an edit and of a commit."""
    return [
        (f"call_{turn}_write_4f9c1e7ab2d05836", {"path": f"{turn}.py", "content": "x\n"}, "Done"),
        (f"call_{turn}_shell_4f9c1e7ab2d05836", {"command": "git commit -m x"}, f"[main abc123{turn}] Turn {turn}"),
    ]


def turns(count, call, reply):
    """`call` makes the records of a call, and `reply` those of a reply from its turn's number."""
    records = []
    for turn in range(1, count + 1):
        records.append(("user", f"Do step {turn}"))
        for made in calls(turn):
            records += call(*made)
        records += reply(turn)
    return records


def plain_reply(turn):
    return [("assistant", f"Step {turn} is done")]


def pi_forks(builder):
    def work(log, turn):
        log.prompt(f"Do step {turn}")
        for _, arguments, output in calls(turn):
            log.tool("bash" if "command" in arguments else "write", arguments, output)
        return log.message("assistant", {"type": "text", "text": "Done"}, usage={"input": turn * TOKENS})

    def write(home):
        origin = work(builder(home, 1, start="2026-01-01T09:00:00"), 1)
        fork = builder(home, 2, start="2026-01-01T10:00:00", parentSession=str(origin) if builder is Pi else ORIGIN)
        fork.raw(b"".join(line for line in origin.path.read_bytes().splitlines(True) if b'"message"' in line))
        fork.tip = origin.tip
        work(fork, 2)

    return write


def opencode_forks(agent):
    """The messages get new ids and keep their times. Nothing names the origin."""

    def call(call_id, arguments, output):
        return [{"role": "assistant", "parts": [opencode.tool("tool", call_id, arguments, output)]}]

    def reply(turn):
        return [{"role": "assistant", "tokens": {"input": turn * TOKENS}, "parts": [{"type": "text", "text": "Done"}]}]

    def write(home):
        agent.write_session(home, ORIGIN, turns(1, call, reply))
        agent.write_session(home, FORK, turns(2, call, reply))

    return write


def opencode_2_forks(home):
    def call(call_id, arguments, output):
        state = {"status": "completed", "input": arguments, "content": [{"type": "text", "text": output}]}
        return [{"type": "assistant", "content": [{"type": "tool", "id": call_id, "name": "tool", "state": state}]}]

    def reply(turn):
        return [{"type": "assistant", "tokens": {"input": turn * TOKENS}, "content": "Done"}]

    opencode.write_v2_session(home, ORIGIN, turns(1, call, reply))
    opencode.write_v2_session(home, FORK, turns(2, call, reply), fork_session_id=ORIGIN)


def gemini_forks(home):
    def reply(turn):
        return [gemini.message("assistant", "Done", tokens={"input": turn * TOKENS})]

    gemini.write_session(home, ORIGIN, turns(1, gemini_call, reply))
    gemini.write_session(home, FORK, turns(2, gemini_call, reply))


def qwen_forks(home):
    def reply(turn):
        return [qwen.record("assistant", "Done", usageMetadata={"promptTokenCount": turn * TOKENS})]

    qwen.write_session(home, ORIGIN, turns(1, qwen_call, reply))
    first, *rest = turns(2, qwen_call, reply)
    qwen.write_session(home, FORK, [qwen.record(*first, forkedFrom={"sessionId": ORIGIN}), *rest])


def deepseek_forks(home):
    def reply(turn):
        return [deepseek.reply("Done", f"reply-{turn}", inputTokens=turn * TOKENS)]

    deepseek.write_session(home, ORIGIN, turns(1, deepseek.call, reply))
    deepseek.write_session(home, FORK, turns(2, deepseek.call, reply), parentSession=ORIGIN, isSeeded=True)


def kimi_forks(home):
    def reply(turn):
        return [*plain_reply(turn), kimi.usage(inputOther=turn * TOKENS)]

    kimi.write_session(home, ORIGIN, turns(1, kimi.call, reply))
    kimi.write_session(home, FORK, turns(2, kimi.call, reply), forkedFrom=ORIGIN)


def copilot_forks(home):
    def reply(turn):
        usage = copilot.event("session.usage_record", usage={"inputTokens": turn * TOKENS})
        return [*plain_reply(turn), {**usage, "id": f"usage-{turn}"}]

    copilot.write_session(home, ORIGIN, turns(1, copilot_call, reply))
    copilot.write_session(home, FORK, turns(2, copilot_call, reply))


def droid_forks(home):
    """The totals of a fork start from nothing."""
    droid.write_session(home, ORIGIN, turns(1, droid_call, plain_reply), tokens={"inputTokens": TOKENS})
    copied = turns(2, droid_call, plain_reply)
    droid.write_session(home, FORK, copied, tokens={"inputTokens": 2 * TOKENS}, parent=ORIGIN, forkedAtMessageId="m5")


def hermes_forks(home):
    """The copies get new times, and the totals start from nothing."""

    def call(call_id, arguments, output):
        asked, answered = hermes_call(call_id, arguments)
        return [asked, {**answered, "content": json.dumps({"output": output, "exit_code": 0})}]

    hermes.write_session(home, ORIGIN, turns(1, call, plain_reply), input_tokens=TOKENS)
    copied = turns(2, call, plain_reply)
    hermes.write_session(home, FORK, copied, start=START + 60, input_tokens=2 * TOKENS, parent_session_id=ORIGIN)


def openclaw_forks(home):
    """A rewind copies every event into the next session of the same key."""

    def call(call_id, arguments, output):
        asked = {"type": "toolCall", "id": call_id, "name": "tool", "arguments": arguments}
        return [openclaw.message("assistant", [asked]), openclaw.message("toolResult", output, toolCallId=call_id)]

    def reply(turn):
        return [openclaw.message("assistant", "Done", usage={"input": turn * TOKENS})]

    openclaw.write_session(home, ORIGIN, turns(1, call, reply), key="agent:main:main")
    openclaw.write_session(home, FORK, turns(2, call, reply), key="agent:main:main", previous_session_id=ORIGIN)


def cline_forks(home):
    def reply(turn):
        return [cline.message("assistant", "Done", id=f"m{turn}", metrics={"inputTokens": turn * TOKENS})]

    cline.write_session(home, ORIGIN, turns(1, cline_call, reply))
    cline.write_session(home, FORK, turns(2, cline_call, reply), fork={"forkedFromSessionId": ORIGIN})


FORKS = {
    "pi": pi_forks(Pi),
    "omp": pi_forks(Omp),
    "opencode 1": opencode_forks(opencode),
    "opencode 2": opencode_2_forks,
    "kilo": opencode_forks(kilo),
    "gemini": gemini_forks,
    "qwen": qwen_forks,
    "deepseek": deepseek_forks,
    "kimi": kimi_forks,
    "copilot": copilot_forks,
    "droid": droid_forks,
    "hermes": hermes_forks,
    "openclaw": openclaw_forks,
    "cline": cline_forks,
}


@pytest.mark.parametrize("write", FORKS.values(), ids=FORKS)
def test_the_tokens_prompts_edits_and_commits_of_a_copy_count_once(home, cli, write):
    write(home)
    stats = cli("stats", "--json").json
    assert (stats["tokens"]["total"], stats["prompts"]) == (3 * TOKENS, 2)
    entries = [it for day in cli("journal", "--since", "2026-01-01", "--json").json["days"] for it in day["sessions"]]
    edits = sorted((file["path"], file["added"]) for entry in entries for file in entry["files"])
    assert edits == [("1.py", 1), ("2.py", 1)]
    assert sorted(commit["hash"] for entry in entries for commit in entry["commits"]) == ["abc1231", "abc1232"]
