"""The `ui` section of config.json, and under it what the browser remembers."""

from dataclasses import dataclass

from textual.theme import BUILTIN_THEMES

from _dejavu_ui.themes import DARK, LIGHT
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._features.browser.preferences import read_preferences

#: By the name that the user gives. ANSI themes are left out: the terminal's colours are unknown, so cannot be mixed.
THEMES = {"dark": DARK, "light": LIGHT} | {name: it for name, it in sorted(BUILTIN_THEMES.items()) if not it.ansi}


@dataclass(frozen=True, slots=True)
class Settings:
    theme: str
    #: Action ids, and the keys that replace theirs.
    keys: dict[str, str]
    list_percent: int


def read_settings(env: Environment) -> Settings:
    section = env.config.get("ui", {})
    if not isinstance(section, dict):
        raise DejavuError(f'"ui" in {env.config_path} must be an object')
    remembered = read_preferences(env)
    theme = section.get("theme", remembered.theme if remembered.theme in THEMES else _terminal_theme(env))
    keys = section.get("keys", {})
    if not isinstance(theme, str) or theme not in THEMES:
        raise DejavuError(f'"ui.theme" in {env.config_path} must be one of: {", ".join(THEMES)}')
    if not isinstance(keys, dict) or not all(isinstance(key, str) for key in keys.values()):
        raise DejavuError(f'"ui.keys" in {env.config_path} must map actions to keys, like {{"session.copy": "ctrl+b"}}')
    return Settings(theme, keys, remembered.list_percent)


def configured_theme(env: Environment) -> object:
    section = env.config.get("ui")
    return section.get("theme") if isinstance(section, dict) else None


def _terminal_theme(env: Environment) -> str:
    """Some terminals name their background in COLORFGBG, where 7 and 15 are white."""
    return "light" if env.get("COLORFGBG").rpartition(";")[2] in ("7", "15") else "dark"
