"""`Screen`: a run's access to its driver. It removes secrets from all text that the driver returns."""

from collections.abc import Iterable

from handrail import events
from handrail.core.evidence import Evidence
from handrail.runs.journal import Journal
from handrail.safety.request_filter import without_tokens
from handrail.safety.secrets import Secret, Secrets
from handrail_drivers.actions import Action, Type
from handrail_drivers.finding import FindsControls
from handrail_drivers.notes import Note
from handrail_drivers.protocol import Driver, Frame, GuardsSecrets, Observation
from handrail_drivers.targets import Target


class Screen:
    """Takes a driver's frames and targets, sends it actions, and journals what it shows."""

    def __init__(self, driver: Driver, journal: Journal, secrets: Secrets, variables: Iterable[str] = ()) -> None:
        self.driver = driver
        self.secrets = secrets
        self._journal = journal
        self.finder = driver.finder if isinstance(driver, FindsControls) else None
        self.evidence = self.finder and Evidence(self.finder, journal, secrets, variables)
        self._notes: list[Note] = []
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
        note = self.secrets.redact_value(note)
        self._notes.append(note.model_copy(update={"data": tuple(map(without_tokens, note.data))}))

    async def capture(self, *, reuse: bool = False) -> Frame:
        """Return a screenshot, and update `location`. The driver's notes are kept for `record`.

        With `reuse`, return the previous screenshot unless an action has run since.
        """
        if not (reuse and self._last_frame):
            seen = await self.driver.observe()
            for note in seen.notes:
                self.note(note)
            self._last_frame, self.location = seen.frame, without_tokens(self.secrets.redact(seen.location))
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
        if self.evidence:
            await self.evidence.read_page()

    async def finish(self) -> None:
        """Wait for what the actions left pending, before the screen is closed, and journal how it ends."""
        if self.evidence and await self.evidence.finish():
            await self.driver.settle()
            await self.read_page()
            self.is_journalled = False
        if not self.is_journalled:
            self.record(await self.capture())

    async def describe(self, action: Action) -> Target | None:
        target = await self.driver.describe(action)
        return target and self.secrets.redact_value(target)

    def forget_frame(self) -> None:
        """Note that the screen was changed by other means than `perform`."""
        self._last_frame = None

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
