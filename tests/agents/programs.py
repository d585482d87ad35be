"""The real agents, each set up in an empty home to talk to the scripted model and to nothing else."""

import json
from pathlib import Path


class Agent:
    source = package = ""
    #: A command that must run before the first turn.
    first = ()
    program = ("/usr/bin/env",)
    resumes = True
    #: What its screen shows once it has resumed the session of check_reading.py.
    ready_sign = "All done"

    def __init__(self, modules, home, url):
        self.modules, self.home, self.url = Path(modules), home, url
        self.variables = {}
        self.set_up()

    @property
    def version(self):
        return json.loads((self.modules / self.package / "package.json").read_text())["version"]

    def put(self, name, content):
        (path := self.home / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))

    def fork(self, prompt, card):
        """A turn in a copy of that session; no words if it makes none."""
        return []

    def shell(self, command):
        return "bash", {"command": command}


class Claude(Agent):
    source, package = "claude", "@anthropic-ai/claude-code-linux-x64"

    def set_up(self):
        self.program = [self.modules / self.package / "claude"]
        quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY")
        self.variables = {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": "none", **dict.fromkeys(quiet, "1")}
        self.put(".claude/settings.json", {"permissions": {"allow": ["Bash"]}})

    def turn(self, prompt, card):
        return [*self.program, "-p", prompt, *(["--resume", card["id"]] if card else [])]

    def fork(self, prompt, card):
        return [*self.turn(prompt, card), "--fork-session"]

    def shell(self, command):
        return "Bash", {"command": command}


class Codex(Agent):
    source, package = "codex", "@openai/codex"

    def set_up(self):
        self.program = [next((self.modules / "@openai/codex-linux-x64/vendor").glob("*/*/codex"))]
        features = ("apps", "plugins", "remote_plugin", "daemon_auto_start", "api_key_model_discovery")
        settings = [
            'model_provider = "script"', 'approval_policy = "never"', 'sandbox_mode = "danger-full-access"',
            "check_for_update_on_startup = false", "analytics.enabled = false",
            *(f"features.{name} = false" for name in features),
            f'model_providers.script = {{ name = "script", base_url = "{self.url}/v1", wire_api = "responses" }}',
            f'projects."{self.home}/project".trust_level = "trusted"',
        ]  # fmt: skip
        self.put(".codex/config.toml", "\n".join(settings))

    def turn(self, prompt, card, verb="resume"):
        return [*self.program, "exec", "--skip-git-repo-check", *([verb, card["id"]] if card else []), prompt]

    def fork(self, prompt, card):
        return self.turn(prompt, card, "fork")

    def shell(self, command):
        return "exec", f"text((await tools.exec_command({json.dumps({'cmd': command})})).output)"


class Pi(Agent):
    source, package = "pi", "@earendil-works/pi-coding-agent"

    @property
    def providers(self):
        model = {"id": "one", "name": "one", "reasoning": True, "contextWindow": 200_000, "maxTokens": 4000}
        script = {"baseUrl": f"{self.url}/v1", "api": "openai-completions", "apiKey": "none", "models": [model]}
        return {"providers": {"script": script}}

    def set_up(self):
        self.program = ["node", (self.modules / ".bin/pi").resolve(), "--model", "script/one"]
        self.variables = {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"}
        self.put(".pi/agent/models.json", self.providers)

    def turn(self, prompt, card):
        return [*self.program, *(["--session", card["path"]] if card else []), "-p", prompt]

    def fork(self, prompt, card):
        return [*self.program, "--fork", card["path"], "-p", prompt]


class Omp(Pi):
    source, package = "omp", "@oh-my-pi/pi-coding-agent"

    def set_up(self):
        bun = self.modules / "@oven/bun-linux-x64/bin/bun"
        self.program = [bun, "--no-install", self.modules / self.package / "dist/cli.js", "--model", "script/one"]
        self.variables = {"OMP_SKIP_SETUP": "1", "OTEL_SDK_DISABLED": "true"}
        hosted = json.loads((self.modules / "@oh-my-pi/pi-catalog/src/models.json").read_text())
        settings = {
            "disabledProviders": [*hosted, "ollama", "llama.cpp", "lm-studio", "vllm", "litellm", "charm-hyper"],
            "startup": {"checkUpdate": False, "setupWizard": False},
            "marketplace": {"autoUpdate": "off"},
        }
        self.put(".omp/agent/models.yml", self.providers)
        self.put(".omp/agent/config.yml", settings)

    def turn(self, prompt, card):
        return [*self.program, *(["--resume", card["path"]] if card else []), "-p", prompt]


class OpenCode1(Agent):
    source, package = "opencode", "opencode-linux-x64"
    settings = ()

    def set_up(self):
        self.program = [self.modules / self.package / "bin/opencode"]
        switches = ("AUTOUPDATE", "MODELS_FETCH", "FREE_MODELS", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE")
        self.variables = {f"OPENCODE_DISABLE_{name}": "1" for name in switches}
        options = {"baseURL": f"{self.url}/v1", "apiKey": "none"}
        script = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"one": {"reasoning": True}}}
        chosen = {"model": "script/one", "enabled_providers": ["script"], "provider": {"script": script}}
        self.put(".config/opencode/opencode.json", chosen | dict(self.settings))
        plugin = {"dependencies": {"@opencode-ai/plugin": self.version}}  # Or it would try to download that.
        self.put(".config/opencode/package.json", plugin)
        self.put(".config/opencode/package-lock.json", {"packages": {"": plugin}})
        self.put(".config/opencode/node_modules/.keep", "")

    def turn(self, prompt, card):
        return [*self.program, "run", *(["--session", card["id"]] if card else []), prompt]

    def fork(self, prompt, card):
        return [*self.turn(prompt, card), "--fork"]

    def shell(self, command):
        return "bash", {"command": command, "description": f"Run {command}"}


class OpenCode2(OpenCode1):
    package = "@opencode/cli-linux-x64"
    settings = (("plugins", [f"-opencode.provider.{name}" for name in ("ollama", "lmstudio", "vllm")]),)

    def shell(self, command):
        return "shell", {"command": command}


class Kilo(OpenCode1):
    source, package = "kilo", "@kilocode/cli-linux-x64"

    def set_up(self):
        super().set_up()
        self.program = [self.modules / self.package / "bin/kilo"]
        self.variables = {name.replace("OPENCODE", "KILO"): value for name, value in self.variables.items()}
        (self.home / ".config/opencode").rename(self.home / ".config/kilo")
        (self.home / ".config/kilo/opencode.json").rename(self.home / ".config/kilo/kilo.json")
        plugin = {"dependencies": {"@kilocode/plugin": self.version}}
        self.put(".config/kilo/package.json", plugin)
        self.put(".config/kilo/package-lock.json", {"packages": {"": plugin}})

    def write(self, path, text):
        return "write", {"filePath": path, "content": text}


class Gemini(Agent):
    source, package = "gemini", "@google/gemini-cli"

    def set_up(self):
        self.program = ["node", (self.modules / ".bin/gemini").resolve(), "--yolo", "--model", "one"]
        self.variables = {"GOOGLE_GEMINI_BASE_URL": self.url, "GEMINI_API_KEY": "none"}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self.put(".gemini/settings.json", f"// It allows comments.\n{json.dumps(settings)}")
        self.put(".gemini/trustedFolders.json", {str(self.home / "project"): "TRUST_FOLDER"})

    def turn(self, prompt, card):
        return [*self.program, *(["--resume", card["id"]] if card else []), "-p", prompt]

    def shell(self, command):
        return "run_shell_command", {"command": command}


class Qwen(Agent):
    source, package = "qwen", "@qwen-code/qwen-code"

    def set_up(self):
        self.variables = {"OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": "none", "OPENAI_MODEL": "one"}
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "memory": {"enableManagedAutoMemory": False},
        }
        self.put(".qwen/settings.json", settings)

    def turn(self, prompt, card):
        return ["qwen", "--yolo", *(["--resume", card["id"]] if card else []), "-p", prompt]

    def shell(self, command):
        return "run_shell_command", {"command": command, "is_background": False}

    def write(self, path, text):
        return "write_file", {"file_path": path, "content": text}


class Cline(Agent):
    source = package = "cline"

    def set_up(self):
        self.variables = {"CLINE_NO_AUTO_UPDATE": "1"}
        self.first = ["cline", "auth", "-p", "openai-compatible", "-k", "none", "-m", "one", "-b", f"{self.url}/v1"]

    def turn(self, prompt, card):
        return ["cline", "--act", *(["--id", card["id"]] if card else []), prompt]

    def shell(self, command):
        return "run_commands", {"commands": [command]}

    def write(self, path, text):
        return "editor", {"path": path, "new_text": text}


class Aider(Agent):
    """Its `modules` hold a virtual environment named aider."""

    source = "aider"

    @property
    def version(self):
        return next(self.modules.glob("aider/lib/*/site-packages/aider_chat-*")).stem.partition("-")[2]

    def set_up(self):
        self.variables = {"OPENAI_API_BASE": f"{self.url}/v1", "OPENAI_API_KEY": "none"}

    def turn(self, prompt, card):
        quiet = ("--no-check-update", "--no-analytics", "--no-show-model-warnings", "--no-git", "--yes-always")
        return [self.modules / "aider/bin/aider", "--model", "openai/one", "--verbose", *quiet, "--message", prompt]


#: Those that `scrub` edits.
AGENTS = {agent.__name__.lower(): agent for agent in (Claude, Codex, Pi, Omp, OpenCode1, OpenCode2)}
