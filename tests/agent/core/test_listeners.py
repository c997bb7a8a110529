import asyncio

import pytest

from handrail.runs.journal import read_journal
from support.model_host import DONE, NATIVE_SAVE, response


async def test_an_async_handler_has_heard_every_event_in_order_when_the_run_returns(host):
    heard = []

    async def hear(event):
        for _ in range(max(50 - 5 * len(heard), 1)):
            await asyncio.sleep(0)
        heard.append(event)

    done = await host.run(response(NATIVE_SAVE), DONE, on_event=hear)
    assert heard == read_journal(done.run_dir)


@pytest.mark.parametrize(("kind", "status"), [("started", "error"), ("finished", "completed")])
async def test_what_an_async_handler_raises_reaches_the_caller(host, kind, status):
    async def fail(event):
        if event.event == kind:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        await host.run(DONE, on_event=fail)
    (report,) = host.runs_dir.glob("*/report.html")
    assert read_journal(report.parent)[-1].status == status


async def test_an_async_handler_hears_that_the_run_was_cancelled(host):
    heard, asked = [], asyncio.Event()

    async def hear(event):
        heard.append(event)

    async def never_answer(question):
        asked.set()
        await asyncio.Event().wait()

    running = asyncio.create_task(host.run(response(NATIVE_SAVE), on_event=hear, approve=never_answer))
    await asked.wait()
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert heard[-1].status == "interrupted"
