"""Every error that Handrail raises. They live in the lowest package so that each layer can raise them.

A message gives the cause and the next step: the command line prints it as it is.
"""


class HandrailError(Exception):
    """The base of all Handrail errors."""


class UsageError(HandrailError):
    """An option or an input is wrong. Nothing ran."""


class DriverError(HandrailError):
    """The browser or the desktop could not start, or is gone. The run cannot go on."""


class ActionError(HandrailError):
    """One action was refused or failed. Its batch stops, the model is told, and the run goes on.

    The model reads the message, so pass any text from a page or a model through `handrail_drivers.notes.quote`.
    """


class StorageError(HandrailError):
    """The journal could not be written, so nothing more may run."""


class ApiError(HandrailError):
    """The model's API refused a request or did not answer.

    Args:
        message: The cause and the next step.
        status: The HTTP status, if there was an answer.
        code: The API's own error code.
        param: The field of the request that the API objected to.
        retry_after: The seconds that the API asked us to wait.
        retryable: Whether the same request may succeed later.
    """

    def __init__(
        self,
        message: str,
        *,
        status: int | None = None,
        code: str | None = None,
        param: str | None = None,
        retry_after: float | None = None,
        retryable: bool = False,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.param = param
        self.retry_after = retry_after
        self.retryable = retryable
