"""What a container changes, stood in for by bubblewrap's namespaces."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil

from handrail_drivers.actions import Click
from handrail_drivers.desktop.driver import Desktop
from support.desktop import button, chromium, eventually, lamp, panel_command, panel_text

CONTAINER = ["bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent"]
HEAVY_PAGE = """<body style="margin: 0"><script>
for (let n = 0; n < 12; n++) {
  const canvas = Object.assign(document.createElement("canvas"), {width: 2000, height: 2000});
  canvas.style = "position: fixed; will-change: transform";
  Object.assign(canvas.getContext("2d"), {fillStyle: "rgb(0, 128, 0)"}).fillRect(0, 0, 2000, 2000);
  document.body.append(canvas);
}
</script>"""
BOTH_DRIVERS = """
import asyncio, io, json, sys
from PIL import Image
from handrail_drivers.browser.driver import Browser
from handrail_drivers.desktop.driver import Desktop

async def main():
    for driver in (Browser(sys.argv[1]), Desktop(json.loads(sys.argv[2]), confine=False)):
        async with driver:
            for _ in range(10):
                await driver.click(600, 400)
                colour = Image.open(io.BytesIO(await driver.screenshot())).getpixel((600, 400))[:3]
                if colour == (0, 128, 0):
                    break
                await driver.wait()
            print(colour)

asyncio.run(main())
"""


def test_chromium_works_in_64_mb_of_shared_memory(site):
    url = site.page(HEAVY_PAGE)
    small = ["--size", str(64 << 20), "--perms", "1777", "--tmpfs", "/dev/shm"]
    words = json.dumps([*chromium(url), "--no-sandbox"])
    printed = subprocess.check_output([*CONTAINER, *small, sys.executable, "-c", BOTH_DRIVERS, url, words], text=True)
    assert printed.splitlines() == ["(0, 128, 0)"] * 2


async def test_a_desktop_in_another_container_is_driven_through_the_shared_socket(tmp_path, monkeypatch):
    number = 50_000 + os.getpid() % 9_000
    link = Path(f"/tmp/.X11-unix/X{number}")
    serve = [sys.executable, "-m", "handrail_drivers.desktop", f":{number}", *panel_command(tmp_path)]
    monkeypatch.setenv("HANDRAIL_CONFINE", "false")
    monkeypatch.setenv("XAUTHORITY", f"{link}.cookie")
    with psutil.Popen([*CONTAINER, "--unshare-net", "--unshare-ipc", "--unshare-uts", *serve]) as container:
        try:
            assert await eventually(link.exists, 60)
            async with Desktop(display=f":{number}") as desktop:
                await desktop.type(text := "".join(map(chr, range(0x4E00, 0x4E64))))
                assert await panel_text(desktop, tmp_path) == text
                await desktop.click(*button("compute"))
                assert await lamp(desktop) == 1
                await desktop.perform(Click(x=button("quit")[0], y=button("quit")[1]))
            assert container.wait(30) == 1
        finally:
            container.is_running() and container.kill()
    assert not link.is_symlink()


async def test_a_served_desktop_stops_cleanly_with_its_container():
    link = Path(f"/tmp/.X11-unix/X{60_000 + os.getpid() % 5_000}")
    with subprocess.Popen([sys.executable, "-m", "handrail_drivers.desktop", f":{link.name[1:]}", "xterm"]) as server:
        ready = await eventually(link.exists, 60)
        server.terminate()
    assert (ready, server.returncode, link.is_symlink(), link.with_suffix(".cookie").exists()) == (
        True,
        0,
        False,
        False,
    )
