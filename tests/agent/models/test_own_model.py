import asyncio

import pytest

from handrail import (
    Agent,
    Answer,
    ApiError,
    RunError,
    ScreenCall,
    TokenUsage,
    ToolCall,
    Turn,
    UsageError,
    events,
    sync,
    tool,
)
from handrail.actions import Type
from support.painted import NAME, SAVE, PaintedForm

SAVE_ADA = Turn([ScreenCall([NAME, Type(text="Ada"), SAVE])], commentary="Saving Ada.", usage=TokenUsage(1000, 100))
DONE = Turn(answer="Done.", usage=TokenUsage(1000, 100))


class Scripted:
    def __init__(self, *turns):
        self.turns, self.requests = list(turns), []

    def decide(self, request):
        self.requests.append(request)
        if isinstance(turn := self.turns.pop(0), Exception):
            raise turn
        return turn


class AsyncScripted(Scripted):
    async def decide(self, request):
        return super().decide(request)


@pytest.fixture
def form():
    return PaintedForm()


@pytest.fixture
def agent(form, tmp_path, monkeypatch):
    monkeypatch.delenv("MODEL_API_KEY", raising=False)
    return lambda model, kind=Agent, **options: kind(
        form, model=model, **{"approve": "routine", "runs_dir": tmp_path, **options}
    )


@pytest.mark.parametrize("model", [Scripted, AsyncScripted])
async def test_a_model_of_ones_own_runs_async_and_sync_with_no_key(agent, form, model):
    first = model(SAVE_ADA, DONE)
    result = (await agent(first, price=(10, 1, 100)).run("Add Ada")).raise_for_status()
    assert (result.text, result.steps, result.cost_usd) == ("Done.", 2, 0.04)
    assert [(request.task, request.is_first) for request in first.requests] == [("Add Ada", True), ("Add Ada", False)]
    assert first.requests[0].observation.frame != first.requests[1].observation.frame
    assert agent(model(SAVE_ADA, DONE), sync.Agent).run("Add Ada").cost_usd is None
    assert form.saved == ["Ada", "Ada"]


async def test_it_gets_tool_results_and_hears_why_a_batch_stopped(agent):
    @tool(read_only=True)
    def double(number: int) -> int:
        return number * 2

    calls = [ToolCall("double", '{"number": 21}', "a"), ScreenCall([{"type": "fly"}]), ToolCall("missing")]
    model = Scripted(Turn(calls), DONE)
    await agent(model, tools=[double]).run("Count")
    first, second = model.requests
    assert [spec.name for spec in first.tools] == ["double"]
    assert [(result.call.call_id, result.output[:5]) for result in second.tool_results] == [("a", "42"), ("", "Error")]
    assert '"fly" is not an action' in second.notes[0]


async def test_its_actions_need_approval_and_a_note_reaches_it(agent, form):
    model = Scripted(SAVE_ADA, DONE)
    await agent(model, approve=lambda question: Answer(approved=False, note="Add Grace")).run("Add Ada")
    assert (form.saved, model.requests[1].is_first) == ([], True)
    assert "The user said: Add Grace" in model.requests[1].summary
    risky = Turn([ScreenCall([SAVE], [events.Check(code="risky", message="It pays.")])])
    assert (await agent(Scripted(risky)).run("Pay")).status == "needs_approval"
    assert form.saved == []


async def test_limits_hold_and_the_run_resumes_only_with_a_model(agent):
    stopped = await agent(Scripted(SAVE_ADA), max_steps=1).run("Add Ada")
    with pytest.raises(RunError, match="ended as limit") as raised:
        stopped.raise_for_status()
    assert raised.value.result is stopped
    with pytest.raises(UsageError, match="model="):
        await agent("a-name", api_key="k", base_url="http://127.0.0.1:1").resume(stopped.run_dir)
    model = Scripted(DONE)
    assert (await agent(model).resume(stopped.run_dir)).status == "completed"
    assert 'type "Ada": done' in model.requests[0].summary


async def test_a_model_that_hangs_or_fails_ends_the_run(agent):
    class Hanging:
        async def decide(self, request):
            await asyncio.Event().wait()

    assert (await agent(Hanging(), max_seconds=0.2).run("Wait")).status == "limit"
    failed = await agent(Scripted(ApiError("No credit."))).run("Go")
    assert (failed.status, failed.text) == ("error", "No credit.")


async def test_it_never_sees_a_secrets_value(agent, form, monkeypatch):
    monkeypatch.setenv("GUEST", "Ada Lovelace")
    model = Scripted(Turn([ScreenCall([Type(text="{{GUEST}}"), SAVE])]), DONE)
    await agent(model, secret="GUEST", unmasked_secrets=True).run("Add Ada Lovelace")
    assert (form.saved, model.requests[0].secrets) == (["Ada Lovelace"], ("{{GUEST}}",))
    assert "Lovelace" not in repr(model.requests)


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (object(), {}, "decide"),
        (Scripted, {}, "decide"),
        (Scripted(), {"web_search": True}, "for the Responses API"),
        (Scripted(), {"max_cost": 1}, "needs the price"),
        (Scripted("Done."), {}, "must return a Turn"),
        (Scripted(Turn([SAVE])), {}, "one is a Click"),
        (Scripted(Turn([ToolCall("any", {})])), {}, "JSON text"),
    ],
)
async def test_wrong_use_is_named(agent, model, options, cause):
    with pytest.raises(UsageError, match=cause):
        await agent(model, **options).run("Go")
