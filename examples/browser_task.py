"""A headless browser task with a typed answer. It runs with no key: a script stands in for the model.

For the real model, set MODEL_API_KEY and drop the emulator and `**api.options`.
"""

import asyncio

from pydantic import BaseModel

from handrail import Agent, Browser
from handrail.actions import Click
from handrail.testing import Act, Emulator, Say

PAGE = "data:text/html,<details><summary>Order 1042</summary>Shipped on 3 March</details>"
SCRIPT = [Act(Click(x=60, y=18), say="Opening the order."), Say('{"number": 1042, "state": "shipped"}')]


class Order(BaseModel):
    number: int
    state: str


async def main() -> None:
    with Emulator(SCRIPT) as api:
        async with Browser(PAGE) as browser:
            agent = Agent(
                browser, approve="routine", confirm="cancel", expect="Shipped", output_type=Order, **api.options
            )
            result = await agent.run("What is the state of order 1042?")
    print(result.status, result.output, f"Report: {result.run_dir / 'report.html'}", sep="\n")


asyncio.run(main())
