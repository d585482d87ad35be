"""Kimi Code, set up to talk to the scripted model."""

from hashlib import sha256

from programs import Agent


class Kimi(Agent):
    source, package = "kimi", "@moonshot-ai/kimi-code"

    def set_up(self):
        self.variables = {"KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_NO_AUTO_UPDATE": "1"}
        settings = [
            'default_model = "script/one"', "telemetry = false",
            "[providers.script]", 'type = "anthropic"', f'base_url = "{self.url}"', 'api_key = "none"',
            '[models."script/one"]', 'provider = "script"', 'model = "claude-opus-4-5"', "max_context_size = 200000",
        ]  # fmt: skip
        self.put(".kimi-code/config.toml", "\n".join(settings))
        project = str(self.home / "project")
        key = f"wd_project_{sha256(project.encode()).hexdigest()[:12]}"
        self.put(f".kimi-code/workspace-trust/{key}", {"root": project, "trustedAt": 1})

    def turn(self, prompt, card):
        return ["kimi", *(["--session", card["id"]] if card else []), "-p", prompt]

    def shell(self, command):
        return "Bash", {"command": command}

    def write(self, path, text):
        return "Write", {"path": path, "content": text}
