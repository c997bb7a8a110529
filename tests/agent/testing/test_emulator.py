import base64
import io
import os

import httpx
import openai
import pytest
from PIL import Image

from handrail import Browser
from handrail.testing import Act, Call, Emulator, Say
from support.shop import ADD, FIELD, PAY


def picture(size=(64, 40), kind="png", label=None, noise=False):
    data = io.BytesIO()
    (Image.frombytes("RGB", size, os.urandom(size[0] * size[1] * 3)) if noise else Image.new("RGB", size)).save(
        data, kind
    )
    return f"data:image/{label or kind};base64,{base64.b64encode(data.getvalue()).decode()}"


def user(text="Go", image=None):
    images = [{"type": "input_image", "image_url": image}] if image else []
    return {"role": "user", "content": [{"type": "input_text", "text": text}, *images]}


def answer(call, image=None):
    if call["type"] == "function_call":
        return {"type": "function_call_output", "call_id": call["call_id"], "output": "ok"}
    return {
        "type": "computer_call_output",
        "call_id": call["call_id"],
        "output": {"type": "computer_screenshot", "image_url": image or picture()},
        "acknowledged_safety_checks": call["pending_safety_checks"],
    }


BASE = {"model": "muse-spark-1.3", "tools": [{"type": "computer"}]}
STATELESS = {**BASE, "store": False, "include": ["reasoning.encrypted_content"]}


@pytest.fixture
def post():
    with (
        Emulator(lambda request: Call("f") if request.turn == 1 else Act(ADD)) as api,
        httpx.Client(base_url=api.base_url, headers={"authorization": f"Bearer {api.key}"}) as http,
    ):
        yield lambda body, path="responses": http.post(path, json=body)


def converse(post, turns):
    """Each turn is three items: reasoning, the call, and its output."""
    items = [user(image=picture())]
    for _ in range(turns):
        output = post({**STATELESS, "input": items}).raise_for_status().json()["output"]
        items += [*output, answer(output[-1])]
    return items


@pytest.mark.parametrize("stream", [True, False])
async def test_the_official_openai_client_completes_a_loop(shop, stream):
    with Emulator([Act(ADD, FIELD, say="Adding."), Act(PAY), Say("Paid.")]) as api:
        async with Browser(shop.url) as browser, openai.AsyncOpenAI(base_url=api.base_url, api_key=api.key) as client:

            async def screenshot():
                frame = (await browser.observe()).frame
                return f"data:image/{frame.format};base64,{base64.b64encode(frame.data).decode()}"

            items = [user(image=await screenshot())]
            while True:
                if stream:
                    async with client.responses.stream(input=items, **STATELESS) as events:
                        response = [event async for event in events][-1].response
                else:
                    response = await client.responses.create(input=items, **STATELESS)
                items += [item.to_dict(warnings=False) for item in response.output]
                if response.output[-1].type != "computer_call":
                    break
                for action in response.output[-1].actions:
                    await browser.click(action.x, action.y)
                items.append(answer(items[-1], await screenshot()))
    assert (response.output_text, shop.added, shop.paid, api.refusals) == ("Paid.", 1, 1, [])


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ({"model": "muse-nope"}, 404, "not found"),
        ({"model": "muse-wonder-1.0"}, 400, "Unsupported tool type: 'computer'"),
        ({"tools": [{"type": "computer", "display_width": 9}]}, 400, "no other field"),
        ({"tool_choice": "required"}, 400, "auto"),
        ({"reasoning": {"effort": "none"}}, 400, "none"),
        ({"truncation": "auto"}, 400, "truncation"),
        ({"background": True, "stream": True}, 400, "background"),
        ({"previous_response_id": "resp_0"}, 400, "referenced response not found"),
        ({"previous_response_id": "resp_0", "include": ["reasoning.encrypted_content"]}, 400, "stateless"),
        ({"input": [user()]}, 400, "must hold a screenshot"),
        ({"input": [user(image=picture(kind="jpeg", label="png"))]}, 400, "MIME"),
        ({"input": [user(image=picture())] * 51}, 400, "50 images"),
        ({"input": [user(image=picture((900, 900), noise=True))]}, 400, "too large to store"),
        ({"input": [7]}, 400, "malformed"),
    ],
)
def test_wrong_parameters_are_refused(post, change, status, message):
    reply = post({**BASE, "input": [user(image=picture())], **change})
    assert reply.status_code == status
    assert message in reply.json()["error"]["message"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda items: items[2].pop("meta_safety_replay_receipt"), "receipt"),
        (lambda items: items[5].pop("meta_safety_replay_receipt"), "receipt"),
        (lambda items: items[2]["actions"].clear(), "receipt"),
        (lambda items: items[2].pop("status"), "status"),
        (lambda items: items[1].pop("encrypted_content"), "encrypted"),
        (lambda items: items.insert(2, user()), "reasoning item must be followed"),
        (lambda items: items[3].pop("acknowledged_safety_checks"), "exactly once"),
        (
            lambda items: items[3].update(acknowledged_safety_checks=items[2]["pending_safety_checks"] * 2),
            "exactly once",
        ),
        (lambda items: items.pop(), "No output"),
        (lambda items: items.append(items[-1]), "No call is waiting"),
        (lambda items: items.append(user(image=picture())), "only in the initial request"),
        (lambda items: items[-1]["output"].update(image_url=picture((9, 9))), "one size"),
        (lambda items: items[0]["content"][0].update(text="Other"), "Invalid or missing"),
        (lambda items: items.__delitem__(slice(1, 4)), "Invalid or missing"),
        (lambda items: items.__delitem__(slice(4, 7)), "Invalid or missing"),
    ],
)
def test_a_spoiled_replay_is_refused(post, spoil, message):
    items = converse(post, 3)
    spoil(items)
    assert message in post({**STATELESS, "input": items}).json()["error"]["message"]


def test_a_window_that_starts_at_a_computer_call_is_accepted(post):
    items = converse(post, 3)
    assert post({**STATELESS, "input": [items[0], *items[7:], user("A note")]}).status_code == 200


def test_both_state_modes_end_after_28_pairs(post):
    assert post({**STATELESS, "input": converse(post, 29)}).status_code == 400
    response = post({**BASE, "input": [user(image=picture())]}).json()
    for _ in range(29):
        response = post(
            {**BASE, "previous_response_id": response["id"], "input": [answer(response["output"][-1])]}
        ).json()
    assert "invalid parameters" in response["error"]["message"]


def test_an_unknown_path_is_an_empty_404(post):
    reply = post({}, "chat/completions")
    assert (reply.status_code, reply.content) == (404, b"")


def test_a_script_that_runs_out_fails_the_test():
    with pytest.raises(AssertionError, match="has 0 turns"), Emulator([]) as api:
        httpx.post(
            f"{api.base_url}/responses", json={"model": "muse-spark-1.3", "input": "Hi"}, headers={"api-key": api.key}
        )
