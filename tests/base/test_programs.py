import os
import sys

from dejavu._base.environment import Environment
from dejavu._base.programs import find_program


def plant(folder):
    folder.mkdir(exist_ok=True)
    path = folder / ("claude.cmd" if sys.platform == "win32" else "claude")
    path.write_text("")
    path.chmod(0o755)
    return str(path)


def test_a_program_in_the_repository_is_never_found(home):
    plant(home)
    plant(home / "bin")
    relative = ["", ".", "bin"]
    assert find_program(Environment({"PATH": os.pathsep.join(relative)}), "claude") == ""
    installed = plant(home / "installed")
    assert (
        find_program(Environment({"PATH": os.pathsep.join([*relative, str(home / "installed")])}), "claude")
        == installed
    )
