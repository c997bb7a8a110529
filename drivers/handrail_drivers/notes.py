"""Notes: what a screenshot cannot say, such as "a file was downloaded"."""

import json
from typing import Literal

from handrail_drivers.values import Value

NoteKind = Literal["location", "dialog", "tab", "download", "upload", "blocked", "refused", "busy", "hint", "batch"]

QUOTE_LIMIT = 300


def quote(text: str, limit: int = QUOTE_LIMIT) -> str:
    """Make text from a page or a model into data: a short JSON string on one line."""
    short = text if len(text) <= limit else text[:limit] + "…"
    quoted = json.dumps(short.encode(errors="replace").decode(), ensure_ascii=False)
    return quoted.translate({point: f"\\u{point:04x}" for point in (0x85, 0x2028, 0x2029)})


class Note(Value):
    """Our own sentence, with a `{}` for each piece of outside text.

    The two stay apart until the note is shown, so that a secret is removed before the text is cut short.
    """

    kind: NoteKind
    message: str
    data: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.message.format(*map(quote, self.data)) if self.data else self.message
