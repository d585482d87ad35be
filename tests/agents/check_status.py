"""Runs real agents in tmux, and checks each status, a `kill -9`, and resuming once the folder is gone.

Install the packages as for check_scrub.py. Then, for all trials or the named ones:

    unshare -rnpf --mount-proc sh -c 'ip link set lo up && python tests/agents/check_status.py NODE_MODULES [NAME...]'
"""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from model import Answer, Handler
from programs import Claude, Codex, OpenCode2
from trial import Trial

from dejavu._base.environment import Environment
from dejavu._sessions.running import running_sessions

PROMPT = "Prune the orchard"
HOLD = "until [ -e ~/go ]; do sleep 0.2; done"
OPTIONS = [{"label": name, "description": name} for name in ("Pears", "Plums")]
QUESTION = {"question": "Which trees?", "header": "Trees", "options": OPTIONS}
FOLDERS = ("project", "renamed", "tree")


def until(ask, wanted, what=""):
    for _ in range(150):
        if (found := ask()) == wanted:
            return
        time.sleep(0.2)
    raise AssertionError(f"{what() if what else ''}\nwanted {wanted!r}, found {found!r}")


class Terminal:
    """A pane with a command in it."""

    def __init__(self, trial, command, sign, folder="project"):
        self.trial = trial
        # The shell outlives the agent, as a user's does, so a title that it left stays.
        shell = f"PATH={trial.variables['PATH']}; {command}; sleep 600"
        size = ("-x", "150", "-y", "50")
        self.pane = self.tmux("new-session", "-dPF", "#{pane_id}", *size, "-c", trial.home / folder, "sh", "-c", shell)
        self.wait_for(sign)

    def tmux(self, *words):
        command = ["tmux", "-u", "-S", self.trial.home / "tmux", *words]
        return subprocess.check_output(command, env=self.trial.variables, cwd="/", text=True).strip()

    def screen(self):
        return self.tmux("capture-pane", "-p", "-t", self.pane)

    def wait_for(self, text):
        until(lambda: text in self.screen(), True, lambda: f"{text!r} did not appear:\n{self.screen()}")

    def press(self, *keys):
        for key in keys:
            time.sleep(1)
            self.tmux("send-keys", "-t", self.pane, key)

    def say(self, prompt, *calls):
        self.trial.model.script = [*(Answer("Next.", "", call) for call in calls), Answer("That is all.")]
        self.press(prompt)
        for _ in range(20):  # A screen that is still starting drops the key.
            self.press("Enter")
            time.sleep(1)
            if len(self.trial.model.script) <= len(calls):
                return
        raise AssertionError(f"the prompt was not sent:\n{self.screen()}")

    def close(self):
        self.tmux("kill-pane", "-t", self.pane)


class Check:
    kind = command = sign = None
    is_shared = False

    def __init__(self, modules, home):
        self.home, self.trial = home, Trial(self.kind, modules, home)
        self.env = Environment(self.trial.variables, cwd=str(home))
        self.trial.run("git", "init", "-q")
        self.trial.run("git", "-c", "user.name=a", "-c", "user.email=a", "commit", "--allow-empty", "-qm", "Start")
        self.set_up()

    def set_up(self):
        pass

    def dejavu(self, *words, folder=""):
        command = [sys.executable, "-m", "dejavu", *words]
        pipes = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(command, env=self.trial.variables, cwd=self.home / folder, timeout=60, **pipes)

    def cards(self, folder="project"):
        return json.loads(self.dejavu("last", "--list", "--json", folder=folder).stdout)["sessions"]

    def expect(self, wanted):
        """Of a command, and of this process, which keeps what it has learned as the browser does."""

        def statuses():
            found = (self.cards()[:1], running_sessions(self.env).values())
            return [
                [": ".join(it[key] for key in ("status", "waitingFor") if key in it) for it in one] for one in found
            ]

        until(statuses, [[wanted], [wanted] if wanted else []], self.terminal.screen)
        print(f"  {wanted or 'not running'}", flush=True)

    def running(self):
        [running] = running_sessions(self.env).values()
        return running

    def run(self):
        self.terminal = Terminal(self.trial, self.command, self.sign)
        self.each_status()
        self.going_back()
        self.killed()
        self.removed_worktree()
        self.renamed_folder()

    def each_status(self):
        terminal = self.terminal
        terminal.say(PROMPT, self.trial.agent.shell(HOLD))
        self.expect("working")
        (self.home / "go").touch()
        self.expect("idle")
        terminal.say("Plant one", self.needing_permission())
        self.expect("waiting: permission prompt")
        terminal.press("Escape")
        self.expect("idle")
        self.ask()
        self.expect("waiting: input needed")
        terminal.press("Escape")
        self.expect("idle")

    def going_back(self):
        """`--exec` in another terminal shows the first one's pane, and starts no second agent."""
        name = self.cards()[0]["id"]
        assert self.running()["pane"]["id"] == self.terminal.pane, self.running()
        assert self.running()["shared"] == self.is_shared
        command = f"tmux -S {self.home}/outer new-session env -u TMUX {sys.executable} -m dejavu resume {name} --exec"
        other = Terminal(self.trial, command, "Plant one")
        assert self.terminal.tmux("list-clients", "-F", "#{pane_id}") == self.terminal.pane
        subprocess.run(["tmux", "-S", self.home / "outer", "kill-server"], check=True)
        other.close()
        print("  resume --exec went to its pane")

    def killed(self):
        (self.home / "go").unlink()
        self.terminal.say("Wait again", self.trial.agent.shell(HOLD))
        self.expect("working")
        os.kill(self.running()["pid"], signal.SIGKILL)
        self.close_terminal()
        self.expect("")
        (self.home / "go").touch()

    def close_terminal(self):
        pass

    def resumed_in(self, card, folder, earlier):
        """The line that `resume` prints opens the history, and the agent's commands run in that folder."""
        line = json.loads(self.dejavu("resume", card["id"], "--json").stdout)["resumeCommand"]
        self.terminal = Terminal(self.trial, line, earlier, folder="")
        self.terminal.wait_for(self.sign)
        self.expect_open(card)
        self.terminal.say("Where are we", self.trial.agent.shell("pwd > ~/where"))
        where = self.home / "where"
        until(lambda: where.exists() and where.read_text().strip(), str(self.home / folder), self.terminal.screen)
        assert earlier in self.trial.model.last_turn
        where.unlink()
        self.quit()

    def expect_open(self, card):
        until(lambda: running_sessions(self.env).get(card["address"], {}).get("status"), "idle", self.terminal.screen)

    def quit(self):
        until(lambda: self.trial.model.script, [], self.terminal.screen)
        time.sleep(1)
        self.terminal.close()
        end_agents(self.home)
        until(lambda: running_sessions(self.env), {})

    def removed_worktree(self):
        self.trial.run("git", "worktree", "add", "-q", "../tree")
        self.terminal = Terminal(self.trial, self.command, self.sign, "tree")
        self.terminal.say("Graft the pears")
        self.quit()
        card = self.trial.card("Graft")
        self.trial.run("git", "worktree", "remove", "--force", "../tree")
        self.resumed_in(card, "project", "Graft the pears")
        print("  a removed worktree's session went on in its repository")

    def renamed_folder(self):
        card = self.trial.card("Prune")
        (self.home / "project").rename(self.home / "renamed")
        self.resumed_in(card, "renamed", "Wait again")
        assert self.cards("renamed")[0]["id"] == card["id"]
        print("  a renamed folder kept its history, and its session went on there")


class ClaudeCheck(Check):
    kind, command, sign = Claude, "claude", "❯"

    def set_up(self):
        trusted = {str(self.home / name): {"hasTrustDialogAccepted": True} for name in FOLDERS}
        state = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["none"]}, "projects": trusted}
        self.trial.agent.put(".claude.json", state)
        permissions = {"allow": ["Bash"], "ask": ["Write"], "defaultMode": "default", "disableAutoMode": "disable"}
        self.trial.agent.put(".claude/settings.json", {"permissions": permissions})

    def needing_permission(self):
        return "Write", {"file_path": str(self.home / "project/tree.txt"), "content": "A pear"}

    def ask(self):
        self.terminal.say("Ask me", ("AskUserQuestion", {"questions": [{**QUESTION, "multiSelect": False}]}))


class CodexCheck(Check):
    kind, command, sign = Codex, "codex", "Ask Codex"

    def set_up(self):
        path = self.home / ".codex/config.toml"
        settings = path.read_text().replace('"never"', '"on-request"')
        settings = settings.replace("daemon_auto_start = false", f"daemon_auto_start = {str(self.is_shared).lower()}")
        more = [f'projects."{self.home / name}".trust_level = "trusted"' for name in FOLDERS[1:]]
        more += ["features.daemon_updates = false", "features.default_mode_request_user_input = true"]
        path.write_text("\n".join([settings, *more]))
        self.trial.agent.put(".codex/rules/default.rules", 'prefix_rule(pattern=["mkdir"], decision="prompt")')

    def needing_permission(self):
        return self.trial.agent.shell("mkdir pear")

    def ask(self):
        self.terminal.say("Ask me", ("request_user_input", {"questions": [{**QUESTION, "id": "trees"}]}))


class DaemonCheck(CodexCheck):
    is_shared = True

    def killed(self):
        """The daemon outlives the terminal, and `scrub` knows that there is nothing left to quit."""
        self.close_terminal()
        card = self.cards()[0]
        refusal = self.dejavu("scrub", card["id"], "--pattern", "Plant").stderr
        assert "background service" in refusal and "quit it" not in refusal, refusal
        print("  scrub named the service, once its terminal was closed")
        self.terminal = Terminal(self.trial, card["resumeCommand"], "Plant one")
        super().killed()

    def each_status(self):
        """Asking the daemon must not change what it tells the provider of its client."""
        names, answer = set(), Handler.do_POST
        Handler.do_POST = lambda request: (names.add(request.headers["User-Agent"]), answer(request))
        super().each_status()
        Handler.do_POST = answer
        assert len(names) == 1, names

    def close_terminal(self):
        """It would start the daemon again."""
        self.terminal.tmux("respawn-pane", "-k", "-t", self.terminal.pane, "sleep 600")


class OpenCodeCheck(Check):
    """Its service tells only of an open turn, and it cannot resume a session in another folder."""

    kind, command, sign = OpenCode2, "opencode", "Ask anything"

    def run(self):
        self.terminal = Terminal(self.trial, shlex.quote(str(self.trial.agent.program[0])), self.sign)
        self.terminal.say(PROMPT, self.trial.agent.shell(HOLD))
        self.expect("working")
        (self.home / "go").touch()
        self.expect("")
        self.terminal.say("Ask me", ("question", {"questions": [QUESTION]}))
        self.expect("waiting: input needed")
        self.terminal.press("Escape")
        self.expect("")
        self.killed()

    close_terminal = DaemonCheck.close_terminal


def end_agents(home):
    """Those that were started in this scratch home, among them the services that have left their terminal."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.name().startswith(("claude", "codex", "opencode")) and process.environ().get("HOME") == str(
                home
            ):
                process.kill()


CHECKS = {"claude": ClaudeCheck, "codex": CodexCheck, "daemon": DaemonCheck, "opencode": OpenCodeCheck}


def main(modules, *names):
    for name in names or CHECKS:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            check = CHECKS[name](Path(modules).resolve(), Path(home).resolve())
            print(f"{name} {check.trial.agent.version}", flush=True)
            try:
                check.run()
            finally:
                subprocess.run(["tmux", "-S", Path(home, "tmux"), "kill-server"], capture_output=True)
                end_agents(check.home)


if __name__ == "__main__":
    main(*sys.argv[1:])
