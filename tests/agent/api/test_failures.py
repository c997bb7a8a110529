import pytest

from support.model_host import DONE, NATIVE_SAVE, reply, response, stream
from support.site import Reply

SAVES = response(NATIVE_SAVE)
CARRIERS = {
    "error event": lambda error: stream({"type": "error", **error}),
    "nested error event": lambda error: stream({"type": "error", "error": error}),
    "response.error": lambda error: stream({"type": "response.error", "error": error}),
    "untyped event": lambda error: stream({"error": error}),
    "response.failed": lambda error: stream({"type": "response.failed", "response": {**SAVES, "error": error}}),
    "200": lambda error: reply({"error": error}),
    "400": lambda error: reply({"error": error}, 400),
    "500": lambda error: reply({"error": error}, 500),
}


@pytest.mark.parametrize("carrier", CARRIERS)
@pytest.mark.parametrize("code", ["content_policy_violation", "misalignment_policy_violation", "bio_policy"])
async def test_a_policy_stop_is_final(host, carrier, code):
    done = await host.run(CARRIERS[carrier]({"code": code, "message": "We stopped this."}), SAVES, DONE)
    assert (done.status, len(host.bodies), host.form.saved) == ("blocked", 1, [])
    assert "We stopped this." in done.text


@pytest.mark.parametrize(
    ("error", "status"),
    [
        ({"code": "content_filter", "message": "Filtered"}, 400),
        ({"code": 403, "message": "Refused", "metadata": {"reasons": ["violence"]}}, 403),
        ({"code": "invalid_prompt", "message": "Your prompt was flagged"}, 400),
    ],
)
async def test_each_hosts_moderation_is_a_policy_stop(host, error, status):
    done = await host.run(reply({"error": error}, status), SAVES, DONE)
    assert (done.status, len(host.bodies), error["message"] in done.text) == ("blocked", 1, True)


@pytest.mark.parametrize(
    ("answer", "tries"),
    [
        (reply({"error": {"type": "insufficient_quota", "code": None, "message": "The cause"}}, 429), 1),
        (reply({"error": {"type": "rate_limit_error", "message": "The cause"}}, 429), 3),
        (Reply("The cause", 520), 3),
        (reply({"type": "error", "error": {"type": "overloaded_error", "message": "The cause"}}, 529), 3),
        (reply({"error": "The cause"}, 400), 1),
        (reply({"detail": "The cause"}, 404), 1),
        (reply({"detail": [{"loc": ["body", "input"], "msg": "The cause"}]}, 422), 1),
        (reply({"object": "error", "message": "The cause", "code": 400}, 400), 1),
        (reply([{"error": {"code": 403, "message": "The cause"}}], 403), 1),
        (reply({"error": {"code": 400, "message": "Provider error", "metadata": {"raw": "The cause"}}}, 400), 1),
        (reply({"error": {"code": 402, "message": "The cause"}}), 1),
        (reply({"error": {"code": 502, "message": "The cause"}}), 3),
        (stream({"type": "response.error", "error": {"code": "rate_limit_exceeded", "message": "The cause"}}), 3),
        (stream({"type": "error", "code": "a_code_of_next_year", "message": "The cause"}), 1),
        (
            stream(
                {"type": "response.failed", "response": {"error": {"code": "server_error", "message": "The cause"}}}
            ),
            3,
        ),
    ],
)
async def test_an_error_keeps_its_cause_and_is_retried_only_if_it_can_pass(host, answer, tries):
    done = await host.run(answer)
    assert (done.status, len(host.bodies)) == ("error", tries)
    assert "The cause" in done.text


TOO_LONG = [
    reply({"error": {"code": "payload_too_large", "message": "Too big"}}, 413),
    reply({"error": {"code": "context_length_exceeded", "message": "Too big"}}, 400),
    reply({"error": {"code": 400, "type": "exceed_context_size_error", "message": "Too big"}}, 400),
    reply({"error": {"message": "This model's maximum context length is 8192 tokens"}}, 400),
    stream({"type": "error", "code": "context_length_exceeded", "message": "Too big"}),
]


@pytest.mark.parametrize("refusal", TOO_LONG)
async def test_a_conversation_that_is_too_long_gives_way_to_a_new_one(host, refusal):
    done = await host.run(SAVES, refusal, DONE)
    assert (done.status, len(host.form.saved)) == ("completed", 1)
    assert [len(body["input"]) for body in host.bodies] == [1, 3, 1]


@pytest.mark.parametrize("refusal", TOO_LONG)
async def test_an_opening_that_is_too_long_is_not_sent_again(host, refusal):
    done = await host.run(refusal)
    assert (done.status, len(host.bodies), "--size" in done.text) == ("error", 1, True)
