import json

import pytest

from dejavu._base.credentials.detector import find_secrets, mask_secrets
from dejavu._base.credentials.naming import fingerprint, preview
from dejavu._base.credentials.shapes import SHAPES
from dejavu._base.text.needles import Needles
from features.scrub.planted import generated, private_key, token, tokens

SETTINGS = [
    "{}",
    "é {}.",
    'export KEY="{}"',
    "`{}`",
    "a\\n{}\\nb",
    "?key%3D{}&x",
    "\x1b[32m{}\x1b[0m",
    "Bearer {}",
    "({})",
]


def found(text):
    return [(secret.kind, secret.value) for secret in find_secrets(text)]


def test_every_shape_is_found_whole_wherever_it_stands():
    assert {kind for kind, _ in tokens()} == {kind for kind, *_ in SHAPES}
    for seed, setting in enumerate(SETTINGS * 3):
        for kind, value in tokens(seed):
            assert found(setting.format(value)) == [(kind, value)]


@pytest.mark.parametrize(
    ("kind", "setting"),
    [
        ("url-password", "postgres://app:{}@db.internal:5432/shop"),
        ("url-password", "redis://:{}@cache"),
        ("assignment", "AWS_SECRET_ACCESS_KEY={}"),
        ("assignment", "  apiKey: '{}',"),
        ("assignment", 'client_secret = "{}"'),
        ("assignment", json.dumps(json.dumps('"password": "{}"'))),
        ("authorization-header", "curl -H 'Authorization: Bearer {}'"),
        ("authorization-header", "Authorization: Basic {}"),
    ],
)
def test_credentials_without_a_shape_are_known_by_their_place(kind, setting):
    for value in (generated(32, seed) for seed in range(25)):
        assert found(setting.format(value)) == [(kind, value)]


def test_a_private_key_is_found_plain_escaped_numbered_and_cut_short():
    key = private_key()
    numbered = "\n".join(f"{at:6}→{line}" for at, line in enumerate(key.split("\n")))
    for text in (key, json.dumps(key), numbered, key[:170]):
        assert [kind for kind, _ in found(text)] == ["private-key"]
        assert not any(line in mask_secrets(text) for line in key.split("\n")[1:-1])


@pytest.mark.parametrize(
    "text",
    [
        "AKIA" + "IOSFODNN7EXAMPLE", "ghp_" + "x" * 36, "sk-ant-api03-" + "your_key_here" * 4, "task-" + generated(48),
        "postgres://user:password@localhost", "https://user:${TOKEN}@host", "postgres://app:<password>@db",
        "http://localhost:8080/a@b", "api_key = os.environ['SERVICE_API_KEY']", "token = get_access_token_for_user()",
        "secret: kubernetes-dashboard-certs", "password = DEFAULT_ADMIN_PASSWORD", f"nextPageToken: {generated()}",
        f"sha256: {generated(64)}", f"public_key = {generated()}", "max_tokens = 1234567890123456",
        "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----", "Bearer authentication-is-required-here",
    ],
)  # fmt: skip
def test_examples_names_and_hashes_are_no_credentials(text):
    assert found(text) == []


def test_masking_keeps_all_other_text():
    text = f"日本語 \ud83d {token()} and {token('jwt')}!"
    assert mask_secrets(text) == "日本語 \ud83d [redacted github-token] and [redacted jwt]!"


def test_a_preview_gives_away_little_and_a_fingerprint_never_changes():
    assert all(len(preview(kind, value)) <= min(12, len(value) // 2) for kind, value in tokens())
    assert fingerprint("abc") == "ba7816bf8f01"


@pytest.mark.parametrize("piece", ["sk-proj-", "-eyJ", "token=", "://a:", "-----BEGIN PRIVATE KEY-----"])
def test_a_long_run_of_openings_is_no_private_key(piece):
    assert "private-key" not in dict(found(piece * (100_000 // len(piece))))


@pytest.mark.parametrize("line_break", ["\n", "\\n", "\\\\n", "\\\\\\\\n"])
def test_a_header_before_short_lines_is_no_key(line_break):
    lines = line_break.join(map(str, range(400)))
    assert found(f"-----BEGIN PRIVATE KEY-----{line_break}{lines}") == []
    assert len(found(f"-----BEGIN PRIVATE KEY-----\n{generated(64)}" + "\\" * 400 + lines)) == 1


@pytest.mark.parametrize("count", [3, 300])
def test_needles_are_found_however_many_there_are(count):
    values = ["ghp_" + generated(36, seed) for seed in range(count)]
    needles = Needles([*values, values[1][:9]])
    assert needles.found_in(f"x{values[1]}y") == [values[1], values[1][:9]]
    assert needles.found_in("y" + values[2][1:]) == []
