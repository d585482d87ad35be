"""`self-update`: a wheel is downloaded and checked in full before its installer is started."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from dejavu import __version__
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.files import write_private
from dejavu._base.programs import find_program
from dejavu._base.text.versions import is_newer, numbers_of
from dejavu._features.setup.results import UpdateReport
from dejavu._features.setup.updates.notice import remember
from dejavu._services.installation import Installation, command_line, program_path, this_installation
from dejavu._services.releases import latest_release, verified_wheel

_LOOKUP_SECONDS = 15
_SHOWN_LINES = 8
#: Windows does not let a running program's files be replaced.
_CAN_REPLACE_ITSELF = sys.platform != "win32"


def self_update(env: Environment, only_check: bool, announce: Callable[[str], None]) -> UpdateReport:
    installation = this_installation()
    if not env.release_feed:
        how = (
            installation.advice
            or f"download a newer wheel and run `{command_line(installation.installing('file:///WHEEL'))}`"
        )
        raise DejavuError(f'no release feed is set ("releaseFeed" in {env.config_path}). To update by hand: {how}')
    release = latest_release(env.release_feed, _LOOKUP_SECONDS)
    remember(env, release.version)
    result: UpdateReport = {"current": __version__, "latest": release.version, "updated": False}
    if only_check or not is_newer(release.version, __version__):
        return result
    if not installation.command:
        raise DejavuError(f"dejavu {release.version} is out. To update: {installation.advice}")
    try:
        wheel = _keep(env, *verified_wheel(release))
    except DejavuError as error:
        raise DejavuError(f"{error}; the installation is untouched") from error
    path = program_path()
    _install(env, installation, wheel, announce)
    installed = _run(env, [sys.executable, "-P", "-m", "dejavu", "--version"], wheel.parent).stdout.strip()
    if numbers_of(installed) != numbers_of(release.version):
        raise DejavuError(f"the installer finished, but {path} is not dejavu {release.version}")
    for older in set(wheel.parent.glob("*.whl")) - {wheel}:
        older.unlink()
    return result | {"updated": True, "path": path}


def _keep(env: Environment, name: str, data: bytes) -> Path:
    """uv and pipx remember where a wheel was, and need it to reinstall."""
    path = os.path.join(env.state_folder, "wheels", name)
    write_private(path, data)
    return Path(path)


def _install(env: Environment, installation: Installation, wheel: Path, announce: Callable[[str], None]) -> None:
    command = installation.installing(wheel.as_uri())
    line = command_line(command)
    if not _CAN_REPLACE_ITSELF:
        raise DejavuError(f"the wheel is checked, but a running program cannot be replaced here. Run: {line}")
    program = find_program(env, command[0])
    if not program:
        raise DejavuError(f"dejavu was installed with `{command[0]}`, which is not on the PATH. Run: {line}")
    announce(f"running {line}")
    done = _run(env, [program, *command[1:]], wheel.parent, **installation.variables)
    if done.returncode:
        said = "\n".join(done.stdout.strip().splitlines()[-_SHOWN_LINES:])
        raise DejavuError(f"the installer failed with exit code {done.returncode}:\n{said}")


def _run(env: Environment, command: list[str], folder: Path, **variables: str) -> subprocess.CompletedProcess[str]:
    """Not in the user's folder, where a project's own settings could redirect the installer."""
    return subprocess.run(
        command,
        cwd=folder,
        env=env.variables | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
