"""The main screens, on the demo. After a deliberate change, `make screenshots` saves them again."""

import time

import pytest

from ui.screenshots import SHOTS, SNAPSHOTS, snapshot_of, staged


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the screens show UTC")
@pytest.mark.parametrize("name", [name for name, shot in SHOTS.items() if shot.snapshot])
async def test_the_screen_is_as_saved(home, name):
    time.tzset()
    async with staged(name, home) as ui:
        assert snapshot_of(ui) == (SNAPSHOTS / f"{name}.txt").read_text("utf-8")
