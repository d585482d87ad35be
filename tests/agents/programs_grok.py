"""Grok Build. Its package holds the program compressed, and its launcher unpacks that into the home."""

from programs import Agent


class Grok(Agent):
    source, package = "grok", "@xai-official/grok"

    def set_up(self):
        off = ("TELEMETRY_ENABLED", "TELEMETRY_MIXPANEL_ENABLED", "TELEMETRY_TRACE_UPLOAD", "FEEDBACK_ENABLED")
        self.variables = {"GROK_DISABLE_AUTOUPDATER": "1", "XAI_API_KEY": "none"}
        self.variables |= {f"GROK_{name}": "0" for name in off}
        settings = [
            'models.default = "one"', "features.remote_fetch = false", 'ui.permission_mode = "always-approve"',
            f'model.one = {{ model = "one", base_url = "{self.url}/v1", api_key = "none", context_window = 200000 }}',
        ]  # fmt: skip
        self.put(".grok/config.toml", "\n".join(settings))
        self.put(".grok/trusted_folders.toml", f'folders."{self.home}/project" = {{ trusted = true, decided_at = 1 }}')

    def turn(self, prompt, card):
        return ["grok", "--always-approve", *(["--resume", card["id"]] if card else []), "-p", prompt]

    def fork(self, prompt, card):
        return [*self.turn(prompt, card), "--fork-session"]

    def shell(self, command):
        return "run_terminal_command", {"command": command, "description": "Run it"}

    def write(self, path, text):
        return "write", {"file_path": path, "content": text}
