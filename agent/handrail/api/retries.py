"""When to send a failed request again, and how long to wait first."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception

from handrail_sandbox.errors import ApiError

LONGEST_RETRY_AFTER = 120
TRIES_WHEN_TOLD_WHEN = 10
TRIES_AT_FIRST_CONTACT = 2


@dataclass(frozen=True)
class Retries:
    waits: tuple[float, ...] = (1, 3, 8, 18)
    """Seconds before each further try. Server errors come in bursts of up to half a minute."""
    notify: Callable[[ApiError, float], None] = lambda error, seconds: None

    def attempts(self, *, first_contact: bool) -> AsyncRetrying:
        def stop(state: RetryCallState) -> bool:
            error = _error(state)
            if error.retry_after is not None and self.waits:
                return error.retry_after > LONGEST_RETRY_AFTER or state.attempt_number >= TRIES_WHEN_TOLD_WHEN
            # A server that has never answered is more likely a wrong address than a passing fault.
            wrong_address = first_contact and error.code == "unreachable"
            tries = TRIES_AT_FIRST_CONTACT if wrong_address else len(self.waits) + 1
            return state.attempt_number >= min(tries, len(self.waits) + 1)

        return AsyncRetrying(
            retry=retry_if_exception(lambda error: isinstance(error, ApiError) and error.retryable),
            stop=stop,
            wait=self._wait,
            before_sleep=lambda state: self.notify(_error(state), state.upcoming_sleep),
            reraise=True,
        )

    def _wait(self, state: RetryCallState) -> float:
        told = _error(state).retry_after
        seconds = told if told is not None else (0, *self.waits)[min(state.attempt_number, len(self.waits))]
        return seconds * random.uniform(1, 1.1)  # so that many agents do not come back at the same moment


def _error(state: RetryCallState) -> ApiError:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, ApiError)
    return error
