"""The live view, used as a person would: in a browser."""

import shutil

import psutil
from playwright.async_api import async_playwright

from support.desktop import TEXT_BOX, alive, command_line, eventually, held_down, panel, panel_text


async def test_a_person_with_the_password_can_take_over(tmp_path):
    others = set(psutil.Process().children(recursive=True))
    async with panel(tmp_path, live_view=True) as desktop:
        processes = set(psutil.Process().children(recursive=True)) - others
        numbers = {each.pid for each in processes}  # a process that served a request may end at any moment
        listening = [link for link in psutil.net_connections() if link.pid in numbers and link.status == "LISTEN"]
        assert {link.laddr.ip for link in listening} == {"127.0.0.1"}
        assert not any(desktop.live_view.password in " ".join(command_line(each)) for each in processes)

        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))
            page = await browser.new_page(viewport={"width": 1280, "height": 800})
            for password, outcome in [
                ("wrong", "#noVNC_status.noVNC_status_error"),
                (desktop.live_view.password, "html.noVNC_connected"),
            ]:
                await page.goto(desktop.live_view.url)
                await page.fill("#noVNC_password_input", password)
                await page.keyboard.press("Enter")
                await page.wait_for_selector(outcome)
            # The password dialog fades out for half a second after the page has connected, and would take the click.
            await page.wait_for_selector("#noVNC_credentials_dlg", state="hidden")
            await page.click("#noVNC_container canvas", position=dict(zip("xy", TEXT_BOX, strict=True)))
            await desktop.settle()
            await page.keyboard.type("mine")
            await page.keyboard.press("F2")
            assert await eventually(lambda: (tmp_path / "text").exists() and (tmp_path / "text").read_text() == "mine")
            assert await eventually(lambda: held_down(desktop) == ([], 0))
            await desktop.type(" é東")
            assert await panel_text(desktop, tmp_path) == "mine é東"
            await browser.close()
    assert not alive(processes)
