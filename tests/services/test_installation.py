"""The commands that add an extra."""

import sys
import tomllib
from pathlib import Path

import pytest

from dejavu._services import installation


def test_the_extras_are_those_of_the_project():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    assert {name: it for name, it in project["optional-dependencies"].items() if name != "dev"} == installation.EXTRAS


@pytest.mark.parametrize(
    ("marker", "has_pip", "installer"),
    [
        ("pipx_metadata.json", True, "pipx inject tool"),
        ("uv-receipt.toml", False, "uv pip install --python"),
        ("pyvenv.cfg", True, "-m pip install"),
    ],
)
def test_an_extra_is_added_by_its_packages(tmp_path, monkeypatch, marker, has_pip, installer):
    (tmp_path / "tool").mkdir()
    (tmp_path / "tool" / marker).touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "tool"))
    monkeypatch.setattr(installation, "find_spec", lambda name: has_pip)
    monkeypatch.setattr(installation, "command_line", " ".join)
    command = installation.adding_extra("mcp")
    assert installer in command
    assert command.endswith(" mcp>=2.4,<3")
