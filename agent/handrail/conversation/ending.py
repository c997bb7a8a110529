"""Reads a turn that holds no call: either the run ends, or the model must try again."""

import re
from typing import Any

from pydantic import TypeAdapter, ValidationError

from handrail.api.items import Message
from handrail.conversation.conversation import Turn
from handrail.events import Status
from handrail.result import Stop
from handrail_drivers.notes import quote

CORRECTIONS = 3

_MARKUP = re.compile(r"<\s*(?:\w+:)?(?:function_calls|invoke)\b")
_INVOKED = re.compile(r"<\s*(?:\w+:)?invoke\s+name=[\"']?([\w.]+)")
_ANSWER = re.compile(
    r"parameter\s+name=[\"']?answer[\"']?\s*>(.*?)(?:<\s*/(?:\w+:)?(?:parameter|invoke)|\Z)", re.DOTALL
)
_PREFIX = re.compile(r"[\s*#_]*(blocked|question)[*_]*:[*_]*\s*(.*)", re.IGNORECASE | re.DOTALL)
_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


class Ending:
    def __init__(self, output: TypeAdapter[Any] | None) -> None:
        self._output = output
        self._corrections = 0

    def went_on(self) -> None:
        self._corrections = 0

    def read(self, turn: Turn) -> str:
        """Raise `Stop`, or return what to tell the model."""
        messages = [item for item in turn.response.items if isinstance(item, Message)]
        for message in messages:
            if message.refusal is not None:
                raise Stop("blocked", message.refusal or "The model refused the task.")
        text = without_markup("\n".join(message.text for message in messages if message.phase != "commentary"))
        if not text:
            return self._correct("stuck", "Your turn held no tool call and no final message, so nothing ran. Go on.")
        if prefixed := _PREFIX.fullmatch(text):
            raise Stop("blocked" if prefixed[1].lower() == "blocked" else "needs_input", prefixed[2])
        if not self._output:
            raise Stop("completed", text)
        try:
            fenced = None if text.startswith(("{", "[", '"')) else _FENCE.search(text)
            output = self._output.validate_json(fenced[1] if fenced else text)
        except ValidationError as error:
            problems = [f"{'.'.join(map(str, e['loc'])) or 'the message'}: {e['msg']}" for e in error.errors()[:20]]
            listed = ", ".join(map(quote, problems))
            return self._correct("failed", f"Your final message does not match the schema: {listed}. Send it again.")
        raise Stop("completed", text, output)

    def _correct(self, status: Status, correction: str) -> str:
        self._corrections += 1
        if self._corrections > CORRECTIONS:
            raise Stop(
                status, f"The model gave no usable answer after {CORRECTIONS} corrections. The last: {correction}"
            )
        return correction


def without_markup(text: str) -> str:
    """The reply inside leaked tool markup. Empty if the markup was an attempt to act, since that did not run."""
    markup = _MARKUP.search(text)
    if not markup:
        return text.strip()
    if any(not name.endswith("stop") for name in _INVOKED.findall(text)):
        return ""
    answer = _ANSWER.search(text)
    return (answer[1] if answer else text[: markup.start()]).strip()
