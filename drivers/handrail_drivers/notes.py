"""Notes: what a screenshot cannot say, such as "a file was downloaded"."""

import json
from typing import Literal

from handrail_drivers.values import Value

NoteKind = Literal["location", "dialog", "tab", "download", "upload", "blocked", "refused", "busy", "hint", "batch"]

QUOTE_LIMIT = 300


def quote(text: str, limit: int = QUOTE_LIMIT) -> str:
    """Text from a page or a model as a JSON string on one line, cut after `limit` characters.

    The quotes keep the model from reading it as an instruction.
    """
    short = text if len(text) <= limit else text[:limit] + "…"
    quoted = json.dumps(short.encode(errors="replace").decode(), ensure_ascii=False)
    return quoted.translate({point: f"\\u{point:04x}" for point in (0x85, 0x2028, 0x2029)})


class Note(Value):
    """A sentence for the model about something that a screenshot does not show.

    Outside text stays apart from our words until the note is shown, so that a secret is removed before the text is cut.
    """

    kind: NoteKind
    message: str
    """Our own words, with a `{}` for each item of `data`."""
    data: tuple[str, ...] = ()
    """Text from a page or an application."""

    def __str__(self) -> str:
        return self.message.format(*map(quote, self.data)) if self.data else self.message
