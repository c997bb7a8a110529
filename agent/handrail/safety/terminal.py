"""Writing to a person's terminal. Text from pages and models stays text there: no markup and no escape codes."""

import re
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.panel import Panel
from rich.text import Text

from handrail.events import Check

console = Console(stderr=True, markup=False, highlight=False, emoji=False)


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str, limit: int = 400) -> str:
    line = printable(" ".join(text.split()))
    return line if len(line) <= limit else line[:limit] + "…"


def show_question(checks: Sequence[Check], actions: Sequence[str], commentary: str, frame: Path) -> None:
    body = Text()
    for check in checks:
        body.append(one_line(f"{check.message} [{check.code}]") + "\n", "yellow")
    if commentary:
        body.append(f"The model says: {one_line(commentary)}\n", "italic")
    body.append("\n".join(f"{number}. {printable(words)}" for number, words in enumerate(actions, 1)), "bold")
    console.print(Panel(body, title="Approval needed", title_align="left", border_style="yellow"))
    console.print(f"The screen, with the targets marked: {frame}", soft_wrap=True)
