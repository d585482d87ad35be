import os
import signal
import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pseudo-terminal that reports its end")
@pytest.mark.parametrize("is_signalled", [True, False])
def test_the_browser_ends_with_its_terminal_and_removes_the_demo(home, is_signalled):
    (temporary := home / "tmp").mkdir()
    master, slave = os.openpty()
    termios = pytest.importorskip("termios")
    termios.tcsetwinsize(slave, (45, 160))
    command, variables = [sys.executable, "-m", "dejavu", "ui", "--demo"], {**os.environ, "TMPDIR": str(temporary)}
    browser = subprocess.Popen(command, env=variables, stdin=slave, stdout=slave, stderr=slave, start_new_session=True)
    try:
        os.close(slave)
        shown = b""
        while b" prompt" not in shown:
            shown += os.read(master, 65536)
        assert any(temporary.rglob("*.jsonl"))
        if is_signalled:
            browser.send_signal(signal.SIGHUP)
        os.close(master)
        browser.wait(30)
    finally:
        browser.kill()
    # A refresh that was under way can leave an empty index behind.
    assert not any(temporary.rglob("*.jsonl"))
