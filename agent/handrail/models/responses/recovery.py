"""Recovers from the API errors that a new conversation can cure."""

import asyncio
import re

from handrail.models.responses.conversation import Conversation
from handrail.models.responses.history import SlidingHistory
from handrail_sandbox.errors import ApiError

STORAGE_LAG = (0.5, 1.5)
"""Seconds to wait before asking again for a response that the server may not have stored yet."""
UNEXPLAINED_IN_A_ROW = 2


class Recovery:
    def __init__(self, conversation: Conversation, *, may_change_dialect: bool) -> None:
        self._conversation = conversation
        self._may_change_dialect = may_change_dialect
        self._lag = iter(STORAGE_LAG)
        self._unexplained = 0

    def accepted(self) -> None:
        self._lag = iter(STORAGE_LAG)
        if not self._conversation.is_new:
            self._unexplained = 0

    async def recover(self, error: ApiError) -> None:
        """Make the next request one that can succeed, or raise the error."""
        conversation = self._conversation
        said = f"{error} {error.code or ''}".lower().replace("_", " ")
        if error.status not in (400, 404, None) or error.code in ("unreachable", "timeout", "malformed"):
            raise error
        if "unsupported tool type" in said and "computer" in said and self._can_leave_native_tool:
            conversation.uses_native_tool = False
            conversation.restart("the model does not take the native tool, so it gets a function tool")
        elif "too large to store" in said and conversation.is_stored:
            conversation.is_stored = False
            conversation.restart("a screenshot was too large for the server to store, so the run goes on stateless")
        elif conversation.is_new:
            raise error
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
