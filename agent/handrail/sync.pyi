# `make docs` writes this file, through scripts/write_stubs.py. Do not edit it.
# ruff: noqa
# fmt: off

from collections.abc import AsyncGenerator
from collections.abc import Callable
from collections.abc import Callable, Iterator, Sequence
from collections.abc import Iterable
from collections.abc import Mapping
from collections.abc import Sequence
from contextlib import AbstractContextManager
from handrail import actions as actions, events as events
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
from handrail.options import AgentOptions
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
from handrail_drivers.actions import Action
from handrail_drivers.browser.options import BrowserOptions
from handrail_drivers.desktop.options import DesktopOptions
from handrail_drivers.finding import Finder
from handrail_drivers.host.options import HostOptions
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
from handrail_sandbox.live_view import LiveView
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
    "opened",
    "replay",
    "resolve",
    "tool",
]
__version__: str

class Agent(Generic[Output]):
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
        driver: Browser | Desktop | Host | Driver,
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
    def resume(self, run: str | Path, reply: str=...) -> Result[Output]:
        """Continue a stopped run under this agent's options, and return how it ended.

        Args:
            run: The run's id or its folder.
            reply: The answer to the model's question, or guidance for it.

        Raises:
            UsageError: The run is missing, live or completed, or it had a guard that this agent lacks.
        """
    def run(self, task: str, variables: Mapping[str, object] | None=...) -> Result[Output]:
        """Carry out a task, and return how the run ended. A run that fails is a `Result` too, not an exception.

        Args:
            task: What to do, in plain words.
            variables: The values of `{{NAME}}` in the task. A script compiled from the run has these variables.

        Raises:
            UsageError: The task is empty or names a variable with no value, or this agent is already running.
        """
    def stream(self, task: str, variables: Mapping[str, object] | None=...) -> Iterator[events.Event]:
        """Carry out a task as `run` does, and yield its events up to `Finished`. Closing early interrupts the run."""
    options: AgentOptions

class Browser():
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
    def act(self, action: actions.Action) -> Effects:
        """Validate and perform one action, and wait for the screen to settle.

        Raises:
            ActionError: The action is invalid, as with a position outside the screen, or it failed.
            DriverError: The driver is not open, or its screen is gone.
        """
    @property
    def allowed_hosts(self) -> tuple[str, ...]: ...
    def click(self, x: int, y: int, button: actions.Button=..., *, keys: Sequence[str]=...) -> Effects:
        """Click at a position with the left, right, wheel, back or forward button."""
    def describe(self, action: Action) -> Target | None: ...
    def double_click(self, x: int, y: int, *, keys: Sequence[str]=...) -> Effects:
        """Double-click at a position with the left button."""
    def drag(self, *path: tuple[int, int], keys: Sequence[str]=...) -> Effects:
        """Drag with the left button through two or more `(x, y)` positions."""
    def export_login(self) -> dict[str, Any]: ...
    @property
    def finder(self) -> Finder: ...
    def guard_secret(self, value: str) -> None: ...
    def keypress(self, *keys: str) -> Effects:
        """Press keys together, as in `keypress("ctrl", "s")` or `keypress("ctrl+s")`."""
    def move(self, x: int, y: int, *, keys: Sequence[str]=...) -> Effects:
        """Move the pointer to a position."""
    def observe(self) -> Observation: ...
    @property
    def page(self) -> Any:
        """The Playwright page of the shown tab, for your own checks."""
    def perform(self, action: Action) -> None: ...
    def restore_login(self, login: dict[str, Any] | None, location: str) -> None: ...
    def save_downloads_in(self, folder: Path) -> None: ...
    def screenshot(self) -> bytes:
        """The current screenshot as PNG or JPEG bytes. `observe` also gives its format, the location and the notes."""
    def scroll(self, x: int, y: int, scroll_x: int=..., scroll_y: int=...) -> Effects:
        """Scroll what is at a position by some pixels. Positive amounts go right and down."""
    def settle(self, before: Action | None=...) -> Effects: ...
    @property
    def size(self) -> Size: ...
    def text(self) -> str: ...
    def type(self, text: str) -> Effects:
        """Type text into whatever has the focus. A newline is Enter and a tab is Tab."""
    def type_secret(self, value: str, origins: tuple[str, ...]=...) -> None: ...
    def wait(self) -> Effects:
        """Wait for the screen to change, for a few seconds at most."""
    options: BrowserOptions
    def __enter__(self) -> Self: ...
    def __exit__(self, *error: object) -> None: ...

class Chromium():
    """One browser process that many isolated runs share: `Browser(url, process=chromium)`.

    Args:
        **options: `headed` and `chromium`, as for `Browser`.

    Raises:
        UsageError: An option is wrong, or belongs to each `Browser`.
        DriverError: On entering, the browser did not start.
    """
    def __init__(self, *, headed: bool=..., chromium: str | Path | None=...) -> None: ...
    @property
    def browser(self) -> pw.Browser:
        """Playwright's `Browser`. Raises `DriverError` if it is not running."""
    options: BrowserOptions
    def __enter__(self) -> Self: ...
    def __exit__(self, *error: object) -> None: ...

class Desktop():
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
    def act(self, action: actions.Action) -> Effects:
        """Validate and perform one action, and wait for the screen to settle.

        Raises:
            ActionError: The action is invalid, as with a position outside the screen, or it failed.
            DriverError: The driver is not open, or its screen is gone.
        """
    def check(self) -> None:
        """Raise `DriverError` if the screen can take no more input."""
    def click(self, x: int, y: int, button: actions.Button=..., *, keys: Sequence[str]=...) -> Effects:
        """Click at a position with the left, right, wheel, back or forward button."""
    def describe(self, action: actions.Action) -> None:
        """Return None, since a desktop cannot tell which control an action would hit."""
    def double_click(self, x: int, y: int, *, keys: Sequence[str]=...) -> Effects:
        """Double-click at a position with the left button."""
    def drag(self, *path: tuple[int, int], keys: Sequence[str]=...) -> Effects:
        """Drag with the left button through two or more `(x, y)` positions."""
    def keypress(self, *keys: str) -> Effects:
        """Press keys together, as in `keypress("ctrl", "s")` or `keypress("ctrl+s")`."""
    def move(self, x: int, y: int, *, keys: Sequence[str]=...) -> Effects:
        """Move the pointer to a position."""
    def observe(self) -> Observation:
        """The current frame, the title of the active window, and the notes since the last call."""
    def perform(self, action: actions.Action) -> None:
        """Send the input of one action.

        Raises:
            ActionError: The action was refused, or only a part of it was sent.
            DriverError: The screen or the application is gone.
        """
    def screenshot(self) -> bytes:
        """The current screenshot as PNG or JPEG bytes. `observe` also gives its format, the location and the notes."""
    def scroll(self, x: int, y: int, scroll_x: int=..., scroll_y: int=...) -> Effects:
        """Scroll what is at a position by some pixels. Positive amounts go right and down."""
    def settle(self, before: actions.Action | None=...) -> Effects:
        """Wait for the application to finish reacting, and return whether a dialog interrupts the batch.

        Args:
            before: The next action, if any. The wait is shorter before input than before a screenshot.
        """
    @property
    def size(self) -> Size:
        """The size of every frame. It is final once the driver is open."""
    def type(self, text: str) -> Effects:
        """Type text into whatever has the focus. A newline is Enter and a tab is Tab."""
    def wait(self) -> Effects:
        """Wait for the screen to change, for a few seconds at most."""
    options: DesktopOptions
    live_view: LiveView | None
    environment: dict[str, str]
    def __enter__(self) -> Self: ...
    def __exit__(self, *error: object) -> None: ...

class Host():
    """A driver for the user's own screen, which needs the extra `host`.

    Open it with `async with Host() as host`. Moving the pointer into a corner of the screen stops the run.

    Args:
        **options: The fields of `HostOptions`.

    Raises:
        UsageError: An option is wrong.
        DriverError: On entering, the extra is missing or the screen cannot be opened.
    """
    def __init__(self, *, size: str | tuple[int, int]=..., settle_seconds: float=...) -> None: ...
    def act(self, action: actions.Action) -> Effects:
        """Validate and perform one action, and wait for the screen to settle.

        Raises:
            ActionError: The action is invalid, as with a position outside the screen, or it failed.
            DriverError: The driver is not open, or its screen is gone.
        """
    def check(self) -> None:
        """Raise `DriverError` if the screen can take no more input."""
    def click(self, x: int, y: int, button: actions.Button=..., *, keys: Sequence[str]=...) -> Effects:
        """Click at a position with the left, right, wheel, back or forward button."""
    def describe(self, action: actions.Action) -> None:
        """Return None, since a desktop cannot tell which control an action would hit."""
    def double_click(self, x: int, y: int, *, keys: Sequence[str]=...) -> Effects:
        """Double-click at a position with the left button."""
    def drag(self, *path: tuple[int, int], keys: Sequence[str]=...) -> Effects:
        """Drag with the left button through two or more `(x, y)` positions."""
    def keypress(self, *keys: str) -> Effects:
        """Press keys together, as in `keypress("ctrl", "s")` or `keypress("ctrl+s")`."""
    def move(self, x: int, y: int, *, keys: Sequence[str]=...) -> Effects:
        """Move the pointer to a position."""
    def observe(self) -> Observation:
        """The current frame, the title of the active window, and the notes since the last call."""
    def perform(self, action: actions.Action) -> None:
        """Send the input of one action.

        Raises:
            ActionError: The action was refused, or only a part of it was sent.
            DriverError: The screen or the application is gone.
        """
    def screenshot(self) -> bytes:
        """The current screenshot as PNG or JPEG bytes. `observe` also gives its format, the location and the notes."""
    def scroll(self, x: int, y: int, scroll_x: int=..., scroll_y: int=...) -> Effects:
        """Scroll what is at a position by some pixels. Positive amounts go right and down."""
    def settle(self, before: actions.Action | None=...) -> Effects:
        """Wait for the application to finish reacting, and return whether a dialog interrupts the batch.

        Args:
            before: The next action, if any. The wait is shorter before input than before a screenshot.
        """
    @property
    def size(self) -> Size:
        """The size of every frame. It is final once the driver is open."""
    def type(self, text: str) -> Effects:
        """Type text into whatever has the focus. A newline is Enter and a tab is Tab."""
    def wait(self) -> Effects:
        """Wait for the screen to change, for a few seconds at most."""
    options: HostOptions
    def __enter__(self) -> Self: ...
    def __exit__(self, *error: object) -> None: ...

def approve(
    run: str | Path,
    *,
    question: str | None=...,
    by: str | None=...,
    runs_dir: str | Path | None=...,
) -> events.ApprovalAsked:
    """Approve the question that a run is waiting on, and return that question.

    Args:
        run: The run's id or its folder.
        question: A question's id. If the run is waiting on another, nothing is approved.
        by: Who approved, for the journal. By default, the current user.
        runs_dir: str | Path to look for the id, if not in the usual folder.

    Raises:
        UsageError: The run is missing or is not waiting for that answer.
    """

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

def decline(
    run: str | Path,
    note: str=...,
    *,
    question: str | None=...,
    by: str | None=...,
    runs_dir: str | Path | None=...,
) -> events.ApprovalAsked:
    """Decline the question that a run is waiting on, and return that question.

    Without a `note` the run ends as `declined`. With one, the model reads the note and goes on. The other arguments
    and the errors are those of `approve`.
    """

def next_question(run: str | Path, *, runs_dir: str | Path | None=...) -> events.ApprovalAsked | None:
    """Wait until a run asks for approval, and return its question. Return None once the run has ended.

    Args:
        run: The run's id or its folder.
        runs_dir: str | Path to look for the id, if not in the usual folder.

    Raises:
        UsageError: There is no such run.
    """

def replay(
    script: str | Path,
    *,
    data: Data | None=...,
    variables: Mapping[str, object] | None=...,
    driver: Browser | Desktop | Host | Callable[..., Browser | Desktop | Host] | DriverArgument | None=...,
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

_D = TypeVar("_D", bound=Driver)

def opened(driver: _D) -> AbstractContextManager[_D]:
    """Open an async driver of your own for the length of a `with` block, as `async with` would."""
