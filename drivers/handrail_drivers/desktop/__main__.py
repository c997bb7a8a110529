"""`python -m handrail_drivers.desktop :N COMMAND...` keeps a desktop open for a Handrail in another container.

The display's socket and its cookie, `XN.cookie`, are both in /tmp/.X11-unix: one folder for the two to share.
"""

import asyncio
import contextlib
import re
import signal
import sys
from pathlib import Path

from handrail_drivers.desktop.driver import Desktop
from handrail_sandbox.display import SOCKETS
from handrail_sandbox.errors import HandrailError, UsageError

CHECK_INTERVAL = 1.0


async def serve(name: str, command: list[str]) -> None:
    """Run a command on a private desktop that is reachable as the display `name`, until it ends.

    Raises:
        UsageError: The arguments are malformed, or the display is in use.
        DriverError: The application did not start, or has ended.
    """
    if not re.fullmatch(r":\d+", name) or not command:
        raise UsageError("Usage: python -m handrail_drivers.desktop :N COMMAND...")
    link = SOCKETS / f"X{name[1:]}"
    cookie = link.with_suffix(".cookie")
    if link.exists() and not link.is_symlink():
        raise UsageError(f"The display {name} is in use. Choose another number.")
    if task := asyncio.current_task():
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    with contextlib.ExitStack() as stack:
        for path in (link, cookie):
            path.unlink(missing_ok=True)  # a container that was killed leaves them in the volume
            stack.callback(path.unlink, missing_ok=True)
        async with Desktop(command) as desktop:
            cookie.touch(0o600, exist_ok=False)
            cookie.write_bytes(Path(desktop.environment["XAUTHORITY"]).read_bytes())
            link.symlink_to(f"X{desktop.environment['DISPLAY'][1:]}")
            while True:
                await asyncio.sleep(CHECK_INTERVAL)
                await desktop.check()


if __name__ == "__main__":
    try:
        with contextlib.suppress(KeyboardInterrupt, asyncio.CancelledError):
            asyncio.run(serve("".join(sys.argv[1:2]), sys.argv[2:]))
    except HandrailError as error:
        sys.exit(str(error))
