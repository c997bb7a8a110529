"""Reads a model's final answer: either the run ends, or the model must try again."""

import re
from typing import Any

from pydantic import TypeAdapter, ValidationError

from handrail.events import Status
from handrail.runs.result import Stop
from handrail_drivers.notes import quote

CORRECTIONS = 3

_MARKUP = re.compile(r"<\s*(?:\w+:)?(?:function_calls|invoke)\b")
_INVOKED = re.compile(r"<\s*(?:\w+:)?invoke\s+name=[\"']?([\w.]+)")
_ANSWER = re.compile(
    r"parameter\s+name=[\"']?answer[\"']?\s*>(.*?)(?:<\s*/(?:\w+:)?(?:parameter|invoke)|\Z)", re.DOTALL
)
# The instructions ask for "BLOCKED:" or "QUESTION:" first. Models also vary the mark, or explain themselves before it.
_VERDICT = re.compile(
    r"""(?: \A[*#_\ ]* (?i:blocked|question) [*_]*:
          | \A[*#_\ ]* (?:BLOCKED|QUESTION) [*_]* (?:\.|\ [-–—]|$)
          | (?<=\n\n)[*#_\ ]* (?:BLOCKED|QUESTION) [*_]*:
        ) [*_\ ]*""",
    re.VERBOSE | re.MULTILINE,
)
_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


class AnswerReader:
    """Validates final answers, and counts how often in a row the model was corrected."""

    def __init__(self, output: TypeAdapter[Any] | None) -> None:
        self._output = output
        self._corrections = 0

    def reset_corrections(self) -> None:
        self._corrections = 0

    def finish_or_correct(self, answer: str) -> str:
        """Raise `Stop` if the answer ends the run, or else return what to tell the model."""
        text = without_markup(answer)
        if not text:
            return self._correct("stuck", "Your turn held no tool call and no final message, so nothing ran. Go on.")
        if verdict := _VERDICT.search(text):
            status: Status = "blocked" if "blocked" in verdict[0].lower() else "needs_input"
            raise Stop(status, _VERDICT.sub("", text, count=1).strip() or text)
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
    """Return an answer without any tool markup that leaked into it, or nothing if the markup was an attempt to act."""
    markup = _MARKUP.search(text)
    if not markup:
        return text.strip()
    if any(not name.endswith("stop") for name in _INVOKED.findall(text)):
        return ""
    answer = _ANSWER.search(text)
    return (answer[1] if answer else text[: markup.start()]).strip()
