"""`--confirm`: holds any action that would activate a control whose name matches."""

import re
import unicodedata
from collections.abc import Awaitable, Callable, Sequence

from handrail.events import Check
from handrail.safety.approval import CONFIRM_CODE
from handrail_drivers.actions import Action, Click, DoubleClick, Drag, KeyPress, Type
from handrail_drivers.notes import quote
from handrail_drivers.targets import Target


class Gate:
    """Judges each action against the `confirm` patterns, just before it runs."""

    def __init__(
        self,
        patterns: Sequence[str],
        require: Callable[[Sequence[Check], Sequence[Action]], Awaitable[bool]],
        reveal: Callable[[str], str] = str,
    ) -> None:
        """`reveal` puts secrets back in a control's name, so that it matches even if a secret is one of its words."""
        self._reveal = reveal
        self._patterns = [re.compile(pattern, re.IGNORECASE) for pattern in patterns]
        self._require = require

    async def admits(self, action: Action, target: Target | None) -> bool:
        """Get approval if the action matches. Return False if the screen changed while a person was asked."""
        reason = self._reason(action, target)
        return not reason or await self._require([Check(code=CONFIRM_CODE, message=reason)], [action])

    def _reason(self, action: Action, target: Target | None) -> str | None:
        if target is None:
            can_activate = isinstance(action, Click | DoubleClick | Drag | KeyPress | Type)
            return "--confirm is set, and the target cannot be inspected." if can_activate else None
        for name in target.activates:
            if any(pattern.search(_as_seen(self._reveal(name))) for pattern in self._patterns):
                return f"This would activate {quote(_as_seen(name), 80)}, which matches --confirm."
        return None


def _as_seen(name: str) -> str:
    """A name as a person reads it: without soft hyphens and zero-width marks, and with plain spaces and letters."""
    visible = (letter for letter in unicodedata.normalize("NFKC", name) if unicodedata.category(letter) != "Cf")
    return " ".join("".join(visible).split())
