"""Loading pyautogui, which connects to a display as it is imported."""

import contextlib
import importlib
import io
import sys
import threading
from collections.abc import Iterator
from typing import Any

from handrail_sandbox.errors import DriverError, UsageError

_in_use = threading.Lock()


@contextlib.contextmanager
def loaded_pyautogui() -> Iterator[Any]:
    if not _in_use.acquire(blocking=False):
        raise UsageError("Another Host is open, and there is only one pointer. Close it first.")
    with contextlib.ExitStack() as stack:
        stack.callback(_in_use.release)
        gui = _import()
        # Its own fail-safe would also fire on our clicks in a corner, and then refuse to release the keys.
        for setting, value in (("FAILSAFE", False), ("PAUSE", 0)):
            stack.callback(setattr, gui, setting, getattr(gui, setting))
            setattr(gui, setting, value)
        yield gui


def _import() -> Any:
    # pyautogui can do without mouseinfo, which ends the process where there is no tkinter.
    sys.modules.setdefault("mouseinfo", None)  # type: ignore[arg-type]
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # python-xlib prints its warnings there
            if bound := sys.modules.get("pyautogui._pyautogui_x11"):
                with contextlib.suppress(Exception):  # that display may have gone
                    bound._display.close()
                importlib.reload(bound)
            return importlib.import_module("pyautogui")
    except ImportError as error:
        raise DriverError(f'--host needs its extra ({error}). In the clone, run: pip install ".[host]"') from None
    except Exception as error:
        raise DriverError(
            f"pyautogui cannot open your screen: {error}. On X11, check DISPLAY and that XAUTHORITY names a file."
        ) from None
