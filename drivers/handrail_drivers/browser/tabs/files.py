"""Files in and out: downloads are kept, and a page gets only the files that the user listed."""

import asyncio
import dataclasses
import itertools
import re
from pathlib import Path

import playwright.async_api as pw

from handrail_drivers.browser.options import BrowserOptions
from handrail_drivers.browser.session.activity import Activity
from handrail_drivers.browser.session.launch import cause_of
from handrail_drivers.browser.session.tab import PageUnavailableError, Tab
from handrail_drivers.browser.ui.panel import Panel
from handrail_drivers.notes import Note, quote
from handrail_sandbox.errors import ActionError

FINISH_SECONDS = 30


class FileTransfers:
    """Saves a run's downloads and answers its file choosers."""

    def __init__(self, activity: Activity, options: BrowserOptions) -> None:
        self._activity = activity
        self._options = options
        self.folder = Path("downloads").absolute()
        self.answer: tuple[Path, ...] | None = None
        """The files for the next chooser, in place of the listed ones."""
        self.given: tuple[Path, ...] = ()
        """The files that a page was last given."""
        self._saving: dict[asyncio.Future[None], str] = {}

    def progress(self) -> list[Note]:
        return [
            Note(kind="download", message="{} is still downloading.", data=(name,)) for name in self._saving.values()
        ]

    def on_download(self, download: pw.Download) -> None:
        saving = self._activity.spawn(self._save(download), awaited=self._options.settle_seconds)
        self._saving[saving] = download.suggested_filename
        saving.add_done_callback(self._saving.pop)
        self._activity.has_downloaded = True
        for expected in ("popup", "navigation", "download"):
            self._activity.finish(expected)

    async def finish(self) -> None:
        """Wait for running downloads, which closing the browser would cut off."""
        if self._saving:
            await asyncio.wait(self._saving, timeout=FINISH_SECONDS)

    async def _save(self, download: pw.Download) -> None:
        name = download.suggested_filename
        try:
            if failure := await download.failure():
                self._activity.note("download", "The download of {} failed: {}.", name, failure)
                return
            file = _reserve(self._options.downloads or self.folder, name)
            await download.save_as(file)
            file.chmod(0o600)
            self._activity.note("download", f"Downloaded {{}} ({file.stat().st_size:,} bytes).", file.name)
            await download.delete()
        except (pw.Error, OSError) as error:
            reason = cause_of(error) if isinstance(error, pw.Error) else str(error.strerror)
            self._activity.note("download", "The download of {} could not be saved: {}.", name, reason)

    def on_chooser(self, chooser: pw.FileChooser, tab: Tab) -> None:
        self._activity.finish("chooser")
        answer, self.answer = self.answer, None
        files = answer or self._options.upload
        if not files:
            self._activity.note("upload", "The page asked for a file and got none: the user listed no file to upload.")
        elif answer or len(files) == 1:
            self._activity.spawn(self._attach(chooser, tab, files), awaited=self._options.settle_seconds)
        else:
            self._show_chooser(chooser, tab)

    def _show_chooser(self, chooser: pw.FileChooser, tab: Tab) -> None:
        files = self._options.upload
        choices = {
            str(file) if sum(file.name == other.name for other in files) > 1 else file.name: (file,) for file in files
        }
        every = {"All of these files": files} if chooser.is_multiple() else {}

        async def answer(button: str, text: str) -> None:
            if button == "Cancel":
                return
            names = [button] if button != "Open" else [text.strip()] if text.strip() in choices else text.split(",")
            picked = [(choices | every).get(name.strip()) for name in names]
            if not all(picked) or (len(picked) > 1 and not every):
                tab.overlay = dataclasses.replace(panel, text="")
                raise ActionError(f"{quote(text)} is not one of the listed files. Click one, or press Escape.")
            await self._attach(chooser, tab, tuple(file for group in picked for file in group or ()))

        panel = Panel(tab, "Choose a file", answer, buttons=("Cancel", "Open"), rows=(*choices, *every), text="")
        tab.overlay = panel
        self._activity.interrupt("dialog", unseen_change="A file chooser opened")
        listed = ", ".join("{}" for _ in choices)
        self._activity.note(
            "upload", f"A file chooser is open. Click a file, or type its name and Enter: {listed}.", *choices
        )

    async def _attach(self, chooser: pw.FileChooser, tab: Tab, files: tuple[Path, ...]) -> None:
        names = ", ".join(file.name for file in files)
        try:
            await tab.wait_for(chooser.set_files(files))
        except (PageUnavailableError, OSError):
            if not tab.is_blocked:  # A dialog from the page's change handler means that the file arrived.
                self._activity.note("upload", "The page did not take {}.", names)
                return
        self.given = files
        self._activity.note("upload", "The page asked for a file and was given {}.", names)


def _reserve(folder: Path, suggested: str) -> Path:
    """Create an empty file in the folder, under a name that is harmless and not yet taken."""
    name = Path(re.sub(r"[\x00-\x1f/\\:]", "_", suggested).strip(". ") or "download")
    stem, suffix = name.stem.encode()[:180].decode(errors="ignore"), name.suffix[:16]
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for number in itertools.count(1):
        file = folder / f"{stem}{f' ({number})' if number > 1 else ''}{suffix}"
        try:
            file.touch(0o600, exist_ok=False)
        except FileExistsError:
            continue
        return file
    raise AssertionError
