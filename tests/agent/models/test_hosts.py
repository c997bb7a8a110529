import asyncio
import contextlib
import time

import pytest

from handrail.options import ModelOptions
from support.model_host import DONE, FUNCTION_SAVE, NATIVE_SAVE, message, reply, response


def parts(body, field):
    return [part for item in body["input"] if isinstance(item.get(field), list) for part in item[field]]


def local_server(body):
    """As strict as llama.cpp, LM Studio and vLLM together. Like llama.cpp, it drops any tool but a function."""
    if any(part["type"] != "input_text" for part in parts(body, "output")):
        return reply({"error": {"code": 400, "message": "Output of tool call should be 'Input text'"}}, 400)
    if any(part["type"] == "input_image" and "detail" not in part for part in parts(body, "content")):
        return reply({"detail": [{"loc": ["detail"], "msg": "Field required"}]}, 400)
    acts = body["tools"][0]["type"] == "function" and "click (" not in str(body["input"]) and len(body["input"]) == 1
    return response(FUNCTION_SAVE if acts else message("Done."), model="local.gguf")


@pytest.mark.parametrize("model", ["qwen3-vl", "openai/gpt-oss-20b", "muse-glimmer"])
async def test_a_local_server_acts_and_sees_the_result_at_the_first_try(host, model):
    done = await host.run(local_server, model=model)
    assert (done.status, len(host.form.saved), len(host.bodies)) == ("completed", 1, 2)
    before, after = [part["image_url"] for part in parts(host.bodies[1], "content") if "image_url" in part]
    assert before != after


async def test_a_server_that_answers_with_another_model_gets_the_function_tool(host):
    done = await host.run(response(message("Hello."), model="local.gguf"), local_server)
    assert (done.status, done.text, len(host.form.saved)) == ("completed", "Done.", 1)


async def test_an_image_that_is_refused_in_an_output_goes_in_a_message(host):
    done = await host.run(local_server, model="muse-wonder-1.0")
    assert (done.status, len(host.form.saved)) == ("completed", 1)


@pytest.mark.parametrize(
    ("model", "tool", "detail"),
    [
        ("muse-spark-1.2", "computer", None),
        ("muse-ember-1.1", "function", "auto"),
        ("gpt-5.5", "computer", "original"),
        ("openai/gpt-5.5", "computer", "original"),
        ("gpt-5.4-nano", "function", "auto"),
        ("gpt-5.2", "function", "auto"),
    ],
)
async def test_only_a_model_that_is_known_to_take_the_native_tool_gets_it(host, model, tool, detail):
    await host.run(DONE, model=model)
    (body,) = host.bodies
    assert (body["model"], body["tools"][0]["type"], parts(body, "content")[-1].get("detail")) == (model, tool, detail)


@pytest.mark.parametrize(
    "words", ["Tool 'computer' is not supported with gpt-5.2.", "Unsupported tool type: 'computer'"]
)
async def test_a_refusal_of_the_native_tool_leads_to_the_function_tool(host, words):
    done = await host.run(reply({"error": {"message": words}}, 400), response(FUNCTION_SAVE), DONE, model="gpt-5.5")
    assert (done.status, len(host.form.saved)) == ("completed", 1)
    assert "under way" not in str(host.bodies[1]["input"])


@pytest.mark.parametrize(("options", "status"), [({}, "completed"), ({"effort": "high"}, "error")])
@pytest.mark.parametrize("words", ["Unsupported parameter: 'reasoning.effort'", '"llava" does not support thinking'])
async def test_a_model_that_cannot_reason_is_given_no_effort_unless_the_user_chose_one(host, words, options, status):
    done = await host.run(lambda body: reply({"error": words}, 400) if "reasoning" in body else DONE, **options)
    assert done.status == status


async def test_an_answer_that_used_its_whole_budget_is_not_the_answer(host):
    done = await host.run(response(message("The total is"), usage={"output_tokens": 4096}), DONE)
    assert (done.text, [body["max_output_tokens"] for body in host.bodies]) == ("Done.", [4096, 8192])


async def test_a_model_of_unknown_price_stops_at_a_number_of_tokens(host):
    done = await host.run(response(NATIVE_SAVE, usage={"input_tokens": 2_000_000}), model="gpt-5.5")
    assert (done.status, len(host.bodies), done.cost_usd) == ("limit", 2, None)
    assert "--max-unpriced-tokens" in done.text


@pytest.mark.parametrize(
    ("model", "usd"),
    [
        ("muse-spark-1.1", 5.65),
        ("meta/muse-spark-1.2", 5.65),
        ("muse-spark-1.2-contributor", 0.302),
        ("muse-ember-1.1", 0.422),
    ],
)
async def test_tokens_and_searches_are_priced(host, model, usd):
    usage = {"input_tokens": 2 * 10**6, "input_tokens_details": {"cached_tokens": 10**6}, "output_tokens": 10**6}
    done = await host.run(response({"type": "web_search_call"}, message("Done."), usage=usage), model=model)
    assert done.cost_usd == pytest.approx(usd + 0.0025)


async def test_the_cost_that_a_host_reports_counts_against_the_limit(host):
    saves = response(FUNCTION_SAVE, usage={"input_tokens": 9, "cost": 0.4})
    done = await host.run(saves, provider="openrouter", model="qwen/qwen3-vl", max_cost=1)
    assert (done.status, done.cost_usd) == ("limit", 0.8)


@pytest.mark.parametrize(("effort", "status"), [("low", "error"), ("high", "completed")])
async def test_the_deadline_grows_with_the_effort(host, effort, status):
    loop, skipped = asyncio.new_event_loop(), []
    loop.time = lambda: time.monotonic() + sum(skipped)

    def think_for_200_seconds(body):
        skipped.append(200)
        with contextlib.suppress(RuntimeError):  # the run may have timed out, and its loop be closed
            loop.call_soon_threadsafe(lambda: None)  # so that it looks at its clock
        return DONE

    with contextlib.closing(loop):
        running = host.run(think_for_200_seconds, effort=effort, retry_waits=[])
        done = await asyncio.to_thread(loop.run_until_complete, running)
    assert (done.status, len(host.bodies)) == (status, 1)


def test_a_server_of_ones_own_gets_time_to_load_its_model():
    local = {"base_url": "http://localhost:11434/v1", "model": "qwen3-vl"}
    assert ModelOptions.read(**local).silence_seconds == 300
    assert ModelOptions.read(**local, request_timeout=5).silence_seconds == 5
