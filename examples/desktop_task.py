"""A task in a confined desktop program, checked by what it saved. A script stands in for the model.

For the real model, set MODEL_API_KEY and drop the emulator and `**api.options`.
"""

import tempfile
from pathlib import Path

from handrail.actions import Type
from handrail.sync import Agent, Desktop
from handrail.testing import Act, Emulator, Say

PROGRAM = """
from tkinter.simpledialog import askstring
import tkinter
root = tkinter.Tk()
root.withdraw()
open("guests.txt", "w").write(askstring("Guest list", "Name"))
root.deiconify()
root.mainloop()
"""

with tempfile.TemporaryDirectory() as folder, Emulator([Act(Type(text="Zoë 東京\n")), Say("Added.")]) as api:
    guests = Path(folder, "guests.txt")
    with Desktop(["/usr/bin/python3", "-c", PROGRAM], share=folder) as desktop:
        agent = Agent(desktop, approve="routine", check=lambda _: guests.read_text() == "Zoë 東京", **api.options)
        result = agent.run("Add Zoë 東京 to the guest list")
print(result.status, f"Report: {result.run_dir / 'report.html'}", sep="\n")
