"""How a run ends."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic

from typing_extensions import TypeVar

from handrail.events import Status

Output = TypeVar("Output", default=Any)


@dataclass(frozen=True)
class Result(Generic[Output]):
    status: Status
    text: str
    """The model's final message or, for any other ending, its cause and the next step."""
    output: Output | None
    """The validated answer, when the run had an `output_type` and the model gave one."""
    steps: int
    cost_usd: float | None
    """None when the model's price is unknown."""
    run_id: str
    run_dir: Path


class Stop(Exception):
    """Ends the run from wherever the reason is found."""

    def __init__(self, status: Status, text: str, output: Any = None) -> None:
        super().__init__(text)
        self.status: Status = status
        self.text = text
        self.output = output
