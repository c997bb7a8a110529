"""Builds each request from the task, the history and the newest frame."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

import jinja2

from handrail import events
from handrail.api.items import FunctionCall, Json
from handrail.api.prices import WITHOUT_NATIVE_TOOL
from handrail.api.responses import Response
from handrail.models.responses.dialects import Dialect, FunctionDialect, NativeDialect, ScreenCall, image
from handrail.models.responses.digest import Digest
from handrail.models.responses.history import Exchange, History, ServerHistory, SlidingHistory
from handrail.options import ModelOptions
from handrail.runs.journal import Journal
from handrail_drivers.notes import quote
from handrail_drivers.protocol import Frame, Observation
from handrail_drivers.values import Size

_INSTRUCTIONS = jinja2.Template(files(__package__).joinpath("instructions.jinja").read_text("utf-8"), trim_blocks=True)

Call = ScreenCall | FunctionCall


@dataclass(frozen=True)
class Brief:
    """What the model is told about its job."""

    task: str
    size: Size
    functions: tuple[Json, ...] = ()
    placeholders: tuple[str, ...] = ()
    output_schema: str = ""
    instructions: str = ""
    """What the user adds to ours."""


@dataclass(frozen=True)
class Turn:
    response: Response
    calls: tuple[Call, ...]
    commentary: str


class Conversation:
    def __init__(self, brief: Brief, options: ModelOptions, journal: Journal) -> None:
        self._brief = brief
        self._options = options
        self._provider = options.profile
        self._journal = journal
        self.is_new = True
        """Whether the next request is an opening."""
        self.digest = Digest(lambda action: self.dialect.in_words(action))
        self.stored = options.state == "server"
        self.slides = True
        takes_native = self._provider.native_tool and options.model not in WITHOUT_NATIVE_TOOL
        self.use_dialect(native=options.dialect == "native" or (options.dialect == "auto" and takes_native))

    def use_dialect(self, *, native: bool) -> None:
        """Takes effect in the next conversation."""
        brief, options = self._brief, self._options
        self.dialect: Dialect = NativeDialect(self._provider) if native else FunctionDialect(self._provider, brief.size)
        search = [{"type": "web_search"}] if options.web_search else []
        self._constant = {
            "model": options.model,
            "instructions": _INSTRUCTIONS.render(
                size=brief.size,
                grid=not native,
                secrets=brief.placeholders,
                schema=brief.output_schema,
                extra=brief.instructions,
            ),
            "tools": [self.dialect.tool(), *brief.functions, *search],
            "reasoning": {"effort": options.effort},
            "prompt_cache_key": "handrail",
        }

    def open(self, observation: Observation, notes: Sequence[str] = ()) -> None:
        """Begin with the task, the digest and the screen."""
        self._seen, self._notes = observation, notes
        self.is_new = True
        told = []
        if done := self.digest.render():
            told.append(f"This task is under way. What happened so far; do not do it again:\n{done}")
        if observation.location:
            told.append(f"The screenshot shows {quote(observation.location)}.")
        told += [*map(str, observation.notes), *notes]
        texts = [self._brief.task, _from_runtime(told)] if told else [self._brief.task]
        opening = _user(*map(_text, texts), image("input_image", _data_url(observation.frame), self._provider))
        self.history: History = (
            ServerHistory(opening)
            if self.stored
            else SlidingHistory(opening, self._provider, self.dialect.call_type, self._dropped if self.slides else None)
        )

    def restart(self, reason: str, observation: Observation | None = None) -> None:
        """The one recovery. Calls that have no answer yet never get one."""
        self._journal.record(events.Restarted(reason=reason))
        self.open(observation or self._seen, () if observation else self._notes)

    def request(self) -> Json:
        return {**self._constant, **self.history.fields()}

    def record(self, turn: Turn, outputs: Mapping[str, str], observation: Observation, notes: Sequence[str]) -> None:
        """Answer every call of a turn: screen calls with the frame, and functions with their `outputs`."""
        self._seen, self._notes = observation, notes
        self.is_new = False
        url = _data_url(observation.frame)
        answer = [
            self.dialect.output(call, url)
            if isinstance(call, ScreenCall)
            else {"type": "function_call_output", "call_id": call.call_id, "output": outputs[call.call_id]}
            for call in turn.calls
        ]
        if told := [*notes, *map(str, observation.notes)]:
            answer.append(_user(_text(_from_runtime(told))))
        if not self.history.add(Exchange(self._journal.step, turn.response, tuple(answer), len(turn.calls))):
            self.restart("the conversation is full")

    def _dropped(self, first_kept_step: int) -> Json:
        digest = self.digest.render(before_step=first_kept_step) or "No action changed anything."
        return _user(_text(_from_runtime([f"Older turns were dropped. What happened in them:\n{digest}"])))


def _from_runtime(lines: Sequence[str]) -> str:
    return "[runtime] " + "\n".join(lines)


def _text(text: str) -> Json:
    return {"type": "input_text", "text": text}


def _user(*content: Json) -> Json:
    return {"type": "message", "role": "user", "content": content}


def _data_url(frame: Frame) -> str:
    return f"data:image/{frame.format};base64,{base64.b64encode(frame.data).decode()}"
