"""Mistral Vibe. The `modules` hold a virtual environment named vibe."""

from programs import Agent


class Vibe(Agent):
    source = "vibe"

    @property
    def version(self):
        return next(self.modules.glob("vibe/lib/*/site-packages/mistral_vibe-*")).stem.partition("-")[2]

    def set_up(self):
        self.program = [self.modules / "vibe/bin/vibe"]
        self.variables = {"SCRIPT_KEY": "none", "MISTRAL_API_KEY": "none"}  # Or it asks the keyring for the second.
        off = ("telemetry", "update_checks", "auto_update", "connectors", "notifications")
        settings = [
            'active_model = "one"', *(f"enable_{name} = false" for name in off), "experiments.enable = false",
            f'providers = [{{ name = "script", api_base = "{self.url}/v1", api_key_env_var = "SCRIPT_KEY" }}]',
            'models = [{ name = "one", provider = "script", alias = "one" }]',
        ]  # fmt: skip
        self.put(".vibe/config.toml", "\n".join(settings))
        self.put(".vibe/trusted_folders.toml", f'trusted = ["{self.home}/project"]')

    def turn(self, prompt, card):
        return [*self.program, "--auto-approve", *(["--resume", card["id"]] if card else []), "-p", prompt]

    def write(self, path, text):
        return "write_file", {"path": path, "content": text}
