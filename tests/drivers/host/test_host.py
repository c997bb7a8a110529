"""`Host`, with a private desktop standing in for the user's screen. The input suite covers the nine actions."""

import asyncio
import gc
import subprocess
import sys

import pytest

from handrail_drivers.desktop.x11.pointer import X11Pointer
from handrail_drivers.desktop.x11.windows import X11Windows
from handrail_drivers.host.driver import Host
from handrail_sandbox.errors import DriverError
from support.desktop import TEXT_BOX, button, connected, eventually, held_down, lamp, on, panel, panel_text


@pytest.fixture
async def screen(tmp_path, monkeypatch):
    async with panel(tmp_path) as desktop:
        for name, value in desktop.environment.items():
            monkeypatch.setenv(name, value)
        yield desktop


def push_pointer(screen, position):
    with connected(screen) as x:
        X11Pointer(x).move(position)


async def test_the_pointer_in_a_corner_stops_everything(screen):
    async with Host() as host:
        await host.click(0, 0)  # our own visit to a corner is not the signal
        await host.click(*button("instant"))
        typing = asyncio.create_task(host.type("LINE\n" * 20_000))
        await asyncio.sleep(0.3)
        push_pointer(screen, (1279, 799))
        with pytest.raises(DriverError, match="fail-safe"):
            await typing
        assert held_down(screen) == ([], 0)
        push_pointer(screen, TEXT_BOX)
        with pytest.raises(DriverError, match="fail-safe"):
            await host.click(*button("instant"))
    assert await lamp(screen) == 2


async def test_the_focus_returns_after_a_person_answered_in_the_terminal(screen, tmp_path):
    with connected(screen) as x, subprocess.Popen(["xterm", "-T", "Terminal", "-e", "cat"]) as process:
        try:
            windows = X11Windows(x)
            assert await eventually(lambda: windows.title() == "Terminal")
            application, terminal = windows.shown()
            windows.activate(application)
            assert await eventually(lambda: windows.title() == "Panel")
            async with Host() as host:
                await host.type("before ")
                await host.observe()
                windows.activate(terminal)
                assert await eventually(lambda: windows.title() == "Terminal")
                await host.observe()
                await host.type("after")
                assert await panel_text(host, tmp_path) == "before after"
        finally:
            process.kill()


async def test_without_xtest_text_is_pasted_and_the_clipboard_restored(screen, tmp_path, monkeypatch):
    monkeypatch.setattr("handrail_drivers.host.driver.USES_X11", False)
    monkeypatch.setattr("handrail_drivers.host.windows._mac_programs", list)
    subprocess.run(["xclip", "-selection", "clipboard"], input=b"the user's own", check=True)
    async with Host() as host:
        await host.type(text := "plain 1\na<b>c Zoë 東京\tend")
        assert await panel_text(screen, tmp_path) == text
        await host.click(*button("later"))
        while not await lamp(host):
            await host.wait()
    assert on(screen, "xclip", "-selection", "clipboard", "-o") == "the user's own"


async def test_each_start_leaves_no_classes_behind(screen):
    counts = []
    for _ in range(5):
        async with Host():
            gc.collect()
            counts.append(sum(type(each) is type and each.__module__ == "Xlib.display" for each in gc.get_objects()))
    assert counts[-1] <= max(counts[:2])


async def test_a_missing_screen_or_extra_is_named(screen, monkeypatch, tmp_path):
    (tmp_path / "Xlib.py").write_text("raise ImportError")
    program = """
import asyncio
from handrail_drivers.host.driver import Host
asyncio.run(Host().__aenter__())
"""
    failed = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert "[host]" in failed.stderr.splitlines()[-1]
    monkeypatch.delenv("DISPLAY")
    with pytest.raises(DriverError, match="DISPLAY is not set"):
        await Host().__aenter__()
