"""How this copy of dejavu was installed, and so how it is updated."""

from __future__ import annotations

import os
import re
import site
import sys
import sysconfig
from dataclasses import dataclass, field
from importlib import metadata

import dejavu
from dejavu._base.paths import is_within
from dejavu._services.replies import dig, parse_json

DISTRIBUTION = "dejavu-sessions"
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
    origin = parse_json(distribution.read_text("direct_url.json") or "")
    installer = distribution.read_text("INSTALLER")
    if dig(origin, "vcs_info") is not None:
        return Installation([], "repeat the install from its git address, forcing a reinstall")

    extras = _extras_present(distribution)
    tools = os.path.dirname(sys.prefix)
    if os.path.exists(os.path.join(sys.prefix, "uv-receipt.toml")):
        command = ["uv", "tool", "install", "--force", "--python", sys.base_prefix]  # Or uv would choose anew.
        return Installation(command, "", {"UV_TOOL_DIR": tools}, extras)
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):  # Before INSTALLER, where pipx can write "uv".
        return Installation(["pipx", "install", "--force"], "", {"PIPX_HOME": os.path.dirname(tools)}, extras)
    if (installer := (installer or "").strip()) == "uv":
        return Installation(["uv", "pip", "install", "--python", sys.executable], extras=extras)
    if installer == "pip":
        for_user = ["--user"] if is_within(package, os.path.realpath(site.getusersitepackages())) else []
        return Installation([sys.executable, "-P", "-m", "pip", "install", "--upgrade", *for_user], extras=extras)
    return Installation([], f"use {installer or 'the package manager'}, which installed this copy")


def _extras_present(distribution: metadata.Distribution) -> tuple[str, ...]:
    """Those whose packages are all there. An installer that starts afresh would drop them."""
    present: dict[str, bool] = {}
    for match in filter(None, map(_OPTIONAL_REQUIREMENT.match, distribution.requires or ())):
        present[match[2]] = present.get(match[2], True) and any(metadata.distributions(name=match[1]))
    return tuple(sorted(extra for extra, is_whole in present.items() if is_whole))


def program_path() -> str:
    launcher = os.path.join(sysconfig.get_path("scripts"), "dejavu")
    return launcher if os.path.exists(launcher) else os.path.dirname(dejavu.__file__)
