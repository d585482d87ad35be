"""How this copy of dejavu was installed, and so how it is updated or given an extra."""

from __future__ import annotations

import os
import re
import site
import sys
import sysconfig
from dataclasses import dataclass, field
from importlib import metadata
from importlib.util import find_spec

import dejavu
from dejavu._base.paths import is_within
from dejavu._base.text.quoting import powershell_line, shell_line
from dejavu._services.replies import dig, parse_json

DISTRIBUTION = "dejavu-sessions"
#: As in pyproject.toml, which is not there to be read once dejavu is installed.
EXTRAS = {"mcp": ["mcp>=2.4,<3"], "semantic": ["huggingface_hub>=0.30", "onnxruntime>=1.20", "tokenizers>=0.21"]}
_PIP = [sys.executable, "-P", "-m", "pip", "install"]
_UV_PIP = ["uv", "pip", "install", "--python", sys.executable]
_OPTIONAL_REQUIREMENT = re.compile(r"([\w.-]+).*;.*extra == ['\"]([\w-]+)['\"]")


@dataclass(frozen=True, slots=True)
class Installation:
    #: The command that installs a wheel, less the wheel; empty if it is not ours to replace this copy.
    command: list[str]
    #: What to do in that case.
    advice: str = ""
    #: They point the installer at this copy, wherever it is set to keep new ones.
    variables: dict[str, str] = field(default_factory=dict)
    extras: tuple[str, ...] = ()

    def installing(self, wheel_uri: str) -> list[str]:
        """Always by address. A bare name would be looked up in a registry, where it may be someone else's."""
        extras = f"[{','.join(self.extras)}]" if self.extras else ""
        return [*self.command, f"{DISTRIBUTION}{extras} @ {wheel_uri}"]


def this_installation() -> Installation:
    package = os.path.dirname(os.path.realpath(dejavu.__file__))
    # Only metadata beside the package describes it: a checkout can shadow an installed copy.
    distribution = next(iter(metadata.distributions(name=DISTRIBUTION, path=[os.path.dirname(package)])), None)
    if distribution is None:
        checkout = os.path.dirname(os.path.dirname(package))
        return Installation([], f"run `git pull` in the source checkout {checkout}")
    installation = _by_its_installer(distribution)
    origin = parse_json(distribution.read_text("direct_url.json") or "")
    if dig(origin, "vcs_info") is None or not installation.command:
        return installation
    revision = dig(origin, "vcs_info", "requested_revision")
    address = f"{dig(origin, 'vcs_info', 'vcs')}+{dig(origin, 'url')}" + (f"@{revision}" if revision else "")
    again = {"uv": ["--reinstall"], "pipx": []}.get(installation.command[0], ["--force-reinstall"])
    return Installation([], f"run `{command_line([*installation.installing(address), *again])}`")


def _by_its_installer(distribution: metadata.Distribution) -> Installation:
    extras = _extras_present(distribution)
    tools = os.path.dirname(sys.prefix)
    if os.path.exists(os.path.join(sys.prefix, "uv-receipt.toml")):
        command = ["uv", "tool", "install", "--force", "--python", _base_python()]
        return Installation(command, "", {"UV_TOOL_DIR": tools}, extras)
    if _is_pipx():  # Before INSTALLER, where pipx can write "uv".
        return Installation(["pipx", "install", "--force"], "", {"PIPX_HOME": os.path.dirname(tools)}, extras)
    installer = (distribution.read_text("INSTALLER") or "").strip()
    if installer == "uv":
        return Installation(_UV_PIP, extras=extras)
    if installer == "pip":
        return Installation([*_PIP, "--upgrade", *_for_user()], extras=extras)
    return Installation([], f"use {installer or 'the package manager'}, which installed this copy")


def adding_extra(extra: str) -> str:
    """The command that adds it to this copy. It names only the packages: PyPI's `dejavu` is another program."""
    if _is_pipx():
        installer = ["pipx", "inject", os.path.basename(sys.prefix)]
    else:
        installer = [*_PIP, *_for_user()] if find_spec("pip") else _UV_PIP
    return command_line([*installer, *EXTRAS[extra]])


def command_line(command: list[str]) -> str:
    return (powershell_line if sys.platform == "win32" else shell_line)(command)


def _is_pipx() -> bool:
    return os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json"))


def _for_user() -> list[str]:
    user_packages = os.path.realpath(site.getusersitepackages())
    return ["--user"] if is_within(os.path.realpath(dejavu.__file__), user_packages) else []


def _base_python() -> str:
    """The file behind this environment. Given none uv chooses anew, and given a folder it takes any `python3` there."""
    return os.path.join(sys.base_prefix, "python.exe") if sys.platform == "win32" else os.path.realpath(sys.executable)


def _extras_present(distribution: metadata.Distribution) -> tuple[str, ...]:
    """Those whose packages are all there. An installer that starts afresh would drop them."""
    present: dict[str, bool] = {}
    for match in filter(None, map(_OPTIONAL_REQUIREMENT.match, distribution.requires or ())):
        present[match[2]] = present.get(match[2], True) and any(metadata.distributions(name=match[1]))
    return tuple(sorted(extra for extra, is_whole in present.items() if is_whole))


def program_path() -> str:
    launcher = os.path.join(sysconfig.get_path("scripts"), "dejavu")
    return launcher if os.path.exists(launcher) else os.path.dirname(dejavu.__file__)
