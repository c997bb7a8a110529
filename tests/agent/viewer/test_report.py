import shutil

import pytest
from playwright.async_api import async_playwright, expect

from handrail import Answer, events
from handrail.runs.journal import Journal
from handrail.testing import Act, Call, Say
from handrail.viewer.report import write_report
from handrail_drivers.actions import Drag, Type
from handrail_drivers.protocol import Frame
from support.shop import ADD, FIELD, PAY

HOSTILE = "</script></title><img src=x onerror=document.title='owned'>\"'{{7*7}}<!--"


@pytest.fixture
async def page():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))
        page = await browser.new_page()
        page.problems, page.fetched = [], []
        page.on("pageerror", lambda error: page.problems.append(error))
        page.on("console", lambda message: page.problems.append(message.text))
        page.on("request", lambda request: page.fetched.append(request.url))
        yield page


async def test_the_report_shows_a_run_and_keeps_hostile_text_as_text(run, shop, page):
    def echo(text: str) -> str:
        return text

    def approver(question):
        return Answer(approved=PAY not in question.actions, by=HOSTILE, note=HOSTILE)

    shop.extend("<script>document.querySelector('input').ariaLabel = '<img src=x>'; location.hash = '<img>'</script>")
    script = [
        Act(FIELD, Type(text=HOSTILE), Drag(path=[{"x": 500, "y": 500}, {"x": 700, "y": 600}]), say=HOSTILE),
        Act(PAY, checks=[HOSTILE]),
        [Call("echo", text=HOSTILE), Act({"type": HOSTILE})],
        Say(HOSTILE),
    ]
    done = await run(script, task=HOSTILE, approve=approver, tools=[echo])
    await page.goto((done.run_dir / "report.html").as_uri())
    for selector in ("h1", "#answer", ".model span"):
        await expect(page.locator(selector)).to_have_text(HOSTILE)
    await expect(page.locator("#marks polyline")).to_have_attribute("points", "500,500 700,600")
    await expect(page.locator("#marks circle").first).to_have_attribute("cx", str(FIELD.x))
    await expect(page.locator("#timing")).to_contain_text("runtime")
    await page.keyboard.press("ArrowRight")
    await expect(page.locator(".declined span")).to_contain_text(HOSTILE)
    await page.keyboard.press("ArrowRight")
    await expect(page.locator(".note span")).to_contain_text("is not an action")
    await page.keyboard.press("End")
    await expect(page.locator("#heading")).to_have_text("Step 4")
    await page.wait_for_function("() => document.querySelector('#strip img').naturalWidth == 1280")
    assert await page.locator("img").count() == 5
    assert page.problems == []
    assert all(url.startswith(done.run_dir.as_uri()) for url in page.fetched)


async def test_a_report_of_500_steps_loads_only_the_frames_in_view(run, tmp_path, page):
    picture = (await run([Say("Hi")])).requests[0].screenshot
    with Journal.create(tmp_path / "long") as journal:
        journal.record(events.Started(run_id="long", task="Many", size=(1280, 800), driver="browser"))
        for journal.step in range(1, 501):
            journal.record(events.Observed(frame=journal.save_frame(Frame(picture + b"%d" % journal.step))))
            journal.record(events.ActionStarted(action=ADD))
    await page.goto(write_report(journal.folder).as_uri())
    await page.keyboard.press("End")
    await expect(page.locator("#heading")).to_have_text("Step 500")
    await expect(page.locator("#status")).to_have_text("crashed")
    await expect(page.locator(".doubtful")).to_contain_text("click (60, 40)")
    assert len(page.fetched) < 40
