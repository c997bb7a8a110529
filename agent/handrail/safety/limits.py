"""Limits on steps, cost, tokens and time. Each `run` or `resume` gets them afresh."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator, Iterator

from handrail import events
from handrail.api.prices import Price
from handrail.options import LimitOptions
from handrail.runs.result import Stop

FIRST_TURN_TOKENS = (4500, 0, 200)


class Limits:
    """Counts a run's steps, cost and time from its events, and raises `Stop` at a limit."""

    def __init__(self, options: LimitOptions, price: Price | None, *, runs_out: bool = True) -> None:
        self._options = options
        self._deadline = time.monotonic() + (options.max_seconds if runs_out else math.inf)
        self._steps = 0
        self._spent = 0.0
        self._unpriced_tokens = 0
        self._most_tokens = 0
        self._highest_cost = price.of(*FIRST_TURN_TOKENS) if price else 0.0

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.Decided):
            self._steps += 1
        elif isinstance(event, events.Spent) and event.cost_usd is None:
            tokens = event.input_tokens + event.output_tokens
            self._most_tokens = max(self._most_tokens, tokens)
            self._unpriced_tokens += tokens
        elif isinstance(event, events.Spent) and event.cost_usd:
            self._highest_cost = max(self._highest_cost if self._spent else 0, event.cost_usd)
            self._spent += event.cost_usd

    def check_before_request(self) -> None:
        """Raise `Stop` at a limit. The next response is assumed to cost as much as the most expensive so far."""
        self.check_time()
        if self._steps >= self._options.max_steps:
            raise _reached(f"{self._options.max_steps} steps", "--max-steps")
        if self._spent + self._highest_cost > self._options.max_cost:
            raise _reached(f"${self._options.max_cost:g}, which the next step could pass,", "--max-cost")
        if self._unpriced_tokens + self._most_tokens > (most := self._options.max_unpriced_tokens):
            raise _reached(f"{most:,} tokens, which the next step could pass,", "--max-unpriced-tokens")

    def check_time(self) -> None:
        if time.monotonic() >= self._deadline:
            raise self._out_of_time()

    @contextlib.asynccontextmanager
    async def in_time(self) -> AsyncIterator[None]:
        timeout = asyncio.timeout(self._deadline - time.monotonic())
        try:
            async with timeout:
                yield
        except TimeoutError:
            if timeout.expired():
                raise self._out_of_time() from None
            raise

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock, so that waiting for a person does not count against `max_seconds`."""
        started = time.monotonic()
        try:
            yield
        finally:
            self._deadline += time.monotonic() - started

    def _out_of_time(self) -> Stop:
        return _reached(f"{self._options.max_seconds:g} seconds", "--max-seconds")


def _reached(limit: str, flag: str) -> Stop:
    return Stop("limit", f"The limit of {limit} was reached. Resume the run, with a higher {flag} if it needs more.")
