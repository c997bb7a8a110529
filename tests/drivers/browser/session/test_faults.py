import asyncio
import contextlib
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from handrail_drivers.actions import Drag
from handrail_drivers.browser.driver import Browser
from handrail_drivers.values import Point
from handrail_sandbox.errors import DriverError, UsageError

HOLDER = """
import asyncio, sys
from handrail_drivers.browser.driver import Browser
async def main():
    async with Browser(sys.argv[1]) as browser:
        try:
            print("ready", flush=True)
            await asyncio.Event().wait()
        finally:
            print(await browser.text(), flush=True)
asyncio.run(main())
"""


async def test_a_font_that_never_loads_still_gives_a_frame_with_text(visit, site, slow):
    site.page(slow(60), "/font")
    browser = await visit("<style>@font-face{font-family:f;src:url(/font)}</style><h1 style='font-family:f'>Title")
    assert (await browser.picture()).getextrema()[0][0] < 100


async def test_an_endless_script_is_stopped(visit):
    browser = await visit("<button onclick='for (;;);'>Hang</button><input id=i>", settle_seconds=1)
    await browser.click_on("button")
    assert "was stopped" in await browser.told()
    await browser.click_on("input")
    await browser.type("alive")
    assert await browser.read("i.value") == "alive"


async def test_a_server_that_never_answers_gives_a_frame_and_a_way_out(visit, site, slow):
    site.page(slow(60), "/never")
    site.page("Other", "/other")
    browser = await visit("<a href=/never>Go</a>", settle_seconds=1)
    await browser.click_on("a")
    assert "still loading" in await browser.told()
    await browser.keypress("ctrl+l")
    await browser.type(site.url + "/other\n")
    assert await browser.text() == "Other"


async def test_a_crashed_page_gives_way_to_a_blank_one(visit):
    browser = await visit("Fine")
    session = await browser.page.context.new_cdp_session(browser.page)
    async with browser.page.expect_event("crash"):
        crashing = asyncio.ensure_future(session.send("Page.crash"))
    crashing.cancel()
    observation = await browser.observe()
    assert (observation.location, "crashed" in str(observation.notes[0])) == ("about:blank", True)


@pytest.mark.parametrize("victim", ["chromium", "node"])
async def test_a_dead_browser_is_a_named_error(site, victim):
    others = set(psutil.Process().children(recursive=True))
    async with Browser(site.page("Fine")) as browser:
        ours = set(psutil.Process().children(recursive=True)) - others
        for process in [process for process in ours if victim in process.exe().rpartition("/")[2]]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        with pytest.raises(DriverError, match="closed or crashed"):
            await asyncio.gather(browser.click(5, 5), browser.observe())


async def test_a_cancelled_drag_leaves_nothing_down(visit):
    browser = await visit("""<script>down = new Set();
        onmousedown = () => down.add('button'); onmouseup = () => down.delete('button');
        onkeydown = e => down.add(e.key); onkeyup = e => down.delete(e.key)</script>""")
    path = tuple(Point(x=10 + step % 2 * 500, y=10 + step) for step in range(400))
    dragging = asyncio.ensure_future(browser.perform(Drag(path=path, keys=("SHIFT",))))
    await browser.page.wait_for_function("down.size == 2")
    dragging.cancel()
    await asyncio.wait([dragging])
    assert dragging.cancelled()
    await browser.page.wait_for_function("down.size == 0")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_child_gets_the_key_or_outlives_us(site, tmp_path, ending):
    environment = os.environ | {"MODEL_API_KEY": "marker", "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", HOLDER, site.page("Still here")]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, env=environment, start_new_session=True, **pipes) as holder:
        assert holder.stdout.readline() == "ready\n"
        children = psutil.Process(holder.pid).children(recursive=True)
        assert children
        assert not any("MODEL_API_KEY" in child.environ() for child in children)
        (os.killpg if ending == signal.SIGINT else os.kill)(holder.pid, ending)  # Ctrl+C goes to the whole group.
        assert holder.stdout.read() == ("Still here\n" if ending == signal.SIGINT else "")
    deadline = time.monotonic() + 30
    while any(map(is_alive, children)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(is_alive, children))
    assert not list(tmp_path.iterdir())


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


async def test_a_node_that_cannot_start_is_named(monkeypatch):
    monkeypatch.setenv("PLAYWRIGHT_NODEJS_PATH", "/bin/false")
    with pytest.raises(DriverError, match="Node process did not start"):
        await Browser().__aenter__()


async def test_a_missing_browser_is_named():
    with pytest.raises(DriverError, match="no browser at /nowhere/chrome"):
        await Browser(chromium="/nowhere/chrome").__aenter__()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"url": "example"}, "https://"),
        ({"url": "http://a:port"}, "malformed"),
        ({"url": "file:///etc/hostname"}, "local files"),
        ({"allow": "a b"}, "malformed"),
        ({"upload": "/nowhere/a.txt"}, "not a file"),
        ({"attach": "http://127.0.0.1:1", "allow": "example.com"}, "cannot be enforced"),
        ({"url": "http://a", "http_auth": "UNSET_VARIABLE"}, "USER:PASSWORD"),
        ({"login": __file__}, "not a saved login"),
    ],
)
def test_wrong_options_are_refused_before_anything_starts(options, cause):
    with pytest.raises(UsageError, match=cause):
        Browser(**options)


def test_the_options_load_nothing_heavy():
    check = (
        "import sys, handrail_drivers.browser.options; sys.exit('playwright' in sys.modules or 'PIL' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
