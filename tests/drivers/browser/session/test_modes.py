import asyncio
import io
import json
import os
import random
import signal
import subprocess

import pytest
from PIL import Image

from handrail_drivers.browser.driver import Browser
from handrail_drivers.protocol import GuardsSecrets, KeepsLogin, ReadsText, RestrictsHosts, SavesDownloads
from handrail_sandbox.errors import UsageError
from support.site import Reply

SIGN_IN = """<button style="width:200px;height:200px" onclick="document.cookie = 'id=7; max-age=999';
localStorage.token = 'abc'; sessionStorage.step = '2'">Sign in</button>"""
LOGIN = "[document.cookie, localStorage.token ?? null]"
LATE = "<button style='width:200px;height:200px' onclick=\"setTimeout(() => this.textContent = 'Late', 200)\"></button>"


def test_the_browser_has_every_optional_protocol():
    protocols = (GuardsSecrets, KeepsLogin, ReadsText, RestrictsHosts, SavesDownloads)
    assert all(isinstance(Browser(), protocol) for protocol in protocols)


@pytest.mark.parametrize(("option", "mode"), [("login", 0o600), ("profile", 0o700)])
async def test_a_login_is_kept_for_its_owner_only(chromium, site, tmp_path, option, mode):
    options = {option: tmp_path / "kept", "process": chromium if option == "login" else None}
    async with Browser(site.page(SIGN_IN), **options) as browser:
        await browser.click(100, 100)
    assert (tmp_path / "kept").stat().st_mode & 0o777 == mode
    async with Browser(site.url, **options) as browser:
        assert await browser.page.evaluate(LOGIN) == ["id=7", "abc"]


async def test_runs_on_one_process_share_nothing_until_a_login_is_restored(visit, site):
    first, second = await visit(SIGN_IN), await visit(SIGN_IN)
    await first.click(100, 100)
    assert await second.read(LOGIN) == ["", None]
    loads = len(site.hits("/"))
    await second.restore_login(json.loads(json.dumps(await first.export_login())), site.page("Orders", "/orders"))
    assert [*await second.read(LOGIN), await second.read("sessionStorage.step")] == ["id=7", "abc", "2"]
    assert (await second.text(), len(site.hits("/"))) == ("Orders", loads)


async def test_locale_and_time_zone(visit):
    browser = await visit("", locale="de-DE", timezone="Asia/Tokyo")
    assert await browser.read("[navigator.language, new Date(0).getHours()]") == ["de-DE", 9]
    with pytest.raises(UsageError, match="Europe/Berlin"):
        await visit("", timezone="Mars/Olympus")


async def test_a_wrapped_page_is_driven_and_left_open(chromium, site):
    page = await chromium.browser.new_page(viewport={"width": 640, "height": 480})
    await page.goto(site.page(LATE))
    with pytest.raises(UsageError, match="cannot be enforced"):
        Browser(page=page, allow="example.com")
    async with Browser(page=page) as browser:
        assert "no network rules" in str((await browser.observe()).notes[0])
        await browser.click(100, 100)
        assert (browser.size, await browser.text()) == ((640, 480), "Late")
    assert await page.evaluate("confirm('Is the dialog Playwright\\'s again?')") is False
    await page.close()


async def test_attaching_leaves_the_browser_running(site, tmp_path):
    flags = ["--remote-debugging-port=0", f"--user-data-dir={tmp_path}", *["--no-sandbox"] * (os.geteuid() == 0)]
    command = ["chromium-headless-shell", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as running:
        try:
            address = next(line.split()[-1] for line in running.stderr if "DevTools listening" in line)
            async with Browser(site.page(LATE), attach=address) as browser:
                await browser.click(100, 100)
            async with Browser(attach=address) as browser:
                assert await browser.text() == "Late"
        finally:
            os.killpg(running.pid, signal.SIGKILL)  # the command is a script, and the browser its child


async def test_a_headed_browser_works_and_outlives_its_last_tab(site, monkeypatch):
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24"], stdout=subprocess.PIPE
    ) as screen:
        try:
            monkeypatch.setenv("DISPLAY", f":{int(screen.stdout.readline())}")
            async with Browser(site.page(LATE), headed=True) as browser:
                await browser.click(100, 100)
                assert await browser.text() == "Late"
                assert Image.open(io.BytesIO(await browser.screenshot())).size == browser.size
                await browser.keypress("ctrl+w")
                assert (await browser.observe()).location == "about:blank"
        finally:
            screen.terminate()


def test_a_browser_runs_on_a_loop_in_another_thread(site):
    async def run():
        async with Browser(site.page("Threaded")) as browser:
            return await browser.text()

    async def in_thread():
        return await asyncio.to_thread(asyncio.run, run())

    assert asyncio.new_event_loop().run_until_complete(in_thread()) == "Threaded"


async def test_text_is_lossless_and_photographs_are_small(visit, site):
    noise = io.BytesIO()
    Image.frombytes("RGB", (320, 200), random.Random(1).randbytes(192_000)).save(noise, "PNG")
    site.page(Reply(noise.getvalue(), headers={"content-type": "image/png"}), "/photo")
    browser = await visit("Plain text " * 2000 + "<img src=/photo style='display:block;width:100%;height:800px'>")
    assert (await browser.observe()).frame.format == "png"
    await browser.scroll(100, 100, scroll_y=10_000)
    frame = (await browser.observe()).frame
    assert (frame.format, len(frame.data) < 1_000_000) == ("jpeg", True)


async def test_text_takes_in_frames_and_shadow_roots_but_nothing_hidden(visit, site):
    site.page("In a frame", "/inner")
    site.page("Hidden frame", "/hidden")
    browser = await visit("""<p hidden>Hidden</p><iframe src=/inner></iframe><iframe src=/hidden hidden></iframe>
        <div><template shadowrootmode=open><style>b{}</style>Order <b><slot></slot></b> saved</template>7</div>
        <p style="margin-top:3000px">Far below""")
    assert [line for line in (await browser.text()).splitlines() if line.strip()] == [
        "Order 7 saved",
        "Far below",
        "In a frame",
    ]
