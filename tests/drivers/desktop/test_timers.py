import math
import subprocess
import sys
import time

import pytest

from handrail_drivers.desktop.timers import next_timer
from support.desktop import eventually


@pytest.mark.parametrize(
    ("sleep", "seconds"),
    [
        ("select.poll().poll(500_000)", 500),
        ("select.select([], [], [], 500)", 500),
        ("select.epoll().poll(500)", 500),
        ("threading.Event().wait(500)", 500),
        ("select.poll().poll()", math.inf),
        ("threading.Event().wait()", math.inf),
    ],
)
async def test_the_timeout_of_each_kind_of_event_loop_is_read(sleep, seconds):
    program = f"import select, threading; print(flush=True); {sleep}"
    with subprocess.Popen([sys.executable, "-S", "-c", program], stdout=subprocess.PIPE) as sleeper:
        try:
            sleeper.stdout.readline()
            right = pytest.approx(seconds, abs=30)
            assert await eventually(lambda: (next_timer(sleeper.pid) or 0) - time.monotonic() == right)
        finally:
            sleeper.kill()
