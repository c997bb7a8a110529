"""The loop: observe, decide, approve, act, record. It ends when a step raises `Stop`."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from handrail.core.calls import Calls, Outputs, only_looks, typed_text, watches_screen
from handrail.core.ending import Ending
from handrail.core.screen import Screen
from handrail.models.responses.conversation import Conversation, Turn
from handrail.models.responses.model import Model
from handrail.runs.login import Login
from handrail.safety.approval import Redirected
from handrail.safety.stuck import StuckDetector
from handrail_drivers.protocol import Observation


@dataclass(frozen=True)
class Loop:
    screen: Screen
    conversation: Conversation
    model: Model
    calls: Calls
    ending: Ending
    progress: StuckDetector
    login: Login

    async def run(self, notes: Sequence[str] = ()) -> NoReturn:
        seen = await self._observe()
        self.conversation.open(seen, notes)
        await self.progress.judge(seen.frame)
        while True:
            turn = await self._decide()
            if not turn.calls:
                correction = self.ending.read(turn)
                self.conversation.record(turn, {}, await self._observe(), [correction])
                continue
            self.ending.went_on()
            try:
                screen_holds = await self.calls.approve(turn)
                outputs = await self.calls.act(turn, screen_holds=screen_holds)
            except Redirected:
                self.conversation.restart("a call was declined with a note", await self._observe())
                continue
            seen = await self._observe()
            await self.login.save_after(outputs.effects)
            self.conversation.record(turn, outputs.texts, seen, await self._warnings(turn, outputs, seen))

    async def _observe(self) -> Observation:
        return self.screen.record(await self.screen.capture())

    async def _decide(self) -> Turn:
        """The screen is idle while the model thinks, so studying it then costs no time."""
        studying = asyncio.create_task(self._study())
        saving = asyncio.create_task(self.login.save_when_idle())
        try:
            turn = await self.model.decide()
            await studying
            return turn
        finally:
            studying.cancel()
            saving.cancel()
            await asyncio.gather(studying, saving, return_exceptions=True)

    async def _study(self) -> None:
        await self.screen.read_page()
        await self.progress.review()

    async def _warnings(self, turn: Turn, outputs: Outputs, seen: Observation) -> list[str]:
        if not watches_screen(turn):
            return []
        saved = typed_text(turn) if outputs.effects.wrote else ""
        return await self.progress.judge(seen.frame, only_waited=only_looks(turn), saved=saved)
