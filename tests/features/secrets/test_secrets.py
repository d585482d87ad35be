import base64
import json
from pathlib import Path

import pytest

from dejavu._base.credentials.naming import fingerprint
from features.scrub.planted import generated, private_key, token, tokens
from features.scrub.traces import AGENTS, agents_files, events, holding, leaky
from stores import hermes, opencode
from stores.claude import Claude
from stores.pi import Pi
from stores.writing import execute, write_json, write_text


@pytest.mark.parametrize("agent", AGENTS)
def test_a_token_is_grouped_masked_and_located_in_dialogue_thinking_commands_and_output(home, cli, agent):
    locator = leaky(home, agent, secret=token())
    ran = cli("secrets", "--json")
    (finding,) = ran.json["findings"]
    assert (finding["kind"], finding["fingerprint"]) == ("github-token", fingerprint(token()))
    assert [(it["path"], it["event"]) for it in finding["locations"]] == [(locator, number) for number in range(5)]
    assert finding["locations"][0]["context"] == f"The passphrase is {finding['preview']}"
    assert token()[10:-4] not in ran.out + cli("secrets").out


def test_every_planted_token_is_found_and_no_context_shows_a_neighbour(home, cli):
    planted = [value for _, value in tokens()]
    Claude(home).shell("env", " ".join(planted))
    ran = cli("secrets", "--json")
    assert {it["fingerprint"] for it in ran.json["findings"]} == set(map(fingerprint, planted))
    assert not [value for value in planted if value[-14:] in ran.out]


def test_what_no_event_shows_is_found_without_an_event_number(home, cli):
    log = (
        Claude(home).prompt("see @.env").row("attachment", attachment={"type": "file", "content": f"A=1\nB={token()}"})
    )
    output = write_text(log.path.with_suffix("") / "tool-results/a.txt", token("jwt"))
    attached = {"name": ".env", "mime": "text/plain", "data": base64.b64encode(token("npm-token").encode()).decode()}
    opencode.write_v2_session(home, "ses_1", [{"type": "user", "text": "see", "files": [attached]}])
    execute(opencode.database_path(home), "INSERT INTO credential VALUES (?)", token("openai-key"))
    write_json(home / ".claude/.credentials.json", {"key": token("anthropic-key")})

    findings = {it["kind"]: it["locations"] for it in cli("secrets", "--json").json["findings"]}

    assert {kind: [(it["path"], it.get("event")) for it in places] for kind, places in findings.items()} == {
        "github-token": [(str(log), None)],
        "jwt": [(output, None)],
        "npm-token": [(str(opencode.database_path(home)), None)],
    }
    assert findings["github-token"][0]["context"].startswith("B=gi")


def test_filters_narrow_it_and_an_excluded_project_is_left_out(home, cli):
    Claude(home, 1, cwd="/work/old", start="2025-01-01T00:00:00").prompt(token(seed=1))
    Pi(home, 2, cwd="/work/new").prompt(token(seed=2))
    hermes.write_session(home, "h1", [("user", token(seed=3))], cwd="/work/private")

    def seen(*words):
        return [it["fingerprint"] for it in cli("secrets", *words, "--json").json["findings"]]

    old, new, private = (fingerprint(token(seed=seed)) for seed in (1, 2, 3))
    assert seen() == [new, private, old]
    assert seen("-s", "claude") == seen("-p", "old") == seen("--until", "2025-06-01") == [old]
    write_json(home / ".config/dejavu/config.json", {"excludedProjects": ["/work/private"]})
    assert seen() == [new, old]


@pytest.mark.parametrize(
    ("text", "part"),
    [(token(), token()), (private_key(), private_key()[100:130]), ("https://me:Zq7!x@host/", "Zq7!x")],
    ids=["token", "private key", "short password"],
)
def test_a_finding_is_scrubbed_by_its_fingerprint(home, cli, text, part):
    log = Claude(home).prompt(f"keep\n{text}").shell("cat key.json", json.dumps({"key": text}))
    Pi(home).prompt(text).reply(other := f"token = {generated()}")
    before = agents_files(home)
    name = next(it["fingerprint"] for it in cli("secrets", "--json").json["findings"] if len(it["locations"]) == 3)
    assert "--yes" in cli("secrets", "--scrub", name).err and agents_files(home) == before

    ran = cli("secrets", "--scrub", name[:8], "--yes", "--json")

    assert len(ran.json["changedFiles"]) == 2 and part not in ran.out
    assert all(Path(path).is_relative_to(ran.json["backup"]) for path in holding(home, part))
    assert events(log)[0].text.startswith("keep")
    assert [it["fingerprint"] for it in cli("secrets", "--json").json["findings"]] == [fingerprint(other[8:])]


def test_an_archived_session_is_listed_once_its_original_is_gone(home, cli):
    log = Claude(home).prompt(f"use {token()}")
    cli("archive", "save")
    assert [it["path"] for it in cli("secrets", "--json").json["findings"][0]["locations"]] == [str(log)]
    log.path.unlink()
    (finding,) = cli("secrets", "--json").json["findings"]
    assert [(it["archived"], it["event"]) for it in finding["locations"]] == [(True, 0)]
    cli("secrets", "--scrub", finding["fingerprint"], "--yes", "--no-backup")
    assert not holding(home, token()) and events(log.id)[0].text == "[redacted]"


def test_no_history_an_unreadable_file_and_bad_flags(home, cli):
    assert cli("secrets").out == "No secrets found.\n"
    damaged = Path(f"{Pi(home).prompt('hi')}.gz")
    damaged.write_bytes(b"\x1f\x8b\x08 broken")
    assert [it["path"] for it in cli("secrets", "--json").json["skippedStores"]] == [str(damaged)]
    assert "no findings have that fingerprint" in cli("secrets", "--scrub", "0123456789ab").err
    assert "--yes needs --scrub" in cli("secrets", "--yes").err


def test_what_only_the_archived_copy_of_a_live_session_holds_is_found(home, cli):
    log = Claude(home).prompt("hello")
    output = write_text(log.path.with_suffix("") / "tool-results/a.txt", token())
    cli("archive", "save")
    Path(output).unlink()
    (finding,) = cli("secrets", "--json").json["findings"]
    assert [it["path"] for it in finding["locations"]] == list(holding(home, token()))


def test_no_context_shows_a_secret_that_only_its_company_gives_away(home, cli):
    other_half = generated(40)
    log = Claude(home).prompt(f"{token('aws-access-key')},{other_half}").prompt("postgres://app:Zq7tiger@db/x")
    log.prompt(f"log in with Zq7tiger, then {token()}")
    ran = cli("secrets", "--json")
    assert len(ran.json["findings"]) == 3 and other_half[4:14] not in ran.out and "Zq7tiger" not in ran.out


def test_a_password_that_is_a_plain_name_is_scrubbed_only_from_urls(home, cli):
    log = Claude(home).prompt("fix the payments page\npostgres://app:payments@db/x")
    cli("secrets", "--scrub", fingerprint("payments"), "--yes")
    assert events(log)[0].text == "fix the payments page"


@pytest.mark.parametrize("flag", ["--branch", "--pr"])
def test_a_scrub_refuses_a_filter_that_would_not_narrow_it(cli, flag):
    assert f"cannot be combined with {flag}" in cli("secrets", "--scrub", "0123456789ab", flag, "12").err
