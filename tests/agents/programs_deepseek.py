"""DeepSeek Harness, set up to talk to the scripted model."""

from programs import Agent

#: A plugin that does what the web page does: it picks the first session of the list, and sends it a prompt.
_VISITOR = """
export const inject = ["sessionController", "agents"];
export function apply(ctx) {
  setTimeout(async () => {
    const sessions = ctx.sessionController, signal = new AbortController().signal;
    const { sessionId } = (await sessions.list({}, signal)).items[0];
    const content = [{ type: "text", text: process.env.PROMPT }];
    await sessions.prompt({ sessionId, requestId: crypto.randomUUID(), mode: "queue", content }, signal);
    setTimeout(() => process.exit(0), 5000);
  }, 3000);
}
"""


class DeepSeek(Agent):
    """Its `modules` hold a virtual environment named deepseek, with the makers' deepseek-harness-runtime-bin."""

    source = "deepseek"

    @property
    def version(self):
        found = self.modules.glob("deepseek/lib/*/site-packages/deepseek_harness_runtime_bin-*")
        return next(found).stem.partition("-")[2]

    def set_up(self):
        self.program = [self.modules / "deepseek/bin/dsh"]
        self.variables = {
            "DSH_HOME": str(self.home / ".dsh"),
            "DSH_TELEMETRY_DISABLED": "1",
            "DSH_PERMISSION_MODE": "danger-full-access",
            "DEEPSEEK_BASE_URL": self.url,
            "DEEPSEEK_API_KEY": "none",
        }

    def turn(self, prompt, card):
        return [*self.program, "--profile", "headless", *(["--session-id", card["id"]] if card else []), prompt]

    def shell(self, command):
        return "bash", {"command": command, "description": f"Run {command}"}

    def write(self, path, text):
        return "write", {"file_path": path, "content": text}

    def in_browser(self, command, prompt):
        """The words that run a command which serves the web page, and send a prompt from there."""
        self.put("visitor.mjs", _VISITOR)
        self.put(".dsh/cordis.patch.yml", [{"insert": [{"id": "visitor", "name": str(self.home / "visitor.mjs")}]}])
        return ["env", f"PROMPT={prompt}", "sh", "-c", f"{command} --no-open --port 0"]
