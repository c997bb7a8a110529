import sys
import time

import pytest

from handrail import Agent, Desktop, UsageError
from handrail.testing import Act, Emulator, Say
from handrail_drivers.actions import Click, Scroll, Type
from support.shop import ADD, FIELD, NOTHING, PAGE, PAY

CLOCK = """<p id=clock style='left: 700px; top: 20px'>0000</p>
<script>setInterval(() => clock.textContent = String(Date.now()).slice(-4), 20)</script>"""


async def test_the_step_limit_stops_before_the_next_request(run, shop):
    done = await run(lambda request: Act(ADD), max_steps=3)
    assert (done.status, done.steps, len(done.requests), shop.added) == ("limit", 3, 3, 3)


async def test_the_cost_limit_is_checked_before_spending(run):
    done = await run(lambda request: Act(ADD), max_cost=0.02)
    assert done.status == "limit"
    assert 0.015 < done.cost_usd <= 0.02


async def test_a_given_price_is_used(run):
    done = await run(Emulator([Say("Hi")], provider="openai"), model="gpt-5.5", price="0,0,1000", max_cost=1)
    assert done.cost_usd == 0.12


async def test_the_time_limit_ends_a_request_that_hangs(run):
    api = Emulator([Say("Never")])
    api.inject("hang")
    done = await run(api, max_seconds=0.5)
    assert (done.status, "--max-seconds" in done.text) == ("limit", True)


@pytest.mark.parametrize("extra", ["", CLOCK, CLOCK.replace(", 20)", ", 400)")], ids=["still", "fast", "slow clock"])
async def test_jittered_clicks_get_a_warning_and_then_are_stuck(run, shop, extra):
    shop.extend(extra)
    done = await run(lambda request: Act(Click(x=NOTHING.x + request.turn * 3 % 17, y=NOTHING.y - request.turn)))
    warned = [request.turn for request in done.requests if "no progress" in request.text]
    assert done.status == "stuck"
    assert warned[0] < done.steps <= (16 if extra else 10)  # under load, a clock can take a second review to find


async def test_going_back_and_forth_is_stuck(run, shop):
    shop.extend("<input type=checkbox style='left: 600px; top: 400px; min-width: 0; width: 40px'>")
    done = await run(lambda request: Act(Click(x=620, y=420)))
    assert (done.status, done.steps <= 12) == ("stuck", True)


async def test_thirty_scrolls_that_reveal_new_content_are_not_stuck(run, shop):
    shop.site.page("".join(f"<p style='height: 80px'>Row {row}" for row in range(300)))
    done = await run([*[Act(Scroll(x=400, y=300, scroll_y=500))] * 30, Say("Read.")], browser={"size": "480x400"})
    assert done.status == "completed"
    assert not any("no progress" in request.text for request in done.requests)


async def test_small_steps_beside_a_clock_are_not_stuck(run, shop):
    shop.extend(CLOCK)
    done = await run([*[Act(ADD)] * 14, Say("Added.")])
    assert (done.status, shop.added) == ("completed", 14)


@pytest.mark.parametrize(("note", "status"), [("item {}\n", "completed"), ("the same\n", "stuck")])
async def test_a_form_that_looks_the_same_after_each_new_record_is_progress(run, shop, note, status):
    shop.site.page(PAGE, "/order")
    done = await run([*(Act(FIELD, Type(text=note.format(number))) for number in range(11)), Say("Entered.")])
    assert done.status == status


async def test_an_effect_that_shows_late_is_not_taken_for_a_clock(run, shop):
    """The count catches up while the model thinks, which is when the screen is watched for clocks."""
    shown = [0]
    shop.site.page(lambda request: str(shown[0] * 1111), "/count")
    poll = "<script>setInterval(async () => count.textContent = await (await fetch('/count')).text(), 50)</script>"
    shop.site.page(PAGE.replace("count.textContent++;", "") + poll)

    def script(request):
        time.sleep(0.2)
        shown[0] = request.turn
        time.sleep(0.15)
        return Act(ADD) if request.turn < 13 else Say("Added.")

    assert (await run(script)).status == "completed"


async def shows_paid(browser):
    return "Paid" in await browser.text()


@pytest.mark.parametrize("options", [{"expect": ["paid", "Pay  now"]}, {"check": shows_paid}])
@pytest.mark.parametrize(("action", "status"), [(PAY, "completed"), (ADD, "failed")])
async def test_a_false_done_fails(run, options, action, status):
    done = await run([Act(action), Say("I paid.")], browser={"settle_seconds": 2}, **options)
    assert done.status == status


@pytest.mark.parametrize("name", ["MODEL_API_KEY", "HANDRAIL_API_KEY", "handrail_api_key", "OPENAI_API_KEY"])
async def test_a_check_command_runs_without_the_key(run, monkeypatch, name):
    monkeypatch.setenv(name, "a-real-key")
    command = f"{sys.executable} -c \"import os; print('key:', os.getenv('{name}')); exit(7)\""
    done = await run([Say("Done.")], check_command=command)
    assert (done.status, "exited with 7. key: None" in done.text) == ("failed", True)


def test_a_desktop_refuses_expect():
    with pytest.raises(UsageError, match="--check-command"):
        Agent(Desktop("xterm"), expect="Saved", api_key="k")
