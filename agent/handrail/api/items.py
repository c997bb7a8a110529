"""Typed views of output items. They are for reading: what goes back to the API is the JSON that came."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict

from handrail_drivers.actions import Action, UnknownAction, read_action

Json = dict[str, Any]
NullIsEmpty = BeforeValidator(lambda value: value or ())


class Wire(BaseModel):
    """The base of the API's JSON objects. Unknown fields are kept, as attributes and in `model_extra`."""

    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True)


class SafetyCheck(Wire):
    id: str
    code: str | None = None
    message: str | None = None


class Item(Wire):
    """An output item. One of a type that has no subclass here is a plain `Item`."""

    type: str
    id: str | None = None
    status: str | None = None


class ContentPart(Wire):
    type: str
    text: str | None = None
    refusal: str | None = None
    annotations: Annotated[tuple[Json, ...], NullIsEmpty] = ()


def _as_parts(content: Any) -> Any:
    return [{"type": "output_text", "text": content}] if isinstance(content, str) else content or ()


class Message(Item):
    role: str = "assistant"
    phase: str | None = None
    content: Annotated[tuple[ContentPart, ...], BeforeValidator(_as_parts)] = ()

    @property
    def text(self) -> str:
        return "".join(part.text or "" for part in self.content)

    @property
    def refusal(self) -> str | None:
        return next((part.refusal or "" for part in self.content if part.type == "refusal"), None)


class Reasoning(Item):
    summary: Annotated[tuple[ContentPart, ...], NullIsEmpty] = ()
    encrypted_content: str | None = None


class ComputerCall(Item):
    call_id: str
    action: Any = None
    actions: Annotated[tuple[Any, ...], NullIsEmpty] = ()
    pending_safety_checks: Annotated[tuple[SafetyCheck, ...], NullIsEmpty] = ()
    meta_safety_replay_receipt: str | None = None

    @property
    def batch(self) -> tuple[Action | UnknownAction, ...]:
        """The actions in the model's own units, whether they came as `actions` or as a lone `action`."""
        return tuple(map(read_action, self.actions or ([self.action] if self.action else [])))


class FunctionCall(Item):
    call_id: str
    name: str
    arguments: str = ""


class CallOutput(Item):
    call_id: str
    output: Any = None


class WebSearchCall(Item):
    action: Json | None = None
    results: Annotated[tuple[Json, ...], NullIsEmpty] = ()


class ToolSearch(Item):
    call_id: str | None = None
    execution: Literal["server", "client"] | None = None


_ITEMS: dict[str, type[Item]] = {
    "message": Message,
    "reasoning": Reasoning,
    "computer_call": ComputerCall,
    "function_call": FunctionCall,
    "computer_call_output": CallOutput,
    "function_call_output": CallOutput,
    "web_search_call": WebSearchCall,
    "tool_search_call": ToolSearch,
    "tool_search_output": ToolSearch,
}


def read_item(item: Json) -> Item:
    return _ITEMS.get(str(item.get("type")), Item).model_validate(item)
