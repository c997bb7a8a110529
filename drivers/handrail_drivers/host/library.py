"""Loading pyautogui, which connects to a display as it is imported."""

import contextlib
import importlib
import io
import sys
import threading
from collections.abc import Iterator
from typing import Any

from handrail_sandbox.errors import DriverError

PRIVATE = ("pyautogui.", "mouseinfo.", "Xlib.display.")
"""The modules that each `Host` imports anew. The last subclasses its classes for each connection, and leaks them."""

_importing = threading.Lock()


@contextlib.contextmanager
def loaded_pyautogui() -> Iterator[Any]:
    """Yield a private copy of pyautogui, bound to the current DISPLAY and with settings of its own.

    Raises:
        DriverError: It is not installed, or cannot open the screen.
    """
    with _importing:
        theirs = _take_modules()
        try:
            gui = _import()
        finally:
            _take_modules()
            sys.modules.update(theirs)
    # Its own fail-safe would also fire on our clicks in a corner, and then refuse to release the keys.
    gui.FAILSAFE, gui.PAUSE = False, 0
    try:
        yield gui
    finally:
        with contextlib.suppress(Exception):  # only X11 has a connection, and its server may have gone
            gui.platformModule._display.close()


def _take_modules() -> dict[str, Any]:
    names = [name for name in list(sys.modules) if f"{name}.".startswith(PRIVATE)]
    return {name: sys.modules.pop(name) for name in names}


def _import() -> Any:
    # pyautogui can do without mouseinfo, which ends the process where there is no tkinter.
    sys.modules["mouseinfo"] = None  # type: ignore[assignment]
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # python-xlib prints its warnings there
            return importlib.import_module("pyautogui")
    except ImportError as error:
        raise DriverError(
            f"--host needs the extra `host` ({error}). In Handrail's folder, run: pip install '.[host]'"
        ) from None
    except Exception as error:
        raise DriverError(
            f"pyautogui cannot open your screen: {error}. On X11, check DISPLAY and that XAUTHORITY names a file."
        ) from None
