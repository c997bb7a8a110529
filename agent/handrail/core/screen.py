"""`Screen`: a run's access to its driver. It removes secrets from all text that the driver returns."""

from collections.abc import Iterable

from handrail import events
from handrail.runs.journal import Journal
from handrail.safety.secrets import Secret, Secrets
from handrail_drivers.actions import Action, Type
from handrail_drivers.elements import ActionResult
from handrail_drivers.finding import FindsControls
from handrail_drivers.notes import Note
from handrail_drivers.protocol import Driver, Frame, GuardsSecrets, Observation
from handrail_drivers.targets import Target

MOST_LINES = 60
LONGEST_LINE = 400


class Screen:
    """Takes a driver's frames and targets, sends it actions, and journals what it shows."""

    def __init__(self, driver: Driver, journal: Journal, secrets: Secrets) -> None:
        self.driver = driver
        self.secrets = secrets
        self._journal = journal
        self.finder = driver.finder if isinstance(driver, FindsControls) else None
        self._notes: list[Note] = []
        self._lines: set[str] = set()
        self._last_frame: Frame | None = None
        self.location = ""
        """The URL or the window title at the last `capture`."""
        self.is_journalled = True
        """False from an action until the next `record`."""
        if isinstance(driver, GuardsSecrets):
            for secret in secrets.all.values():
                driver.guard_secret(secret.stored)

    def note(self, note: Note) -> None:
        """Add a note to the next observation."""
        self._notes.append(self.secrets.redact_value(note))

    async def capture(self, *, reuse: bool = False) -> Frame:
        """Return a screenshot, and update `location`. The driver's notes are kept for `record`.

        With `reuse`, return the previous screenshot unless an action has run since.
        """
        if not (reuse and self._last_frame):
            seen = await self.driver.observe()
            for note in seen.notes:
                self.note(note)
            self._last_frame, self.location = seen.frame, self.secrets.redact(seen.location)
        return self._last_frame

    def record(self, frame: Frame) -> Observation:
        """Journal a frame as the end of a step, and return it with the location and the notes since the last one."""
        seen = Observation(frame, self.location, self.take_notes())
        path = self._journal.save_frame(frame)
        self._journal.record(events.Observed(frame=path, location=seen.location, notes=seen.notes))
        self.is_journalled = True
        return seen

    def take_notes(self) -> tuple[Note, ...]:
        """Return the notes that have gathered, and forget them."""
        notes, self._notes = tuple(self._notes), []
        return notes

    async def read_page(self) -> None:
        """Journal the text that is new on the page, if the driver can read it."""
        if not self.finder:
            return
        page, old = await self.finder.read(), self._lines
        if page.dialog is None:
            self._lines = set(page.lines)
        marked = {*page.messages, *page.errors}
        lists = {name: getattr(page, name) for name in ("messages", "errors", "successes", "red", "records")}
        lists["lines"] = sorted(page.lines, key=lambda line: line not in marked)  # so that they fit
        new = {name: _new_lines(lines, old) for name, lines in lists.items()}
        if any(new.values()) or page.gone or page.dialog is not None:
            self._journal.record(events.PageRead(page=self.secrets.redact_value(page.model_copy(update=new))))

    async def aftermath(self, target: Target | None) -> ActionResult | None:
        found = await self.finder.aftermath(target) if self.finder and target else None
        return found and self.secrets.redact_value(found)

    async def describe(self, action: Action) -> Target | None:
        target = await self.driver.describe(action)
        return target and self.secrets.redact_value(target)

    async def perform(self, action: Action) -> None:
        self._last_frame, self.is_journalled = None, False
        await self.driver.perform(action)

    async def type_secret(self, secret: Secret) -> None:
        self._last_frame, self.is_journalled = None, False
        value = self.secrets.value(secret)
        if isinstance(self.driver, GuardsSecrets):
            self.driver.guard_secret(value)
            await self.driver.type_secret(value, secret.origins)
        else:
            await self.driver.perform(Type(text=value))


def _new_lines(lines: Iterable[str], old: set[str]) -> tuple[str, ...]:
    return tuple(line for line in lines if line not in old and len(line) <= LONGEST_LINE)[:MOST_LINES]
