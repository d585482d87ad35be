"""Where desktop apps and the editors that derive from VS Code keep their data, and the command that starts each."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection

from dejavu._base.environment import Environment
from dejavu._sources.files import may_exist

#: By the name of the editor's folder.
PROGRAMS = {
    "Code": "code",
    "Code - Insiders": "code-insiders",
    "VSCodium": "codium",
    "Code - OSS": "code-oss",
    "Cursor": "cursor",
    "Windsurf": "windsurf",
}
#: The folder in the home of each editor's server, which runs its extensions over SSH, in WSL and in containers.
_SERVERS = {
    ".vscode-server": "Code",
    ".vscode-remote": "Code",
    ".openvscode-server": "Code",
    ".vscode-server-insiders": "Code - Insiders",
    ".vscodium-server": "VSCodium",
    ".cursor-server": "Cursor",
    ".windsurf-server": "Windsurf",
}
_CODE_SERVER = "code-server"
_FLATPAKS = ("com.visualstudio.code", "com.vscodium.")
_PORTABLE = "user-data"
#: Where each system has its apps' data: any variable that moves it, and the folders below the home.
_ROOTS = {
    "linux": ("XDG_CONFIG_HOME", ".config"),
    "darwin": ("", "Library", "Application Support"),
    "win32": ("APPDATA", "AppData", "Roaming"),
}


def app_folders(env: Environment, apps: Collection[str]) -> list[str]:
    """The data folders of these apps that exist, this system's first. A home that was synced may come from any."""
    roots = [_own_root(env)]
    in_home = env.names_in(env.home)
    for variable, *below in _ROOTS.values():
        if env.get(variable) or below[0] in in_home:
            roots.append(env.path(variable, *below))
    if env.get("VSCODE_APPDATA"):
        roots.append(env.path("VSCODE_APPDATA"))
    roots += [os.path.join(folder, "config") for folder in flatpak_folders(env)]
    return [os.path.join(root, app) for root in dict.fromkeys(roots) for app in apps if app in env.names_in(root)]


def flatpak_folders(env: Environment) -> list[str]:
    """The folder of each editor from Flatpak. Its `config` and `data` stand in for the XDG folders."""
    if ".var" not in env.names_in(env.home):
        return []
    apps = os.path.join(env.home, ".var", "app")
    return [os.path.join(apps, name) for name in sorted(env.names_in(apps)) if name.startswith(_FLATPAKS)]


def usual_user_folder(env: Environment, editor: str) -> str:
    """Where an ordinary install on this system has it, whether or not it exists."""
    return os.path.join(_own_root(env), editor, "User")


def user_folders(env: Environment, editors: Collection[str]) -> list[str]:
    """The `User` folder of each install of these editors that seems to be there, and then of each of their servers."""
    folders = app_folders(env, editors)
    in_home = env.names_in(env.home)
    servers = [os.path.join(env.home, name) for name in _SERVERS if name in in_home and _SERVERS[name] in editors]
    if "Code" in editors:
        if env.get("VSCODE_PORTABLE"):
            folders.append(os.path.join(env.path("VSCODE_PORTABLE"), _PORTABLE))
        if env.get("VSCODE_AGENT_FOLDER"):
            servers.append(env.path("VSCODE_AGENT_FOLDER"))
        code_server = os.path.join(env.path("XDG_DATA_HOME", ".local", "share"), _CODE_SERVER)
        folders += [code_server] if may_exist(env, code_server) and env.names_in(code_server) else []
    folders += [os.path.join(server, "data") for server in servers]
    return [os.path.join(folder, "User") for folder in dict.fromkeys(folders)]


def is_on_server(path: str) -> bool:
    """Whether a server's `User` folder holds the path. The window was then on another machine, or in a browser."""
    return os.path.basename(_install_of(path)) in ("data", _CODE_SERVER)


def program_of(path: str) -> str:
    """The command of the editor whose `User` folder holds the path; VS Code's for a path outside any.

    It is "" for a server, a Flatpak and a portable install: the usual command would start another, without the chat.
    """
    install = _install_of(path)
    name = os.path.basename(install)
    if is_on_server(path) or name == _PORTABLE or f"{os.sep}.var{os.sep}app{os.sep}" in install:
        return ""
    return PROGRAMS.get(name, "code")


def _install_of(path: str) -> str:
    return (path + os.sep).rpartition(f"{os.sep}User{os.sep}")[0]


def _own_root(env: Environment) -> str:
    return env.path(*_ROOTS.get(sys.platform, _ROOTS["linux"]))
