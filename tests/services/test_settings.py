import json
import os

import pytest

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._services.model_settings import model_settings
from dejavu._services.models import Model


def settings(home, config=None, variables=(), **flags):
    if config is not None:
        (home / ".config/dejavu").mkdir(parents=True)
        (home / ".config/dejavu/config.json").write_text(config if isinstance(config, str) else json.dumps(config))
    env = Environment({**os.environ, **dict(variables)})
    model = Model(env, model_settings(env, **flags))
    return model.transport, model.settings.provider, model.settings.id, model.settings.effort


def test_each_setting_comes_from_its_flag_else_its_variable_else_the_file(home):
    config = {"query": {"harness": "ruddr", "model": "claude/file", "effort": "low"}, "unknown": 1}
    variables = {"DEJAVU_QUERY_MODEL": "pi/some/variable", "DEJAVU_QUERY_EFFORT": "high"}
    assert settings(home, config, variables, effort="xhigh") == ("ruddr", "pi", "some/variable", "xhigh")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({}, ("codex", "codex", "gpt-6-luna", "medium")),
        ({"model": "codex/other"}, ("codex", "codex", "other", "medium")),
        ({"harness": "ruddr"}, ("ruddr", "codex", "gpt-6-luna", "medium")),
        ({"harness": "ruddr", "model": "claude/id"}, ("ruddr", "claude", "id", None)),
        ({"model": "acme/id"}, ("pi", "acme", "id", None)),
    ],
)
def test_routes(home, flags, expected):
    assert settings(home, **flags) == expected


@pytest.mark.parametrize(
    "flags",
    [
        {"harness": "other"}, {"model": " "}, {"model": "-x"}, {"model": "codex/"}, {"model": "codex/-x"},
        {"effort": ""}, {"effort": "-x"}, {"effort": 'a"b'}, {"effort": "low\n"},
        {"harness": "ruddr", "model": "acme/id"}, {"model": "acme/id", "effort": "low"},
    ],
)  # fmt: skip
def test_bad_settings(home, flags):
    with pytest.raises(DejavuError):
        settings(home, **flags)


@pytest.mark.parametrize("config", ["{", "[]", {"query": 1}, {"query": {"model": 1}}])
def test_a_bad_file_is_named_even_if_flags_set_everything(home, config):
    with pytest.raises(DejavuError, match=r"config\.json"):
        settings(home, config, harness="codex", model="m", effort="low")
