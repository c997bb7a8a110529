"""Builds each request from the task, the history and the newest frame."""

import base64
from collections.abc import Sequence
from dataclasses import asdict
from importlib.resources import files

import jinja2

from handrail import events
from handrail.api.items import FunctionCall, Json
from handrail.api.prices import takes_native_tool
from handrail.api.responses import Response
from handrail.models.digest import Digest
from handrail.models.protocol import ModelRequest, ToolSpec
from handrail.models.responses.dialects import ActionBatch, Dialect, FunctionDialect, NativeDialect
from handrail.models.responses.history import Exchange, History, ServerHistory, SlidingHistory
from handrail.options import ModelOptions
from handrail.runs.journal import Journal
from handrail_drivers.notes import quote
from handrail_drivers.protocol import Frame

_INSTRUCTIONS = jinja2.Template(files(__package__).joinpath("instructions.jinja").read_text("utf-8"), trim_blocks=True)


class Conversation:
    """The state from which the body of each request is built."""

    def __init__(self, options: ModelOptions, journal: Journal, digest: Digest) -> None:
        self._options = options
        self._provider = options.profile
        self._journal = journal
        self._digest = digest
        self.is_new = True
        """Whether the next request is the first of a conversation."""
        self.is_stored = options.state == "server"
        """Whether the server keeps the earlier turns."""
        self.may_drop_turns = True
        takes_native = self._provider.native_tool and takes_native_tool(options.model)
        self.uses_native_tool = options.dialect == "native" or (options.dialect == "auto" and takes_native)
        """A change to this or to `image_in_output` takes effect in the next conversation."""
        self.image_in_output = self._provider.takes_image_output
        self.asks_for_reasoning = True

    def open(self, request: ModelRequest) -> None:
        """Start a conversation with the task, the digest and the screen."""
        self._request, self.is_new = request, True
        self._choose_dialect()
        seen, told = request.observation, []
        if done := self._digest.render():  # not `request.summary`: positions must be in this dialect's units
            told.append(f"This task is under way. What happened so far; do not do it again:\n{done}")
        if seen.location and not any(quote(seen.location) in note for note in request.notes):
            told.append(f"The screenshot shows {quote(seen.location)}.")
        told += request.notes
        texts = [request.task, _from_runtime(told)] if told else [request.task]
        opening = _user(*map(_text, texts), self.dialect.image(_data_url(seen.frame)))
        summarize = self._dropped if self.may_drop_turns else None
        self.history: History = (
            ServerHistory(opening)
            if self.is_stored
            else SlidingHistory(opening, self._provider, self.dialect.call_type, summarize)
        )

    def restart(self, reason: str) -> None:
        """Start a new conversation on the latest screen. Calls that have no answer yet never get one."""
        self._journal.record(events.Restarted(reason=reason))
        self.open(self._request)

    def body(self) -> Json:
        """Return the body of the next request. The history adds the earlier turns, or a reference to them."""
        body = {**self._constant, **self.history.fields()}
        if not self.asks_for_reasoning:
            return {name: value for name, value in body.items() if name not in ("reasoning", "include")}
        return body

    def answer(self, response: Response, calls: Sequence[ActionBatch | FunctionCall], request: ModelRequest) -> None:
        """Answer every call of a response: screen calls with the new frame, and functions with their results."""
        self._request, self.is_new = request, False
        url, results = _data_url(request.observation.frame), iter(request.tool_results)
        answer = [
            self.dialect.output(call, url)
            if isinstance(call, ActionBatch)
            else {"type": "function_call_output", "call_id": call.call_id, "output": next(results).output}
            for call in calls
        ]
        told = [_text(_from_runtime(request.notes))] if request.notes else []
        if not (self.uses_native_tool or self.image_in_output) and any(isinstance(c, ActionBatch) for c in calls):
            told.append(self.dialect.image(url))
        if told:
            answer.append(_user(*told))
        if not self.history.add(Exchange(self._journal.step, response, tuple(answer), len(calls))):
            self.restart("the conversation is full")

    def _choose_dialect(self) -> None:
        request, options, native = self._request, self._options, self.uses_native_tool
        self.dialect: Dialect = (
            NativeDialect(self._provider) if native else FunctionDialect(request.size, self.image_in_output)
        )
        self._digest.in_words = self.dialect.in_words
        search = [{"type": "web_search"}] if options.web_search else []
        self._constant = {
            "model": options.model,
            "instructions": _INSTRUCTIONS.render(
                size=request.size,
                grid=not native,
                secrets=request.secrets,
                schema=request.output_schema,
                variables=request.variables,
                extra=request.instructions,
            ),
            "tools": [self.dialect.tool(), *map(_function, request.tools), *search],
            "reasoning": {"effort": options.effort},
            "prompt_cache_key": "handrail",
        }

    def _dropped(self, first_kept_step: int) -> Json:
        digest = self._digest.render(before_step=first_kept_step) or "No action changed anything."
        return _user(_text(_from_runtime([f"Older turns were dropped. What happened in them:\n{digest}"])))


def _function(tool: ToolSpec) -> Json:
    # Strict mode takes only a subset of schemas, so the tool validates its arguments itself.
    return {"type": "function", **asdict(tool), "strict": False}


def _from_runtime(lines: Sequence[str]) -> str:
    return "[runtime] " + "\n".join(lines)


def _text(text: str) -> Json:
    return {"type": "input_text", "text": text}


def _user(*content: Json) -> Json:
    return {"type": "message", "role": "user", "content": content}


def _data_url(frame: Frame) -> str:
    return f"data:image/{frame.format};base64,{base64.b64encode(frame.data).decode()}"
