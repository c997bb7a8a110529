"""Desktops start side by side, fail by name, and leave nothing behind."""

import asyncio
import concurrent.futures
import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from handrail_drivers.desktop.driver import Desktop
from handrail_sandbox.errors import DriverError
from support.desktop import alive, button, command_line, eventually, lamp, panel, processes_of, rounds

STUBBORN = "sh -c 'trap \"\" TERM HUP; setsid sleep 600 & exec xterm'"
HOLDER = """
import asyncio, sys
from handrail_drivers.desktop.driver import Desktop

async def main():
    async with Desktop(sys.argv[1], confine=sys.argv[2] == "True") as desktop:
        print(*desktop.environment.values(), flush=True)
        try:
            await asyncio.sleep(600)
        finally:
            print((await desktop.observe()).location, flush=True)

asyncio.run(main())
"""


def traces(display, authority):
    return [path for path in (Path(f"/tmp/.X11-unix/X{display[1:]}"), Path(authority).parent) if path.exists()]


def x_server(desktop):
    return next(process for process in processes_of(desktop) if command_line(process)[0].endswith("Xvfb"))


async def test_four_start_at_once_and_three_go_on_when_one_is_killed(tmp_path):
    async with contextlib.AsyncExitStack() as stack:
        desktops = await asyncio.gather(*map(stack.enter_async_context, [panel(tmp_path) for _ in range(4)]))
        assert len({desktop.environment["DISPLAY"] for desktop in desktops}) == 4
        x_server(desktops[0]).kill()
        with pytest.raises(DriverError, match=r"X server was killed(.|\n)*application python3"):
            await desktops[0].click(*button("instant"))
        for clicks, desktop in enumerate(desktops[1:], 1):
            for _ in range(clicks):
                await desktop.click(*button("instant"))
        assert [await lamp(desktop) for desktop in desktops[1:]] == [1, 2, 3]
    assert not traces(*desktops[0].environment.values())


async def test_a_stale_lock_file_is_no_obstacle(monkeypatch):
    number = 30_000 + os.getpid() % 20_000
    monkeypatch.setattr("handrail_sandbox.display.NUMBERS", [number])
    lock = Path(f"/tmp/.X{number}-lock")
    with lock.open("x") as file:
        file.write(f"{os.getpid():10}\n")
    try:
        async with Desktop("xterm -T up") as desktop:
            assert desktop.environment["DISPLAY"] == f":{number}"
    finally:
        lock.unlink()


def test_two_displays_work_from_different_threads(tmp_path):
    async def use(clicks):
        async with panel(tmp_path / str(clicks)) as desktop:
            for _ in range(clicks):
                await desktop.click(*button("instant"))
            return await lamp(desktop)

    for clicks in "23":
        (tmp_path / clicks).mkdir()
    with concurrent.futures.ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda clicks: asyncio.run(use(clicks)), [2, 3])) == [2, 3]


async def test_twenty_starts_and_stops_leave_nothing():
    for round_ in range(rounds(20)):
        async with Desktop("xterm", confine=bool(round_ % 2)) as desktop:
            processes = processes_of(desktop)
            descriptors = [link.readlink() for link in Path("/proc/self/fd").iterdir() if link.exists()]
        assert len(processes) >= 6
        assert not alive(processes)
        assert not traces(*desktop.environment.values())
        if not round_:
            at_first = len(descriptors)
    assert len(descriptors) <= at_first + 3


@pytest.mark.parametrize("confine", [True, False])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
async def test_nothing_outlives_a_signal_to_the_process_group(number, confine):
    command = [sys.executable, "-c", HOLDER, STUBBORN, str(confine)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as holder:
        display, authority = holder.stdout.readline().split()
        processes = psutil.Process(holder.pid).children(recursive=True)
        assert ["sleep", "600"] in map(command_line, processes)
        os.killpg(holder.pid, number)
        if number == signal.SIGINT:  # the desktop is still there for Python to close in order
            assert holder.stdout.readline().strip()
    assert await eventually(lambda: not alive(processes) and not traces(display, authority))


async def test_a_cancelled_start_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    starting = asyncio.create_task(Desktop("sleep 600").__aenter__())

    def ours():
        return [child for child in psutil.Process().children() if str(tmp_path) in " ".join(command_line(child))]

    assert await eventually(lambda: len(ours()) == 3)
    starting.cancel()
    with pytest.raises(asyncio.CancelledError):
        await starting
    assert not ours()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("confine", [True, False])
async def test_a_launcher_that_forks_and_exits_works(confine):
    async with Desktop("sh -c '(sleep 0.5; exec xterm -T late -e cat) & exit 0'", confine=confine) as desktop:
        await desktop.type("still here")
        assert (await desktop.observe()).location == "late"


async def test_a_window_that_closes_again_at_once_was_a_splash_screen():
    async with Desktop("sh -c '(xterm -e sleep 0.1; sleep 0.5; exec xterm -T main -e cat) &'") as desktop:
        assert (await desktop.observe()).location == "main"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"app": "no-such-program --flag"}, "'no-such-program' was not found"),
        ({"app": "sh -c 'echo no licence >&2; exit 3'"}, r"status 3.*\n.*no licence"),
        ({"app": "LANG=C xterm"}, "put `env` before it"),
        ({"app": "sh -c 'kill -SEGV $$'"}, "Segmentation fault"),
        ({"app": "echo only text", "confine": False}, r"status 0.*\nonly text\n.*xterm -e"),
        ({"app": "sh -c 'echo loading; sleep 600'", "start_seconds": 1}, r"no window in 1 s.*\nloading"),
        ({"display": ":59999"}, ":59999 cannot be opened"),
    ],
)
async def test_a_failed_start_is_named(options, message):
    with pytest.raises(DriverError, match=message):
        async with Desktop(**options):
            pass


async def test_a_crash_is_an_error_with_the_last_output(tmp_path):
    async with panel(tmp_path) as desktop:
        with pytest.raises(DriverError, match=r"status 1.*\n.*the ledger is corrupt"):
            await desktop.click(*button("crash"))


async def test_quitting_is_an_error_only_when_more_input_follows(tmp_path):
    async with panel(tmp_path) as desktop:
        await desktop.click(*button("quit"))
        assert "has exited" in str((await desktop.observe()).notes[-1])
        with pytest.raises(DriverError, match="exited with status 0"):
            await desktop.type("more")


async def test_a_frozen_server_is_an_error_and_still_closes(monkeypatch):
    async with Desktop("xterm") as desktop:
        monkeypatch.setattr("handrail_drivers.desktop.thread.FROZEN_SECONDS", 1)
        processes = processes_of(desktop)
        x_server(desktop).suspend()
        with pytest.raises(DriverError, match="frozen"):
            await desktop.click(1, 1)
    assert not alive(processes)
