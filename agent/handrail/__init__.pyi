# `make docs` writes this file, through scripts/write_stubs.py. Do not edit it.
# ruff: noqa
# fmt: off

from collections.abc import Callable
from collections.abc import Callable, Iterator, Sequence
from collections.abc import Iterable
from collections.abc import Mapping
from collections.abc import Sequence
from contextlib import AbstractContextManager
from handrail import actions as actions, events as events
from handrail import sync as sync
from handrail import testing as testing
from handrail.core.agent import Agent as _Agent
from handrail.core.drivers import DriverArgument
from handrail.core.listeners import EventHandler
from handrail.core.tools import tool as tool
from handrail.models.protocol import Model as Model
from handrail.models.protocol import ModelRequest as ModelRequest
from handrail.models.protocol import ScreenCall as ScreenCall
from handrail.models.protocol import TokenUsage as TokenUsage
from handrail.models.protocol import ToolCall as ToolCall
from handrail.models.protocol import ToolResult as ToolResult
from handrail.models.protocol import ToolSpec as ToolSpec
from handrail.models.protocol import Turn as Turn
from handrail.options import Approve
from handrail.rpa.batch.batch import BatchResult as BatchResult
from handrail.rpa.rows.inputs import Data
from handrail.rpa.script.model import Script
from handrail.runs.result import Output
from handrail.runs.result import Result as Result
from handrail.runs.result import RunError as RunError
from handrail.safety.answers import Answer as Answer
from handrail.safety.answers import Approver
from handrail.safety.answers import Question as Question
from handrail.safety.final_check import OutcomeCheck
from handrail.safety.remote import approve as approve
from handrail.safety.remote import decline as decline
from handrail.safety.remote import next_question as next_question
from handrail_drivers.browser.driver import Browser as _Browser
from handrail_drivers.browser.session.launch import Chromium as _Chromium
from handrail_drivers.desktop.driver import Desktop as _Desktop
from handrail_drivers.host.driver import Host as _Host
from handrail_drivers.notes import Note as Note
from handrail_drivers.protocol import Driver as Driver
from handrail_drivers.protocol import Effects as Effects
from handrail_drivers.protocol import Frame as Frame
from handrail_drivers.protocol import Observation as Observation
from handrail_drivers.targets import Target as Target
from handrail_drivers.values import Box as Box
from handrail_drivers.values import Size as Size
from handrail_sandbox.errors import ActionError as ActionError
from handrail_sandbox.errors import ApiError as ApiError
from handrail_sandbox.errors import DriverError as DriverError
from handrail_sandbox.errors import HandrailError as HandrailError
from handrail_sandbox.errors import StorageError as StorageError
from handrail_sandbox.errors import UsageError as UsageError
from pathlib import Path
from pydantic import SecretStr
from typing import Any
from typing import Generic, Literal, Self, TypeVar
from typing import Literal
import os
import playwright.async_api as pw

__all__: list[str] = [
    "ActionError",
    "Agent",
    "Answer",
    "ApiError",
    "BatchResult",
    "Box",
    "Browser",
    "Chromium",
    "Desktop",
    "Driver",
    "DriverError",
    "Effects",
    "Frame",
    "HandrailError",
    "Host",
    "Model",
    "ModelRequest",
    "Note",
    "Observation",
    "Question",
    "Result",
    "RunError",
    "ScreenCall",
    "Size",
    "StorageError",
    "Target",
    "TokenUsage",
    "ToolCall",
    "ToolResult",
    "ToolSpec",
    "Turn",
    "UsageError",
    "actions",
    "approve",
    "compile_run",
    "decline",
    "events",
    "next_question",
    "replay",
    "resolve",
    "tool",
]
__version__: str

class Agent(_Agent[Output]):
    """Carries out tasks: shows a driver's screen to a model, gets approval for its actions, and runs them.

    Args:
        driver: A `Browser`, a `Desktop`, a `Host` or your own `Driver`. It must be open by the time a task runs.
        approve: `"ask"`, `"routine"`, `"all"`, or a function that answers each `Question`.
        model: The name of a model on the Responses API, or your own `Model`, which needs no API key.
        tools: Typed functions, sync or async, that the model may call.
        output_type: A pydantic model that the final answer must match. It becomes `Result.output`.
        check: Called with the driver once the model says that it is done. A false result makes the run `failed`.
        on_event: Called with each event of a run. An async one is awaited, in order, before the run returns.
        **options: The options in docs/reference.md, such as `max_steps`.

    Raises:
        UsageError: An argument is wrong, the API key is missing, or the driver cannot honour an option.
    """
    def __init__(
        self,
        driver: Driver,
        *,
        approve: Approve | Approver | None=...,
        model: str | Model | None=...,
        tools: Iterable[Callable[..., Any]]=...,
        output_type: type[Output] | None=...,
        check: OutcomeCheck | None=...,
        on_event: EventHandler | None=...,
        runs_dir: str | Path=...,
        api_key: str | SecretStr | None=...,
        base_url: str | None=...,
        provider: Literal['meta', 'openai', 'azure', 'openrouter', 'compatible'] | None=...,
        dialect: Literal['auto', 'native', 'function']=...,
        state: Literal['stateless', 'server']=...,
        effort: Literal['minimal', 'low', 'medium', 'high', 'xhigh', 'max']=...,
        instructions: str=...,
        web_search: bool=...,
        stream: bool=...,
        request_timeout: float=...,
        retry_waits: Sequence[float]=...,
        price: str | Sequence[float] | None=...,
        confirm: str | Sequence[str]=...,
        wait_approval: float=...,
        secret: str | Sequence[str]=...,
        totp: str | Sequence[str]=...,
        unmasked_secrets: bool=...,
        max_steps: int=...,
        max_cost: float=...,
        max_unpriced_tokens: int=...,
        max_seconds: float=...,
        expect: str | Sequence[str]=...,
        check_command: str | None=...,
    ) -> None: ...

class Browser(_Browser):
    """A Chromium tab to act on: `async with Browser(url="https://example.com") as browser`.

    `options` are the fields of `BrowserOptions`. `page` is a Playwright page to drive in place of a new browser, and
    `process` a `Chromium` to share with other runs.
    """
    def __init__(
        self,
        url: str | None=...,
        *,
        page: pw.Page | None=...,
        process: Chromium | None=...,
        size: str | tuple[int, int]=...,
        allow: str | Sequence[str]=...,
        upload: str | Path | Sequence[str | Path]=...,
        downloads: str | Path | None=...,
        login: str | Path | None=...,
        profile: str | Path | None=...,
        http_auth: str | None=...,
        headed: bool=...,
        chromium: str | Path | None=...,
        attach: str | None=...,
        locale: str | None=...,
        timezone: str | None=...,
        viewport: str | tuple[int, int] | None=...,
        device_scale: float=...,
        settle_seconds: float=...,
    ) -> None: ...

class Chromium(_Chromium):
    """One browser process that many isolated runs share: `Browser(url, process=chromium)`.

    Args:
        **options: `headed` and `chromium`, as for `Browser`.

    Raises:
        UsageError: An option is wrong, or belongs to each `Browser`.
        DriverError: On entering, the browser did not start.
    """
    def __init__(self, *, headed: bool=..., chromium: str | Path | None=...) -> None: ...

class Desktop(_Desktop):
    """A driver for an application on a private X display, or for a display that already runs.

    Open it with `async with Desktop("mousepad") as desktop`.

    Args:
        app: The command to run, as one string or as its words. Leave it out with `display=`.
        **options: The fields of `DesktopOptions`.

    Raises:
        UsageError: An option is wrong.
        DriverError: On entering, the display or the application did not start.
    """
    def __init__(
        self,
        app: str | os.PathLike[str] | Sequence[str] | None=...,
        *,
        size: str | tuple[int, int]=...,
        settle_seconds: float=...,
        display: str | None=...,
        share: str | Path | Sequence[str | Path]=...,
        network: bool=...,
        confine: bool=...,
        screen: str | tuple[int, int] | None=...,
        live_view: bool=...,
        start_seconds: float=...,
    ) -> None: ...

class Host(_Host):
    """A driver for the user's own screen, which needs the extra `host`.

    Open it with `async with Host() as host`. Moving the pointer into a corner of the screen stops the run.

    Args:
        **options: The fields of `HostOptions`.

    Raises:
        UsageError: An option is wrong.
        DriverError: On entering, the extra is missing or the screen cannot be opened.
    """
    def __init__(self, *, size: str | tuple[int, int]=..., settle_seconds: float=...) -> None: ...

def compile_run(
    run: str | Path,
    output: str | Path,
    *,
    variables: Mapping[str, str] | None=...,
    expect: str | None=...,
    check_command: str | None=...,
    force: bool=...,
    runs_dir: str | Path=...,
) -> Script:
    """Write the script for a run, and return it.

    Args:
        run: The run's id or folder.
        output: The YAML file to write.
        variables: Further values that the run entered, by the names that they should have.
        expect: A text that shows that a row is done. It replaces the check that the run gives.
        check_command: A command that exits with 0 once a row is done.
        force: Replace a script that exists.

    Raises:
        UsageError: The script is a draft with open problems, which the message lists. It has been written all the same.
    """

async def replay(
    script: str | Path,
    *,
    data: Data | None=...,
    variables: Mapping[str, object] | None=...,
    driver: DriverArgument | None=...,
    on_event: EventHandler | None=...,
    key: str | None=...,
    batch: str=...,
    sheet: str | None=...,
    encoding: str | None=...,
    date_order: Literal['dmy', 'mdy'] | None=...,
    decimal: Literal['.', ','] | None=...,
    upload_dir: str | Path | None=...,
    workers: int=...,
    out: str | Path | None=...,
    junit: str | Path | None=...,
    first: int | None=...,
    skip_recorded: bool=...,
    repeat_recorded: bool=...,
    repeats: Literal['stop', 'skip', 'enter']=...,
    retry_refused: bool=...,
    dry_run: bool=...,
    stop_after: int=...,
    timeout: float=...,
    ask_before_commit: bool=...,
    heal: bool=...,
    task_queue: str=...,
    temporal: str | None=...,
    in_flight: int=...,
    runs_dir: str | Path=...,
    api_key: str | SecretStr | None=...,
    base_url: str | None=...,
    model: str=...,
    provider: Literal['meta', 'openai', 'azure', 'openrouter', 'compatible'] | None=...,
    dialect: Literal['auto', 'native', 'function']=...,
    state: Literal['stateless', 'server']=...,
    effort: Literal['minimal', 'low', 'medium', 'high', 'xhigh', 'max']=...,
    instructions: str=...,
    web_search: bool=...,
    stream: bool=...,
    request_timeout: float=...,
    retry_waits: Sequence[float]=...,
    price: str | Sequence[float] | None=...,
    approve: Literal['ask', 'routine', 'all'] | Approver=...,
    confirm: str | Sequence[str]=...,
    wait_approval: float=...,
    secret: str | Sequence[str]=...,
    totp: str | Sequence[str]=...,
    unmasked_secrets: bool=...,
    max_steps: int=...,
    max_cost: float=...,
    max_unpriced_tokens: int=...,
    max_seconds: float=...,
    size: str | tuple[int, int]=...,
    url: str | None=...,
    allow: str | Sequence[str]=...,
    upload: str | Path | Sequence[str | Path]=...,
    downloads: str | Path | None=...,
    login: str | Path | None=...,
    profile: str | Path | None=...,
    http_auth: str | None=...,
    headed: bool=...,
    chromium: str | Path | None=...,
    attach: str | None=...,
    locale: str | None=...,
    timezone: str | None=...,
    viewport: str | tuple[int, int] | None=...,
    device_scale: float=...,
    settle_seconds: float=...,
    app: str | Path | Sequence[str] | None=...,
    display: str | None=...,
    share: str | Path | Sequence[str | Path]=...,
    network: bool=...,
    confine: bool=...,
    screen: str | tuple[int, int] | None=...,
    live_view: bool=...,
    start_seconds: float=...,
    host: bool=...,
) -> BatchResult:
    """Run a script for each row of `data`, a file or some dicts, or once for `variables`.

    `driver` replaces the built-in driver. A subclass of `Browser`, `Desktop` or `Host` is built with the script's
    options. Any other class or function is called with no arguments for each new screen. An instance must be open
    already, and is left open.
    """

def resolve(
    script: str | Path,
    row: int | str,
    verdict: Literal['done', 'retry'],
    *,
    runs_dir: str | Path=...,
) -> None:
    """Say what became of an `unknown` row: its number in the latest input, from 1, or its key."""
