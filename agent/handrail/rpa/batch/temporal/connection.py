"""Connects to Temporal by its own conventions: the TEMPORAL_ variables and the client configuration file."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client, WorkflowUpdateRPCTimeoutOrCancelledError
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError, RPCStatusCode

from handrail_sandbox.environment import withhold
from handrail_sandbox.errors import ApiError

T = TypeVar("T")

CONNECT_SECONDS = 10
OUTAGE_SECONDS = 300
CREDENTIALS = ("TEMPORAL_API_KEY", "TEMPORAL_TLS_CLIENT_KEY_DATA")
_PASSING = (
    RPCStatusCode.UNAVAILABLE,
    RPCStatusCode.DEADLINE_EXCEEDED,
    RPCStatusCode.CANCELLED,
    RPCStatusCode.UNKNOWN,
    RPCStatusCode.INTERNAL,
    RPCStatusCode.RESOURCE_EXHAUSTED,
)


async def connect(address: str) -> Client:
    for name in CREDENTIALS:
        withhold(name)
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            config = ClientConfig.load_client_connect_config()
            config["target_host"] = address
            client = await Client.connect(**config)
            await client.workflow_service.describe_namespace(DescribeNamespaceRequest(namespace=client.namespace))
    except RPCError as error:
        if error.status is not RPCStatusCode.PERMISSION_DENIED:  # a key may be good for workflows and not for this
            raise ApiError(
                f"Temporal at {address} refused us: {error.message} Check the TEMPORAL_ variables."
            ) from None
    except (RuntimeError, ValueError, TimeoutError) as error:
        cause = "the connection was refused" if "refused" in str(error) else str(error)[:200] or "it did not answer"
        raise ApiError(
            f"Cannot reach Temporal at {address}: {cause}. Check the address, or start `temporal server start-dev`."
        ) from None
    return client


async def through_outages(call: Callable[[], Awaitable[T]], notify: Callable[[str], None] = lambda text: None) -> T:
    """Repeat a call that is safe to repeat, for as long as a server may take to restart."""
    loop, deadline = asyncio.get_running_loop(), None
    while True:
        began = loop.time()
        try:
            return await call()
        except (RPCError, WorkflowUpdateRPCTimeoutOrCancelledError) as error:
            if isinstance(error, RPCError) and error.status not in _PASSING:
                raise
            if deadline is None or loop.time() - began > OUTAGE_SECONDS / 2:  # a long wait went well until now
                deadline = loop.time() + OUTAGE_SECONDS
            if loop.time() > deadline:
                raise ApiError("Temporal has stopped answering. When it is back, run the same command again.") from None
            notify("Temporal does not answer. Waiting for it.")
            await asyncio.sleep(1)
