"""Crush, set up in an empty home to talk to the scripted model and to nothing else."""

from programs import Agent


class Crush(Agent):
    """Its `modules` hold a conda environment named crush."""

    source = "crush"

    @property
    def version(self):
        return next(self.modules.glob("crush/conda-meta/crush-*")).name.split("-")[1]

    @property
    def resumes(self):
        return tuple(map(int, self.version.split("."))) >= (0, 51)

    def set_up(self):
        self.program = [self.modules / "crush/bin/crush"]
        self.variables = {"CRUSH_DISABLE_PROVIDER_AUTO_UPDATE": "1", "CRUSH_DISABLE_METRICS": "1"}
        model = {"id": "one", "name": "one", "context_window": 200_000, "default_max_tokens": 4000}
        script = {"type": "openai-compat", "base_url": f"{self.url}/v1", "api_key": "none", "models": [model]}
        settings = {
            "providers": {"script": script},
            "models": {size: {"provider": "script", "model": "one"} for size in ("large", "small")},
            "options": {"disable_default_providers": True, "auto_lsp": False},
        }
        self.put(".config/crush/crush.json", settings)

    def turn(self, prompt, card):
        return [*self.program, "run", "--quiet", *(["--session", card["id"]] if card else []), prompt]

    def write(self, path, text):
        return "write", {"file_path": path, "content": text}

    def shell(self, command):
        return "bash", {"command": command, "description": f"Run {command}"}
