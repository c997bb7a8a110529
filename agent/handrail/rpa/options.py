"""The options of a replay. Each field is a keyword of `replay`, a flag and a `HANDRAIL_` variable."""

import codecs
from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from handrail_drivers.options import Options


class DataOptions(Options):
    key: str | None = Field(None, description="The column that identifies a row, in place of all its values.")
    batch: str = Field("", description="A name for this batch. Rows that were done under another name run again.")
    sheet: str | None = Field(None, description="The workbook's sheet, if several have the columns.")
    encoding: str | None = Field(None, description="The file's encoding, if not UTF-8, UTF-16 or Windows-1252.")
    date_order: Literal["dmy", "mdy"] | None = Field(None, description="What a date such as 03/04/2026 means.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark, where 1,234 could be either.")
    upload_dir: Path | None = Field(None, description="A folder whose files the rows may name for upload.")

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str | None) -> str | None:
        try:
            return encoding and codecs.lookup(encoding).name
        except LookupError:
            raise ValueError("give a name such as cp1251 or shift_jis") from None


class WorkerOptions(Options):
    workers: int = Field(1, ge=1, le=64, description="Rows at a time, each in its own browser context or desktop.")


class BatchOptions(WorkerOptions):
    out: Path | None = Field(None, description="Where to write the results, as CSV or XLSX, besides the run's folder.")
    junit: Path | None = Field(None, description="Where to write the results as JUnit XML.")
    first: int | None = Field(None, ge=1, description="Run only this many of the rows that are left, as a trial.")
    skip_recorded: bool = Field(False, description="Count the row that the recording entered as done, without asking.")
    repeat_recorded: bool = Field(False, description="Run the row that the recording entered, too.")
    repeats: Literal["stop", "skip", "enter"] = Field(
        "stop", description="What to do about rows that look entered already, under another key."
    )
    retry_refused: bool = Field(False, description="Run the rows again that the application refused.")
    dry_run: bool = Field(False, description="Go through a row up to its first save, and show it without sending it.")
    stop_after: int = Field(5, ge=1, description="Stop when this many rows in a row are not done.")
    timeout: float = Field(10, gt=0, description="Seconds to wait for a target or an outcome on a settled screen.")
    ask_before_commit: bool = Field(False, description="Stop before each commit step, and ask a person.")
    heal: bool = Field(False, description="Hand a step that no longer matches to the model. Needs a key.")


class TaskQueueOptions(Options):
    task_queue: str = Field("handrail", description="The Temporal task queue that rows go through.")


class TemporalOptions(TaskQueueOptions):
    temporal: str | None = Field(None, description="The address of a Temporal server whose workers run the rows.")
    in_flight: int = Field(250, ge=1, le=1000, description="The most rows that are with Temporal at a time.")


class ReplayOptions(TemporalOptions, BatchOptions, DataOptions):
    pass
