"""How a run ends."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Self

from typing_extensions import TypeVar

from handrail.events import Status
from handrail_sandbox.errors import HandrailError

Output = TypeVar("Output", default=Any)


@dataclass(frozen=True)
class Result(Generic[Output]):
    """How a run ended, and what it cost."""

    status: Status
    """`completed`, or the reason why it is not."""
    text: str
    """The model's final message or, for any other ending, its cause and the next step."""
    output: Output | None
    """The validated answer, when the run had an `output_type` and the model gave one."""
    steps: int
    """The number of model turns."""
    cost_usd: float | None
    """None when the model's price is unknown."""
    run_id: str
    run_dir: Path
    """The folder that holds the journal, the frames and `report.html`."""

    def raise_for_status(self) -> Self:
        """Return this result if the run is `completed`.

        Raises:
            RunError: It ended in any other way.
        """
        if self.status != "completed":
            raise RunError(self)
        return self


class RunError(HandrailError):
    """A run did not complete. Only `Result.raise_for_status` raises it, and `result` says how the run ended."""

    def __init__(self, result: Result[Any]) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return f"Run {self.result.run_id} ended as {self.result.status}: {self.result.text}"


class Stop(Exception):
    """Ends the run from wherever the reason is found."""

    def __init__(self, status: Status, text: str, output: Any = None) -> None:
        super().__init__(text)
        self.status: Status = status
        self.text = text
        self.output = output
