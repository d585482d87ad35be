"""One long session, as untidy as real ones are: terse prompts, a correction, a compaction and a failure left open."""

from __future__ import annotations

from dejavu._features.setup.demo.story import DAY, PIPELINE, Story
from dejavu._sources.writers.script import Compact, Delegate, Patch, Read, Reply, Request, Shell, Step, Think

_TESTS = "uv run pytest tests/loaders -q 2>&1 | tail -5"
#: Each loader's name, the column that it got wrong, and what the user said to move on to it.
_LOADERS = (
    ("orders", "placed_at", "ok start with orders. do small commits"),
    ("refunds", "issued_at", "next"),
    ("invoices", "due_at", "continue"),
    ("shipments", "left_at", "yep, shipments now"),
    ("coupons", "ends_at", "same for coupons pls"),
    ("payouts", "paid_at", "keep going, and do small commits"),
)


def _port(number: int, name: str, column: str, prompt: str) -> tuple[Step, ...]:
    path = f"loaders/{name}.py"
    old = f'frame = pd.read_csv(path)\nframe["{column}"] = pd.to_datetime(frame["{column}"])'
    new = "frame = pl.scan_csv(path, try_parse_dates=True)"
    in_utc = f'{new}\nframe = frame.with_columns(pl.col("{column}").dt.replace_time_zone("UTC"))'
    failure = f"E   AssertionError: {column} has no time zone\nFAILED tests/loaders/test_{name}.py::test_schema"
    subject = f"Load {name} with polars"
    return (
        Request(prompt),
        Read(path, old),
        Patch(path, old, new),
        Shell(_TESTS, f"{failure}\n1 failed, 41 passed in 2.1s"),
        Patch(path, new, in_utc),
        Shell(_TESTS, "42 passed in 2.0s"),
        Shell(f'git commit -am "{subject}"', f"[polars {number + 3}e1c0a{number}] {subject}\n 1 file changed"),
        Reply(f"`{name}` is ported and committed. `{column}` needed an explicit zone."),
    )


_PORTS = [_port(number, *loader) for number, loader in enumerate(_LOADERS)]

LONG_STORY = Story("claude", PIPELINE, 2 * DAY + 4, "Port the loaders from pandas to polars", branch="polars", steps=(
    Request("the nightly load needs 14 GB now and gets killed. can we move the loaders from pandas to polars? "
           "one at a time, the output must not change"),
    Think("List the loaders first, and what reads their output."),
    Delegate("List the loaders and their readers", (
        Request("List every module in loaders/ and what imports it."),
        Shell("ls loaders", " ".join(f"{name}.py" for name, _, _ in _LOADERS) + " ledger.py"),
        Reply("Seven loaders. Only `ledger.py` is read by the finance export."),
    )),
    Reply("## Plan\n\n1. Port the six small loaders, one commit each.\n2. Port `ledger` last: finance reads it.\n"
          "3. Measure the peak memory."),
    *(step for port in _PORTS[:3] for step in port),
    Request("no, don't touch the fixtures, they come from production. never edit tests/fixtures"),
    Reply("Understood. The fixtures stay as they are."),
    Compact("Porting loaders to polars. Done: orders, refunds, invoices. The fixtures must not be edited."),
    *(step for port in _PORTS[3:] for step in port),
    Request("now the ledger"),
    Patch("loaders/ledger.py", 'frame = pd.read_csv(path, dtype={"amount": str})', "frame = pl.scan_csv(path)"),
    Shell(_TESTS, "E   AssertionError: total is 1048.2999999, expected 1048.30\n"
                  "FAILED tests/loaders/test_ledger.py::test_total\n1 failed, 41 passed in 2.3s"),
    Reply("Six of seven loaders are ported, and the peak is down to 3.1 GB. `ledger` still fails, since its amounts "
          "are now floats. This should mend it, but I have not run it:\n\n"
          '```python\npl.scan_csv(path, schema_overrides={"amount": pl.Decimal(12, 2)})\n```'),
))  # fmt: skip
