import asyncio
import email.utils
import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail import ApiError, UsageError
from handrail.api.client import Client
from handrail.api.providers import PROVIDERS, find_provider
from handrail.api.retries import Retries
from handrail.api.streams import FinalEvent, PartEvent, StreamEvent, read_event
from handrail.testing import Emulator, Say
from handrail_drivers.actions import UnknownAction, read_action
from support.site import Reply

ASK = {"model": "muse-spark-1.3", "input": "Hello"}
QUICK = Retries((0.01,) * 4)
DONE = {"id": "resp_1", "status": "completed", "output": [], "usage": None}


def sse(*events):
    body = "".join(f"data: {event if isinstance(event, str) else json.dumps(event)}\r\n\r\n" for event in events)
    return Reply(f": comment\r\n\r\n{body}", headers={"content-type": "text/event-stream"})


async def test_a_stored_response_can_be_retrieved_counted_and_deleted_once():
    with Emulator([Say("Hi")]) as api:
        async with Client(api.base_url, api.key) as client:
            seen = []
            response = await client.create(ASK, on_event=seen.append)
            assert response.items[-1].text == "Hi"
            assert [event.delta for event in seen if isinstance(event, PartEvent) and event.delta] == ["Hi"]
            assert await client.count_tokens(ASK) == response.usage.input_tokens
            assert (await client.retrieve(response.id)).output == response.output
            await client.delete(response.id)
            with pytest.raises(ApiError, match="404"):
                await client.delete(response.id)


async def test_a_response_is_not_found_while_storage_lags():
    with Emulator([Say("Hi")], storage_lag=600) as api:
        async with Client(api.base_url, api.key) as client:
            first = await client.create(ASK)
            with pytest.raises(ApiError, match="not found"):
                await client.create({**ASK, "previous_response_id": first.id})


async def test_a_background_response_can_be_awaited_or_cancelled():
    with Emulator([Say("One"), Say("Two")]) as api:
        async with Client(api.base_url, api.key) as client:
            first, second = [await client.create({**ASK, "background": True}) for _ in range(2)]
            assert first.status == "queued"
            assert (await client.wait(first.id, every=0.01)).items[-1].text == "One"
            assert (await client.cancel(second.id)).status == "cancelled"
    assert not api.refusals


@pytest.mark.parametrize(
    ("fault", "times", "stream", "tries", "succeeds"),
    [
        ("server_error", 4, True, 5, True),
        ("server_error", 5, True, 5, False),
        ("rate_limit", 7, True, 8, True),
        ("gateway_timeout", 1, True, 2, True),
        ("gateway_timeout", 1, False, 1, False),
        ("disconnect", 1, False, 2, True),
        ("response_failed", 1, False, 2, True),
        ("billing", 1, True, 1, False),
    ],
)
async def test_what_is_retried_and_how_often(fault, times, stream, tries, succeeds):
    with Emulator([Say("Hi")], retry_after=0.01) as api:
        api.inject(fault, times=times)
        async with Client(api.base_url, api.key, retries=QUICK) as client:
            try:
                status = (await client.create(ASK, stream=stream)).status
            except ApiError:
                status = "error"
    assert (status, len(api.requests)) == ("completed" if succeeds else "error", tries)


def test_the_default_waits_span_a_burst_of_half_a_minute():
    assert (len(Retries().waits) + 1, sum(Retries().waits)) == (5, 30)


@pytest.mark.parametrize("as_date", [False, True])
async def test_retry_after_is_honoured(site, as_date):
    times = []

    def answer(request):
        times.append(time.time())
        after = email.utils.formatdate(time.time() + 2, usegmt=True) if as_date else "1"
        return Reply(json.dumps(DONE)) if times[1:] else Reply("", 429, {"retry-after": after})

    site.page(answer, "/responses")
    async with Client(site.url, "key", retries=QUICK) as client:
        await client.create(ASK)
    assert times[1] - times[0] >= 0.99


async def test_an_answer_that_keeps_coming_outlasts_the_timeout():
    async def drip(reader, writer):
        await reader.readuntil(b"}")
        writer.write(b"HTTP/1.0 200 OK\r\ncontent-type: text/event-stream\r\n\r\n")
        for _ in range(25):
            writer.write(sse({"type": "response.output_text.delta", "delta": "a"}).body.encode())
            await asyncio.sleep(0.1)
        writer.write(sse({"type": "response.completed", "response": DONE}).body.encode())
        writer.close()

    async with await asyncio.start_server(drip, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with Client(url, "key", timeout=2, retries=Retries(())) as client:
            assert (await client.create(ASK)).status == "completed"


async def test_what_a_failed_response_used_is_told_too(site):
    answers = [{**DONE, "status": "failed", "usage": {"input_tokens": 7}}, {**DONE, "usage": {"input_tokens": 9}}]
    site.page(lambda request: json.dumps(answers.pop(0)), "/responses")
    async with Client(site.url, "key", retries=QUICK) as client:
        used = []
        await client.create(ASK, on_usage=used.append)
    assert [usage.input_tokens for usage in used] == [7, 9]


async def test_unknown_events_and_fields_survive_a_stream(site):
    final = {"type": "response.completed", "response": {**DONE, "novel": 1}}
    site.page(sse({"type": "response.hologram.delta", "depth": 3}, final, "[DONE]"), "/responses")
    async with Client(site.url, "key") as client:
        seen = []
        response = await client.create(ASK, on_event=seen.append)
    assert (type(seen[0]), seen[0].depth, response.novel) == (StreamEvent, 3, 1)


@pytest.mark.parametrize(
    ("reply", "cause", "tries"),
    [
        (Reply("", 404), "404.*--base-url", 1),
        (Reply("<html>Welcome</html>"), "not a Responses API answer", 5),
        (Reply("", 307, {"location": "/elsewhere"}), "307", 1),
        (Reply("", 429, {"retry-after": "86400"}), "429", 1),
        (sse({"type": "error", "code": "invalid_prompt", "message": "Bad prompt"}), "Bad prompt", 1),
        (sse({"type": "response.created", "response": DONE}), "ended before", 5),
    ],
)
async def test_a_wrong_answer_names_its_cause(site, reply, cause, tries):
    site.page(reply, "/responses")
    async with Client(site.url, "key", retries=QUICK) as client:
        with pytest.raises(ApiError, match=cause):
            await client.create(ASK)
    assert len(site.requests) == tries


async def test_azure_gets_its_own_header_and_keeps_its_query(site):
    site.page(json.dumps(DONE), "/openai/v1/responses")
    async with Client(f"{site.url}/openai/v1?api-version=preview", "key", provider=PROVIDERS["azure"]) as client:
        await client.create(ASK)
    (request,) = site.requests
    assert (request.headers["api-key"], request.query) == ("key", "api-version=preview")
    assert "authorization" not in request.headers


@pytest.mark.parametrize(
    ("url", "model", "name"),
    [
        ("https://team.openai.azure.com/openai/v1", "ours", "azure"),
        ("https://openrouter.ai/api/v1", "gpt-5.5", "openrouter"),
        ("https://gateway.example/v1", "gpt-5.5", "openai"),
        ("https://gateway.example/v1", "openai/gpt-5.5", "openai"),
        ("https://team.services.ai.azure.com/openai/v1", "ours", "azure"),
        ("https://gpu.westus.cloudapp.azure.com/v1", "qwen", "compatible"),
        ("https://api.openai.com.example/v1", "muse-spark-1.3", "meta"),
    ],
)
def test_the_provider_is_found_by_host_then_by_model(url, model, name):
    assert find_provider(url, model) is PROVIDERS[name]


def test_one_switch_forbids_real_model_calls():
    with pytest.raises(UsageError, match="HANDRAIL_FORBID_REMOTE_MODELS"):
        Client("https://api.example.com/v1", "key")


JSON = st.recursive(st.none() | st.integers() | st.text(max_size=8), lambda inner: st.lists(inner, max_size=3))


@given(st.text(max_size=30), st.dictionaries(st.text("abc", min_size=1, max_size=4), JSON, max_size=3))
def test_any_unknown_event_keeps_its_fields(kind, fields):
    event = read_event({**fields, "type": f"x{kind}"})
    assert not isinstance(event, FinalEvent)
    assert event.model_extra == fields


@given(
    st.sampled_from(["click", "drag", "keypress", "scroll", "type", "wait", "other", None]),
    st.dictionaries(st.sampled_from(["x", "y", "keys", "path", "text", "button", "scroll_y"]), JSON),
)
def test_any_action_is_read_or_explained(kind, fields):
    action = read_action({**fields, "type": kind})
    assert action.reason if isinstance(action, UnknownAction) else action.type == kind


async def test_events_and_messages_of_an_odd_shape_do_not_cost_the_response(site):
    odd = [{"type": "response.created"}, {"type": "response.output_text.delta", "delta": {"a": 1}}]
    response = {**DONE, "output": [{"type": "message", "content": "Plain."}]}
    site.page(sse(*odd, {"type": "response.completed", "response": response}), "/responses")
    async with Client(site.url, "key", retries=QUICK) as client:
        assert (await client.create(ASK)).items[0].text == "Plain."
    assert len(site.requests) == 1
