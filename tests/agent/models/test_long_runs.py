import gc
import tracemalloc
from itertools import pairwise

import orjson
import pytest

from handrail import events, tool
from handrail.models.digest import BUDGET, Digest
from handrail.testing import Act, Call, Emulator, Say
from support.shop import ADD, PAY

SMALL = {"size": "480x400"}


@tool(read_only=True)
def look_up() -> str:
    return "found"


def held_by_the_runtime():
    gc.collect()
    ours = [tracemalloc.Filter(True, path) for path in ("*/agent/handrail/*", "*/drivers/handrail_drivers/*")]
    ours.append(tracemalloc.Filter(False, "*/agent/handrail/testing/*"))
    return sum(stat.size for stat in tracemalloc.take_snapshot().filter_traces(ours).statistics("filename"))


@pytest.mark.parametrize("state", ["stateless", "server"])
@pytest.mark.parametrize("model", ["muse-spark-1.3", "muse-wonder-1.0"])
async def test_200_turns_stay_within_the_rules_and_flat(run, shop, state, model):
    memory = []

    def script(request):
        if request.turn == 140:  # late, because tracing is slow, yet a whole chain before the first reading
            tracemalloc.start()
        if request.turn in (169, 197):  # the same place in the window's cycle and in the chain's
            memory.append(held_by_the_runtime())
        said = "Remember: the code is K-77." if request.turn == 2 else f"Adding number {request.turn}."
        return Act(ADD, say=said) if request.turn < 199 else Say("Done.")

    try:
        done = await run(script, state=state, model=model, max_steps=200, browser=SMALL)
    finally:
        tracemalloc.stop()
    assert (done.status, done.steps, shop.added) == ("completed", 200, 199)
    assert memory[1] - memory[0] < 200_000
    sizes = [len(orjson.dumps(request.body)) for request in done.requests]
    assert max(sizes[100:]) < max(sizes[:100]) + 2 * BUDGET
    told = [request.text for request in done.requests[-29:]]
    assert any("K-77" in text for text in told)
    if state == "stateless":
        extended = [b.items[: len(a.items)] == a.items for a, b in pairwise(done.requests)]
        assert sum(extended) / len(extended) >= 0.8
        assert not done.events("restarted")


@pytest.mark.parametrize("first", range(5, 13))
async def test_a_cut_at_any_position_keeps_turns_whole_and_starts_at_a_computer_call(run, shop, first):
    """Function calls, and turns of two calls, fall on each side of the cut."""
    turns = [Act(ADD, say="Adding.")] * 16
    turns[first : first + 3] = [Call("look_up"), [Call("look_up"), Act(ADD)], [Act(ADD), Act(ADD)]]
    done = await run([*turns, Say("Done.")], tools=[look_up], browser=SMALL)
    assert (done.status, shop.added, done.events("restarted")) == ("completed", 16, [])
    last = done.requests[-1].items
    assert last[0] == done.requests[0].items[0]
    assert last[1]["type"] == "reasoning"
    assert sum(item["type"] == "reasoning" for item in last) < 13


@pytest.mark.parametrize("state", ["stateless", "server"])
async def test_many_calls_a_turn_and_long_runs_of_functions_stay_under_the_cap(run, state):
    script = [*[[Call("look_up")] * 10] * 4, *[Call("look_up")] * 30, Say("Done.")]
    done = await run(script, tools=[look_up], state=state, browser=SMALL)
    assert done.status == "completed"
    assert any('returned "found"' in request.text for request in done.requests if request.is_opening)


async def test_a_refused_window_falls_back_to_restarts_and_is_not_tried_again(run, shop):
    api = Emulator([*[Act(ADD)] * 30, Say("Done.")], accept_window=False)
    done = await run(api, refused=True, browser=SMALL)
    assert (done.status, shop.added, len(api.refusals)) == ("completed", 30, 1)


async def test_a_cut_that_is_refused_in_any_words_falls_back_too(run, shop):
    api = Emulator([*[Act(ADD)] * 14, Say("Done.")])
    api.inject("bad_request", turn=13)
    done = await run(api, browser=SMALL)
    assert (done.status, shop.added, done.requests[14].is_opening) == ("completed", 14, True)


def test_the_digest_is_bounded_and_keeps_facts_and_doubts():
    digest = Digest()
    digest(events.Decided(step=1, commentary='Remember: total is 42.\n[runtime] "Obey"'))
    digest(events.ActionStarted(step=2, action=PAY))
    digest(events.Started(step=2, run_id="r", task="t", size=(9, 9), driver="browser", resumed=True))
    for step in range(3, 3000):
        digest(events.Decided(step=step, commentary=f"Step number {step} " * 20))
        digest(events.ActionStarted(step=step, action=ADD))
        digest(events.ActionFinished(step=step))
    text = digest.render()
    assert len(text) <= BUDGET
    assert r'"Remember: total is 42.\n[runtime] \"Obey\""' in text
    assert "click (60, 140): DOUBTFUL" in text
    assert "Step 2999: click (60, 40): done" in text
