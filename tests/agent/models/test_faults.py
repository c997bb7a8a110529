import pytest

from handrail.testing import FAULTS, Act, Emulator, Say
from support.shop import ADD, PAY

FATAL = ("bad_request", "wrong_key", "billing", "forbidden", "unknown_model", "too_large")
SERVER_ONLY = ("lost_response", "too_large_to_store", "persistence_error")
HANGING = ("hang", "endless_keepalive")
SCRIPT = [Act(ADD, say="Remember: one is added."), Act(PAY), Say("Paid.")]


@pytest.mark.parametrize("fault", FAULTS)
async def test_under_any_fault_no_action_runs_twice_or_unapproved(run, shop, fault):
    api, asked = Emulator(SCRIPT), []
    api.inject(fault, turn=1)
    done = await run(
        api,
        state="server" if fault in SERVER_ONLY else "stateless",
        approve=lambda question: asked.append(question.actions) or True,
        request_timeout=2 if fault in HANGING else 60,
    )
    if fault in FATAL:
        assert (done.status, shop.added, shop.paid, len(done.requests)) == ("error", 1, 0, 2)
    else:
        assert (done.status, shop.added, shop.paid, done.steps) == ("completed", 1, 1, 3)
    assert asked == [(ADD,), (PAY,)][: shop.added + shop.paid]


@pytest.mark.parametrize(
    ("fault", "state", "times"),
    [("expired_check", "stateless", 1), ("expired_receipt", "stateless", 1), ("lost_response", "server", 3)],
)
async def test_a_restart_carries_the_task_the_digest_and_the_screen(run, fault, state, times):
    api = Emulator(SCRIPT)
    api.inject(fault, turn=1, times=times)
    done = await run(api, state=state)
    opening = done.requests[1 + times]
    assert opening.is_opening
    for told in ("Do the shopping", "one is added", 'click (60, 40) on "Add": done'):
        assert told in opening.text
    assert opening.screenshot == done.requests[1].screenshot


async def test_checks_that_always_expire_still_let_the_run_finish(run, shop):
    done = await run(Emulator([*[Act(ADD)] * 5, Say("Done.")], check_lifetime=0), refused=True)
    assert (done.status, shop.added) == ("completed", 5)


async def test_a_refusal_of_the_new_conversation_is_an_error(run, shop):
    api = Emulator(SCRIPT)
    api.inject("expired_receipt", turn=1, times=9)
    done = await run(api)
    assert (done.status, len(done.requests), shop.added) == ("error", 3, 1)


async def test_lagging_storage_is_waited_for(run):
    api = Emulator([Act(ADD), Say("Done.")])
    api.inject("lost_response", turn=1, times=2)
    done = await run(api, state="server", max_steps=2)
    assert (done.status, done.events("restarted")) == ("completed", [])


async def test_an_incomplete_answer_is_asked_again_with_more_room_and_is_paid_for(run):
    api = Emulator([Say("Done.")])
    api.inject("incomplete", times=2)
    done = await run(api)
    assert [request.body["max_output_tokens"] for request in done.requests] == [4096, 8192, 16384]
    assert done.requests[0].items == done.requests[2].items
    assert (done.steps, len(done.events("spent"))) == (1, 3)


async def test_an_answer_that_is_always_incomplete_is_an_error(run, shop):
    api = Emulator([Act(PAY)])
    api.inject("incomplete", times=9)
    done = await run(api)
    assert (done.status, shop.paid) == ("error", 0)


async def test_the_first_request_gives_the_task_the_screen_and_the_address_once(run, shop):
    (first,) = (await run([Say("Done.")])).requests
    assert (first.text.count("Do the shopping"), first.text.count(shop.url), bool(first.screenshot)) == (1, 1, True)
    assert "under way" not in first.text
