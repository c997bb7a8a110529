"""The live view on standard error: a line for each thing that happens, over a status line that keeps time."""

import time

from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from handrail import events
from handrail.options import AgentOptions
from handrail.runs.result import Result
from handrail.runs.store import run_argument
from handrail.safety.terminal import console, one_line
from handrail_drivers.actions import in_words


class RunView:
    def __init__(self, options: AgentOptions) -> None:
        self.finished: events.Finished | None = None
        self.started = time.monotonic()
        self._options = options
        self._run_dir = options.runs_dir
        self._step = 0
        self._cost: float | None = 0
        self._doing = "starting"
        self._spinner = Spinner("dots")
        self._live = Live(
            console=console, get_renderable=self._status, transient=True, redirect_stdout=False, redirect_stderr=False
        )

    def __call__(self, event: events.Event) -> None:
        self._step = event.step
        self._follow(event)
        if line := self._line(event):
            console.print(line, soft_wrap=not console.is_terminal)
        # A prompt needs the terminal to itself.
        if isinstance(event, events.ApprovalAsked | events.Finished):
            self.close()
        elif console.is_terminal and not self.finished:
            self._live.start()

    def close(self) -> None:
        self._live.stop()

    def result(self) -> Result:
        """Return the result from the run's last event, which holds no secret and exists even after Ctrl+C."""
        end = self.finished
        assert end
        return Result(end.status, end.text, end.output, end.step, end.cost_usd, self._run_dir.name, self._run_dir)

    def _follow(self, event: events.Event) -> None:
        match event:
            case events.Started():
                self._run_dir = self._options.runs_dir / event.run_id
            case events.Spent():
                self._cost = None if event.cost_usd is None else (self._cost or 0) + event.cost_usd
            case events.Observed():
                self._doing = "waiting for the model"
            case events.Decided():
                self._doing = "acting"
            case events.Finished():
                self.finished = event

    def _line(self, event: events.Event) -> Text | None:
        match event:
            case events.Started():
                return Text(f"{'Resuming run' if event.resumed else 'Run'} {event.run_id}", "dim")
            case events.Decided():
                heading = Text(f"Step {event.step}", "bold").append(f"  {self._totals()}  ", "not bold dim")
                return heading.append(one_line(event.commentary), "not bold")
            case events.ActionStarted():
                return _under(in_words(event.action) + events.on_target(event.target), "cyan")
            case events.ToolStarted():
                return _under(f"call {event.name} with {event.arguments}", "cyan")
            case events.Observed(notes=notes) if notes:
                return Text("\n").join(
                    _under(str(note), "dim" if note.kind == "location" else "yellow") for note in notes
                )
            case events.Retrying():
                return _under(f"Trying again in {event.seconds:.0f} s. {event.reason}", "yellow")
            case events.Restarted():
                return _under(f"New conversation: {event.reason}.", "dim")
        return self._approval_line(event)

    def _approval_line(self, event: events.Event) -> Text | None:
        if isinstance(event, events.ApprovalAsked) and self._options.wait_approval:
            lines = [*(check.message for check in event.checks), *event.actions]
            run = run_argument(self._run_dir)
            how = f"Waiting for `handrail approve {run}` or `handrail decline {run}`."
            return Text("\n").join(_under(line, "yellow") for line in [*lines, how])
        if isinstance(event, events.ApprovalAnswered) and event.id and event.by:
            return _under(
                f"{event.answer.capitalize()} by {event.by}.", "green" if event.answer == "approved" else "red"
            )
        return None

    def _totals(self) -> str:
        return f"{time.monotonic() - self.started:.1f} s" + ("" if self._cost is None else f"  ${self._cost:.4f}")

    def _status(self) -> Spinner:
        self._spinner.update(text=Text(f"step {self._step}  {self._totals()}  {self._doing}", "dim"))
        return self._spinner


def _under(text: str, style: str) -> Text:
    return Text(f"  {one_line(text)}", style)
