"""One row's workflow. It stands where the ledger does on one machine: it grants the commit to one attempt only."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError

from handrail.rpa.rows.outcomes import Outcome, cut_off

PLAY = "play_row"
HEARTBEAT = timedelta(seconds=15)
LONGEST_ROW = timedelta(hours=1)
MOST_ATTEMPTS = 5


@dataclass(frozen=True)
class Order:
    """A row and what to do with it. It names secrets, and holds none."""

    script: dict[str, Any]
    options: dict[str, Any]
    row: int
    values: dict[str, str]


@dataclass(frozen=True)
class Played:
    outcome: Outcome
    again: bool = False
    """Nothing was written and the trouble was the worker's own, so another should try."""
    halt: str = ""
    """The status with which the whole job should stop."""


@workflow.defn(name="HandrailRow", sandboxed=False)
class RowWorkflow:
    def __init__(self) -> None:
        self._attempt = 0
        self._granted = False
        self._withdrawn = False

    @workflow.run
    async def run(self, order: Order) -> Played:
        played = Played(Outcome("pending"))
        while self._attempt < MOST_ATTEMPTS and not self._withdrawn:
            self._attempt, self._granted = self._attempt + 1, False
            played = await self._play(order)
            if not played.again:
                break
        self._attempt = 0  # an attempt that was given up for dead can no longer get the grant
        return played

    async def _play(self, order: Order) -> Played:
        playing = workflow.start_activity(
            PLAY,
            args=[order, self._attempt],
            result_type=Played,
            heartbeat_timeout=HEARTBEAT,
            start_to_close_timeout=LONGEST_ROW,
            retry_policy=RetryPolicy(maximum_attempts=1),
        )
        await workflow.wait_condition(lambda: playing.done() or (self._withdrawn and not self._granted))
        if not playing.done():
            playing.cancel()
            return Played(Outcome("pending"))
        try:
            played: Played = await playing
        except (ActivityError, asyncio.CancelledError):
            return Played(cut_off(committed=self._granted), again=not self._granted)
        return played

    @workflow.update
    def grant(self, attempt: int) -> bool:
        is_allowed = attempt == self._attempt and not self._withdrawn
        self._granted |= is_allowed
        return is_allowed

    @workflow.signal
    def withdraw(self) -> None:
        self._withdrawn = True
