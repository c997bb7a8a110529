"""Writes the first and the last event of a journal, for a run, a replay or an MCP session."""

import contextlib
import re
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import BaseModel

from handrail import events
from handrail.core.drivers import kind_of, options_of
from handrail.runs.journal import Journal
from handrail.viewer.report import write_report
from handrail_drivers.protocol import Driver, SavesDownloads
from handrail_sandbox.errors import StorageError, UsageError

_NAMES_OF_SECRETS = ("secret", "totp")
_USERINFO = re.compile(r"(?<=://)[^/\s]*@")


def record_start(
    journal: Journal, driver: Driver, options: BaseModel, redact: Callable[[Any], Any], **fields: Any
) -> None:
    """Write the `Started` event. `fields` are those of its fields that the other arguments do not give."""
    if isinstance(driver, SavesDownloads):
        driver.save_downloads_in(journal.folder / "downloads")
    started = events.Started(
        run_id=journal.folder.name,
        size=driver.size,
        driver=kind_of(driver).name,
        driver_options=_redacted(stored_options(options_of(driver)), redact),
        options=_redacted(stored_options(options, "runs_dir", "wait_approval"), redact),
        **fields,
    )
    journal.record(started, durable=True)


def record_end(journal: Journal, finished: events.Finished) -> None:
    """Write the last line and the report. On a full disk, the listeners still hear how the run ended."""
    try:
        journal.record(finished, durable=True)
    except StorageError:
        journal.announce(finished.model_copy(update={"step": journal.step}))
    finally:
        with contextlib.suppress(StorageError, UsageError):
            write_report(journal.folder)


def stored_options(options: BaseModel | None, *left_out: str) -> dict[str, Any]:
    """Return the options that were set, as JSON data for a resumed run. A password in a URL is left out."""
    given = options.model_dump(mode="json", exclude_unset=True, exclude=set(left_out)) if options else {}
    return {name: _USERINFO.sub("", value) if isinstance(value, str) else value for name, value in given.items()}


def _redacted(options: Mapping[str, Any], redact: Callable[[Any], Any]) -> dict[str, Any]:
    """Return the options without secret values. A secret's name stays, even when it contains the value."""
    return {name: value if name in _NAMES_OF_SECRETS else redact(value) for name, value in options.items()}
