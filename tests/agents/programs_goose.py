"""Goose, set up in an empty home to talk to the scripted model and to nothing else."""

from programs import Agent


class Goose(Agent):
    source, package = "goose", "@aaif/goose-binary-linux-x64"
    ready_sign = "Enter to send"

    def set_up(self):
        self.program = [self.modules / self.package / "bin/goose"]
        self.variables = {"OPENAI_HOST": self.url, "OPENAI_API_KEY": "none", "GOOSE_DISABLE_KEYRING": "1"}
        settings = {"GOOSE_PROVIDER": "openai", "GOOSE_MODEL": "one", "GOOSE_TELEMETRY_ENABLED": False}
        self.put(".config/goose/config.yaml", settings)

    def turn(self, prompt, card):
        return [*self.program, "run", *(["--resume", "--session-id", card["id"]] if card else []), "--text", prompt]

    def shell(self, command):
        return "shell", {"command": command}

    def write(self, path, text):
        return "write", {"path": path, "content": text}
