"""Recovers from the API errors that a new conversation can cure."""

import asyncio
import re

from handrail.api.failures import TooLongError
from handrail.api.items import ComputerCall
from handrail.api.prices import takes_native_tool
from handrail.api.responses import Response
from handrail.models.responses.conversation import Conversation
from handrail.models.responses.history import SlidingHistory
from handrail.options import ModelOptions
from handrail_sandbox.errors import ApiError

STORAGE_LAG = (0.5, 1.5)
"""Seconds to wait before asking again for a response that the server may not have stored yet."""
UNEXPLAINED_IN_A_ROW = 2
_UNSUPPORTED = r"(?=.*(unsupported|not support|n't support|not available|not allowed|unknown|invalid value))"
_NO_NATIVE_TOOL = re.compile(rf"{_UNSUPPORTED}(?=.*tool)(?=.*computer)")
_NO_REASONING = re.compile(rf"{_UNSUPPORTED}(?=.*(reasoning.effort|thinking|encrypted content is))")
_NO_IMAGE_OUTPUT = re.compile(r"output of tool call|invalid union|(?=.*image).*(call output|tool (output|message))")


class Recovery:
    """Changes a conversation so that the server accepts its next request."""

    def __init__(self, conversation: Conversation, options: ModelOptions) -> None:
        self._conversation = conversation
        self._may_change_dialect = options.dialect == "auto"
        self._may_drop_effort = "effort" not in options.model_fields_set
        self._native_tool_works = False
        self._lag = iter(STORAGE_LAG)
        self._unexplained = 0

    def accepted(self) -> None:
        self._lag = iter(STORAGE_LAG)
        if not self._conversation.is_new:
            self._unexplained = 0

    def recover_dropped_tool(self, response: Response) -> bool:
        """Return True, with a new conversation, if the server cannot have given the native tool to its model.

        llama.cpp serves the model that it has loaded under any name, and drops the tool with no error.
        """
        self._native_tool_works |= any(isinstance(item, ComputerCall) for item in response.items)
        is_expected_model = not response.model or takes_native_tool(response.model)
        if self._native_tool_works or is_expected_model or not self._can_leave_native_tool:
            return False
        self._conversation.uses_native_tool = self._conversation.image_in_output = False
        self._conversation.restart("the server runs another model than was asked for, so it gets a function tool")
        return True

    async def recover(self, error: ApiError) -> None:
        """Make the next request one that can succeed, or raise the error."""
        conversation = self._conversation
        said = f"{error} {error.code or ''} {error.param or ''}".lower().replace("_", " ")
        if isinstance(error, TooLongError) and not conversation.is_new:
            conversation.restart("the conversation was too long for the model or the server")
            return
        if error.status not in (400, 404, 422, None) or error.code in ("unreachable", "timeout", "malformed"):
            raise error
        if _NO_NATIVE_TOOL.match(said) and self._can_leave_native_tool:
            conversation.uses_native_tool = False
            conversation.restart("the model does not take the native tool, so it gets a function tool")
        elif "too large to store" in said and conversation.is_stored:
            conversation.is_stored = False
            conversation.restart("a screenshot was too large for the server to store, so the run goes on stateless")
        elif _NO_REASONING.match(said) and self._may_drop_effort and conversation.asks_for_reasoning:
            conversation.asks_for_reasoning = False
            conversation.restart("the model does not reason, so it is given no effort")
        elif conversation.is_new:
            raise error
        elif _NO_IMAGE_OUTPUT.search(said) and conversation.image_in_output and not conversation.uses_native_tool:
            conversation.image_in_output = False
            conversation.restart("the server takes no image in a function's output, so it gets each in a message")
        elif re.search(r"receipt|acknowledg|safety check", said):
            self._after_refused_history(error, expired="expired" in said)
        elif error.status == 400 and isinstance(conversation.history, SlidingHistory) and conversation.history.just_cut:
            self._after_refused_history(error, expired=False)  # cuts are undocumented, so any words may refuse one
        elif conversation.is_stored and re.search(r"response.*not found", said):
            if wait := next(self._lag, None):
                await asyncio.sleep(wait)
            else:
                conversation.restart("the server lost the previous response")
        else:
            raise error

    @property
    def _can_leave_native_tool(self) -> bool:
        return self._may_change_dialect and self._conversation.uses_native_tool

    def _after_refused_history(self, error: ApiError, *, expired: bool) -> None:
        history = self._conversation.history
        if not expired:
            self._unexplained += 1
            if self._unexplained > UNEXPLAINED_IN_A_ROW:
                raise error
            if isinstance(history, SlidingHistory) and history.was_cut:
                self._conversation.may_drop_turns = False
        self._conversation.restart("a safety check expired" if expired else "the API refused the earlier turns")
