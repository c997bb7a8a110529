"""Record one expense, compile the run, and enter more with no model. A script stands in for the model's one run.

For the real model, set MODEL_API_KEY and drop the emulator and `**api.options`.
"""

import asyncio

from handrail import Agent, Browser, compile_run, replay
from handrail.testing import Emulator
from handrail.testing.demo import jobs

TASK = "File an expense: {{merchant}}, {{amount}}, for {{purpose}}. Billable: {{billable}}."
ROWS = [
    {"merchant": "Fjord Taxi", "amount": "31,00", "purpose": "To the office", "billable": "no"},
    {"merchant": "007 Printing", "amount": "1.204,50", "purpose": "Posters", "billable": "x"},
]


async def main() -> None:
    with jobs.web_job() as app:
        with Emulator(jobs.SCRIPT) as api:
            async with Browser(**app.driver_options) as browser:
                recorded = await Agent(browser, approve="routine", **api.options).run(TASK, jobs.EXPENSE)
        script = recorded.run_dir / "expense.yaml"
        compile_run(recorded.run_dir, script)
        print(script.read_text())
        for _ in range(2):  # the second time, the ledger knows that they are done
            batch = await replay(script, data=ROWS)
            print(batch.status, batch.text)
        print(*app.filed(), sep="\n")


asyncio.run(main())
