import asyncio
import json

import pytest
from pydantic import BaseModel

from handrail import Agent, Browser, UsageError, sync, tool
from handrail.runs.journal import read_journal
from handrail.testing import Act, Call, Emulator, Raw, Refuse, Say
from handrail_drivers.actions import Click, KeyPress, Screenshot, Scroll, Type
from support.shop import ADD, FIELD, LINK, PAY

WONDER = "muse-wonder-1.0"
both_dialects = pytest.mark.parametrize("model", ["muse-spark-1.3", WONDER])


@both_dialects
@pytest.mark.parametrize("stream", [True, False])
async def test_a_task_is_carried_through(run, shop, model, stream):
    script = [Act(Screenshot()), Act(ADD, FIELD, Type(text="Zoë <東京>\n"), say="Ordering."), Say("Ordered.")]
    done = await run(script, model=model, stream=stream)
    assert (done.status, done.text, done.steps) == ("completed", "Ordered.", 3)
    assert (shop.added, shop.orders) == (1, ["Zoë <東京>"])
    assert done.cost_usd == pytest.approx(sum(event.cost_usd for event in done.events("spent")), abs=1e-6)
    assert done.requests[2].screenshot != done.requests[1].screenshot
    assert all(request.body["instructions"] and request.body["stream"] is stream for request in done.requests)


async def test_the_model_is_told_only_of_a_run_that_will_be_repeated(shop, chromium, tmp_path):
    with Emulator([Say("Done."), Say("Done.")]) as api:
        async with Browser(shop.url, process=chromium) as browser:
            agent = Agent(browser, **api.options, runs_dir=tmp_path)
            await agent.run("Order for Ada")
            await agent.run("Order for {{customer}}", {"customer": "Ada"})
    once, repeated = (request.body["instructions"] for request in api.requests)
    assert "other rows" not in once
    assert "for other rows, with other values of: customer." in repeated


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        (KeyPress(keys=["NOSUCHKEY"]), '"NOSUCHKEY" is not a key'),
        (Click(x=60, y=862), "outside the"),
        ({"type": "teleport"}, '"teleport" is not an action'),
        ({"type": "click", "x": 5}, "The y of this click"),
    ],
)
@both_dialects
async def test_a_batch_stops_at_a_bad_action_and_the_model_is_told(run, shop, bad, told, model):
    done = await run([Act(ADD, bad, PAY), Say("Done.")], model=model)
    assert (shop.added, shop.paid) == (1, 0)
    assert told in done.requests[1].text
    assert "stopped at action 2 of 3" in done.requests[1].text
    assert "Action 1 ran" in done.requests[1].text


async def test_a_navigation_stops_the_rest_of_a_batch(run, shop):
    done = await run([Act(LINK, PAY), Act(LINK, Screenshot()), Say("Done.")])
    assert shop.paid == 0
    assert "Another page loaded" in done.requests[1].text
    assert "stopped" not in done.requests[2].text


async def test_typing_stops_when_its_enter_leaves_the_page(run, shop):
    done = await run([Act(FIELD, Type(text="first\nsecond\n")), Say("Done.")])
    assert shop.orders == ["first"]
    assert "It did not finish" in done.requests[1].text


async def test_each_of_two_calls_gets_one_output_when_the_first_fails(run, shop):
    done = await run([[Act(ADD, KeyPress(keys=["NOPE"]), say="Both."), Act(PAY)], Say("Done.")])
    assert len(done.requests[1].outputs) == 2
    assert (shop.added, shop.paid) == (1, 0)
    assert "Call 2 of 2: None of the actions ran" in done.requests[1].text


@pytest.mark.parametrize(
    ("provider", "amount", "pixels"), [("meta", 5, 500), ("meta", 21, 21), ("meta", 800, 800), ("openai", 5, 5)]
)
async def test_scroll_amounts_are_read_in_the_providers_units(run, provider, amount, pixels):
    scroll = {"type": "scroll", "x": 9, "y": 9, "scroll_x": 0, "scroll_y": amount}
    done = await run(Emulator([Act(scroll), Say("Done.")], provider=provider), provider=provider)
    assert done.events("action_started")[0].action == Scroll(x=9, y=9, scroll_y=pixels)


async def test_openai_calls_are_replayed_in_the_form_that_it_takes(run, shop):
    lone = {"type": "computer_call", "id": "cc_1", "call_id": "c1", "status": "in_progress", "actions": None}
    lone |= {"action": {**ADD.model_dump(), "keys": None}, "pending_safety_checks": None}
    done = await run(Emulator([Raw(lone), Act(ADD), Say("Done.")], provider="openai"), model="gpt-5.5")
    assert (done.status, done.cost_usd, shop.added) == ("completed", None, 2)
    assert done.requests[1].outputs[0]["detail"] == "original"


async def test_unknown_items_and_fields_go_back_unchanged(run):
    novel = {"type": "hologram", "id": "h_1", "depth": [1, {"a": None}]}
    done = await run([[Raw(novel), Act({**ADD.model_dump(), "pressure": 3})], Say("Done.")])
    assert novel in done.requests[1].items
    assert '"pressure": 3' in json.dumps(done.requests[1].items)


@pytest.mark.parametrize(
    ("turn", "status", "text"),
    [
        (Say("All done.", leaked=True), "completed", "All done."),
        (Say("No orders are blocked: all 3 shipped."), "completed", "No orders are blocked: all 3 shipped."),
        (Say("**BLOCKED:** the login fails."), "blocked", "the login fails."),
        (Say("BLOCKED: no stock.", leaked=True), "blocked", "no stock."),
        (Say("BLOCKED - no stock."), "blocked", "no stock."),
        (Say("I tried.\n\nBLOCKED: no stock."), "blocked", "I tried.\n\nno stock."),
        (Say("OPEN: 3\nBLOCKED: 2"), "completed", "OPEN: 3\nBLOCKED: 2"),
        (Say("QUESTION: Which card?"), "needs_input", "Which card?"),
        (Refuse("I cannot help with that."), "blocked", "I cannot help with that."),
    ],
)
async def test_the_final_message_decides_the_status(run, turn, status, text):
    done = await run([turn])
    assert (done.status, done.text) == (status, text)


@pytest.mark.parametrize("state", ["stateless", "server"])
async def test_an_empty_turn_or_a_leaked_action_is_not_a_completion(run, state):
    leaked = Say('<atem:function_calls><atem:invoke name="computer.click"></atem:invoke></atem:function_calls>')
    done = await run([[], leaked, Say("Really done.")], state=state)
    assert (done.text, done.steps) == ("Really done.", 3)
    assert "nothing ran" in done.requests[2].text


class Receipt(BaseModel):
    total: float


async def test_a_typed_result_is_validated_and_errors_go_back(run):
    done = await run([Say('{"total": "a lot"}'), Say('```json\n{"total": 4.5}\n```')], output_type=Receipt)
    assert done.output == Receipt(total=4.5)
    assert "total: Input should be a valid number" in done.requests[1].text
    assert '"total"' in done.requests[0].body["instructions"]


async def test_a_result_that_never_validates_fails(run):
    done = await run(lambda request: Say("about five"), output_type=Receipt)
    assert (done.status, done.output, done.steps) == ("failed", None, 4)


async def test_function_tools_get_typed_arguments_and_report_their_errors(run):
    @tool(read_only=True)
    def price(item: str, count: int = 1) -> Receipt:
        """Look up a price."""
        return Receipt(total={"tea": 2.5}[item] * count)

    calls = [Call("price", item="tea", count="2"), Call("price", item="gold"), Call("price", count=1), Call("nope")]
    done = await run([calls, Say("Done.")], tools=[price], approve="ask")
    good, raised, invalid, unknown = done.requests[1].outputs
    assert good == '{"total":5.0}'
    assert ("KeyError" in raised, "Field required" in invalid, "no tool named" in unknown) == (True, True, True)
    assert done.requests[0].body["tools"][1]["description"] == "Look up a price."


async def test_a_tool_that_exits_does_not_end_the_event_loop(run):
    def leave() -> None:
        raise SystemExit(3)

    done = await run([Call("leave"), Say("Done.")], tools=[leave])
    assert (done.status, "SystemExit(3)" in done.requests[1].outputs[0]) == ("completed", True)


async def test_a_listener_that_raises_leaves_a_whole_journal_and_a_report(run, tmp_path):
    with pytest.raises(ZeroDivisionError):
        await run([Say("Done.")], on_event=lambda event: 1 / 0)
    (report,) = tmp_path.glob("runs/*/report.html")
    assert read_journal(report.parent)[-1].status == "error"


async def test_an_event_is_one_line_to_any_reader(run):
    done = await run([Say("a\u2028b\x85c")])
    lines = (done.run_dir / "journal.jsonl").read_text().splitlines()
    assert json.loads(lines[-1])["text"] == done.text == "a\u2028b\x85c"


async def test_a_tool_that_is_not_read_only_needs_approval(run):
    sent = []

    async def send(to: str) -> None:
        sent.append(to)

    held = await run([Call("send", to="a")], tools=[send], approve="ask")
    assert (held.status, sent) == ("needs_approval", [])
    await run([Call("send", to="b"), Say("Sent.")], tools=[send])
    assert sent == ["b"]


async def test_web_search_is_offered_on_request_and_its_items_replay(run):
    search = {"type": "web_search_call", "id": "ws_1", "status": "completed", "action": {"type": "search"}}
    done = await run([[Raw(search), Act(ADD)], Say("Done.")], web_search=True)
    assert {"type": "web_search"} in done.requests[0].body["tools"]
    assert search in done.requests[1].items


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"web_search": True}, "cannot go with --allow"),
        ({"max_step": 3}, "max_step: there is no such option"),
        ({"approve": "yes"}, "approve"),
        ({"base_url": "api.example.com"}, "give a URL"),
        ({"confirm": "(pay"}, "not a regular expression"),
        ({"model": "other", "max_cost": 1}, "needs the price of other"),
        ({"tools": [lambda x: x]}, "cannot be a tool"),
        ({"api_key": " "}, "MODEL_API_KEY"),
        ({"provider": "openrouter", "state": "server"}, "stores no responses"),
    ],
)
def test_wrong_options_are_refused_before_anything_starts(options, cause):
    with pytest.raises(UsageError, match=cause):
        Agent(Browser("http://127.0.0.1:1", allow="example.com"), **{"api_key": "k", **options})


async def test_stream_yields_events_and_closing_it_interrupts_the_run(shop, tmp_path, chromium):
    with Emulator([Act(ADD), Say("Done."), Act(PAY)]) as api:
        api.inject("hang", turn=2)
        async with Browser(shop.url, process=chromium) as browser:
            agent = Agent(browser, approve="routine", runs_dir=tmp_path, **api.options)
            seen = [event async for event in agent.stream("Add one")]
            assert seen == read_journal(tmp_path / seen[0].run_id)
            assert seen[-1].status == "completed"
            stream = agent.stream("Pay")
            started = await anext(stream)
            while len(api.requests) < 3:
                await asyncio.sleep(0.02)
            await stream.aclose()
    assert read_journal(tmp_path / started.run_id)[-1].status == "interrupted"
    assert shop.paid == 0


async def test_the_sync_form_works_even_inside_a_running_loop(shop, tmp_path):
    with Emulator([Act(PAY), Say("Paid."), Say("Again.")]) as api, sync.Browser(shop.url) as browser:
        browser.click(ADD.x, ADD.y)
        options = {"approve": lambda question: True, "check": lambda screen: "Paid" in screen.text()}
        agent = sync.Agent(browser, runs_dir=tmp_path, **options, **api.options)
        assert agent.run("Pay").status == "completed"
        assert list(agent.stream("Look"))[-1].text == "Again."
    assert (shop.added, shop.paid) == (1, 1)
