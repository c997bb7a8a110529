"""Turns a scripted turn into output items, and a response into stream events."""

import secrets
from collections.abc import Iterator, Sequence
from itertools import count

import orjson

from handrail.api.items import Json
from handrail.models.protocol import SCREEN_TOOL
from handrail.models.responses.dialects import LARGEST_NOTCH, NOTCH_PIXELS, on_grid
from handrail.safety.approval import ROUTINE
from handrail.testing.rules import has_native_tool
from handrail.testing.script import Act, Call, Raw, Refuse, Say, ScriptedTurn, TurnPart
from handrail_drivers.actions import Action, Scroll
from handrail_drivers.values import Size

_LEAKED = (
    '<atem:function_calls>\n<atem:invoke name="computer.stop">\n'
    '<atem:parameter name="answer">{}</atem:parameter>\n</atem:invoke>\n</atem:function_calls>'
)


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


def output_items(turn: ScriptedTurn, body: Json, size: Size | None, provider: str) -> list[Json]:
    reasoning = _item("reasoning", "rs", summary=[])
    if "reasoning.encrypted_content" in (body.get("include") or []):
        reasoning["encrypted_content"] = secrets.token_urlsafe(400)
    parts = turn if isinstance(turn, Sequence) else [turn]
    return [reasoning, *(item for part in parts for item in _items(part, body, size, provider))]


def _items(part: TurnPart, body: Json, size: Size | None, provider: str) -> Iterator[Json]:
    match part:
        case Raw():
            yield dict(part.item)
        case Say():
            yield _message(_LEAKED.format(part.text) if part.leaked else part.text, "final_answer")
        case Refuse():
            yield _item("message", "msg", role="assistant", content=[{"type": "refusal", "refusal": part.text}])
        case Call():
            yield _function_call(part.name, part.arguments)
        case Act():
            if part.say:
                yield _message(part.say, "commentary")
            if has_native_tool(body):
                yield _computer_call(part, provider)
            else:
                grid = [a if isinstance(a, dict) or not size else on_grid(a, size) for a in part.actions]
                yield _function_call(SCREEN_TOOL, {"actions": [_on_wire(action, notches=True) for action in grid]})


def _computer_call(act: Act, provider: str) -> Json:
    actions = [_on_wire(action, notches=provider == "meta") for action in act.actions]
    routine = provider == "meta" and any(action.get("type") != "screenshot" for action in actions)
    codes = [ROUTINE.code] * routine if act.checks is None else act.checks
    checks = [{"id": new_id("cu_sc"), "code": code, "message": "Confirm this computer action."} for code in codes]
    call = _item("computer_call", "cc", call_id=new_id("call"), actions=actions, pending_safety_checks=checks)
    return {**call, "action": None} if provider == "openai" else call


def _on_wire(action: Action | Json, *, notches: bool) -> Json:
    if isinstance(action, dict):
        return action
    wire = {name: value for name, value in action.model_dump(mode="json").items() if value != []}
    if notches and isinstance(action, Scroll):
        for axis in ("scroll_x", "scroll_y"):
            whole, rest = divmod(wire[axis], NOTCH_PIXELS)
            wire[axis] = whole if not rest and abs(whole) <= LARGEST_NOTCH else wire[axis]
    return wire


def _function_call(name: str, arguments: Json) -> Json:
    return _item("function_call", "fc", call_id=new_id("call"), name=name, arguments=orjson.dumps(arguments).decode())


def _message(text: str, phase: str) -> Json:
    content = [{"type": "output_text", "text": text, "annotations": [], "logprobs": []}]
    return _item("message", "msg", role="assistant", phase=phase, content=content)


def _item(kind: str, prefix: str, **fields: object) -> Json:
    return {"type": kind, "id": new_id(prefix), "status": "completed", **fields}


def stream_events(response: Json) -> list[Json]:
    """Return the stream events for a response, ending with the final one."""
    begun: Json = {**response, "status": "in_progress", "output": [], "usage": None}
    events: list[Json] = [{"type": f"response.{name}", "response": begun} for name in ("created", "in_progress")]
    events.append({"type": "keepalive"})
    for index, item in enumerate(response["output"]):
        events += [{**event, "output_index": index} for event in _item_events(item)]
    events.append({"type": f"response.{response['status']}", "response": response})
    return [{**event, "sequence_number": number} for number, event in zip(count(), events)]


def _item_events(item: Json) -> Iterator[Json]:
    emptied = {name: type(item[name])() for name in ("content", "arguments") if name in item}
    yield {"type": "response.output_item.added", "item": {**item, **emptied, "status": "in_progress"}}
    for index, part in enumerate(item["content"] if item.get("type") == "message" else []):
        where = {"item_id": item.get("id"), "content_index": index}
        name = "refusal" if part["type"] == "refusal" else "text"
        yield {"type": "response.content_part.added", "part": {**part, name: ""}, **where}
        yield {"type": f"response.{part['type']}.delta", "delta": part[name], "logprobs": [], **where}
        yield {"type": f"response.{part['type']}.done", name: part[name], "logprobs": [], **where}
        yield {"type": "response.content_part.done", "part": part, **where}
    if item.get("type") == "function_call":
        event, where = "response.function_call_arguments", {"item_id": item.get("id")}
        yield {"type": f"{event}.delta", "delta": item["arguments"], **where}
        yield {"type": f"{event}.done", "name": item["name"], "arguments": item["arguments"], **where}
    yield {"type": "response.output_item.done", "item": item}
