"""A scripted model that finds its coordinates in the DOM, as a stand-in for one that looks at the screenshot."""

import asyncio
from dataclasses import dataclass

from handrail import Agent, Browser, compile_run
from handrail.testing import Act, Emulator, Say
from handrail_drivers.actions import Click, KeyPress, Move, Type


@dataclass
class At:
    """A click on the middle of an element. `>>frame>>` in the selector steps into a frame."""

    selector: str


class Over(At):
    """A move of the pointer onto an element."""


def keys(*names):
    return KeyPress(keys=names)


def enter(selector, text):
    return [At(selector), Type(text=text)]


class Looking:
    """A script whose turns are lists of actions and `At`s, and whose last turn is the final text."""

    def __init__(self, turns, browser=None):
        self.turns, self.browser, self.loop = turns, browser, asyncio.get_running_loop()

    def __call__(self, request):
        turn = self.turns[request.turn]
        if isinstance(turn, str):
            return Say(turn)
        return Act(*(self.find(part) if isinstance(part, At) else part for part in turn))

    def find(self, at):
        *frames, selector = at.selector.split(">>frame>>")
        place = self.browser.page
        for frame in frames:
            place = place.frame_locator(frame)
        box = asyncio.run_coroutine_threadsafe(place.locator(selector).bounding_box(timeout=10_000), self.loop).result()
        return (Move if isinstance(at, Over) else Click)(
            x=round(box["x"] + box["width"] / 2), y=round(box["y"] + box["height"] / 2)
        )


async def record(url, turns, variables, folder, *, task="Enter the record", browser=None, process=None, **options):
    """Run the turns, compile the run, and return the script's path."""
    async with Browser(url, process=process, **(browser or {})) as screen:
        with Emulator(Looking(turns, screen)) as api:
            agent = Agent(screen, approve="routine", runs_dir=folder / "runs", **api.options, **options)
            result = await agent.run(task, variables)
    assert result.status == "completed", result.text
    compile_run(result.run_dir, folder / "script.yaml", force=True)
    return folder / "script.yaml"
