"""The loop: observe, decide, approve, act, record. It ends when a step raises `Stop`."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from handrail.core.calls import CallResults, CallRunner, only_looks, typed_text, uses_screen
from handrail.core.decider import Decider
from handrail.core.final_answer import AnswerReader
from handrail.core.screen import Screen
from handrail.models.protocol import ModelRequest, Turn
from handrail.runs.login import LoginStore
from handrail.safety.approval import DeclinedWithNote
from handrail.safety.stuck import StuckDetector
from handrail_drivers.protocol import Observation


@dataclass(frozen=True)
class Loop:
    screen: Screen
    decider: Decider
    calls: CallRunner
    answers: AnswerReader
    stuck: StuckDetector
    login: LoginStore

    async def run(self, notes: Sequence[str] = ()) -> NoReturn:
        seen = await self._observe()
        request = self.decider.first_request(seen, notes)
        await self.stuck.check_step(seen.frame)
        while True:
            turn = await self._decide(request)
            if not turn.calls:
                correction = self.answers.finish_or_correct(turn.answer)
                request = self.decider.next_request(await self._observe(), [correction])
                continue
            self.answers.reset_corrections()
            try:
                screen_unchanged = await self.calls.approve(turn)
                results = await self.calls.act(turn, screen_unchanged=screen_unchanged)
            except DeclinedWithNote:
                request = self.decider.restart("a call was declined with a note", await self._observe())
                continue
            seen = await self._observe()
            await self.login.save_after(results.effects)
            request = self.decider.next_request(seen, await self._warnings(turn, results, seen), results.tools)

    async def _observe(self) -> Observation:
        return self.screen.record(await self.screen.capture())

    async def _decide(self, request: ModelRequest) -> Turn:
        """Ask the model. The screen is idle meanwhile, so reading it then costs no time."""
        reading = asyncio.create_task(self._read_idle_screen())
        saving = asyncio.create_task(self.login.save_when_idle())
        try:
            turn = await self.decider.decide(request)
            await reading
            return turn
        finally:
            reading.cancel()
            saving.cancel()
            await asyncio.gather(reading, saving, return_exceptions=True)

    async def _read_idle_screen(self) -> None:
        await self.screen.read_page()
        await self.stuck.find_animations()

    async def _warnings(self, turn: Turn, results: CallResults, seen: Observation) -> list[str]:
        if not uses_screen(turn):
            return []
        saved = typed_text(turn) if results.effects.wrote else ""
        return await self.stuck.check_step(seen.frame, only_waited=only_looks(turn), saved=saved)
