"""The message for an optional dependency that is not installed."""

import contextlib
from collections.abc import Iterator

from handrail_sandbox.errors import UsageError


@contextlib.contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import in the block into an error that says how to install what is missing.

    Args:
        extra: The extra that provides the block's imports, such as "vision".
        purpose: What needs it, worded as the start of a sentence.

    Raises:
        UsageError: A module from outside Handrail is not installed.
    """
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").startswith("handrail"):
            raise
        raise UsageError(
            f"{purpose} needs the extra `{extra}` ({error}). In Handrail's folder, run: pip install '.[{extra}]'"
        ) from None
