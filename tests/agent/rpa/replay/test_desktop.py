import json
import shutil
from pathlib import Path

import pytest

from handrail import Agent, Desktop, compile_run
from handrail.testing import Act, Emulator, Say
from handrail_drivers.actions import Click, Type

ACCOUNT, AMOUNT, SAVE = Click(x=330, y=152), Click(x=330, y=196), Click(x=240, y=240)


class Program:
    def __init__(self, folder, habit):
        self.folder = folder
        folder.mkdir()
        shutil.copy(Path(__file__).with_name("ledger_app.py"), folder)
        self.options = {"app": f"/usr/bin/python3 {folder}/ledger_app.py {folder} {habit}", "share": folder}
        self.place(100, 100)

    def place(self, x, y, buttons=("Save", "Delete")):
        (self.folder / "place").write_text(json.dumps([x, y, buttons]))

    @property
    def saved(self):
        return [json.loads(line) for line in (self.folder / "saved").read_text().splitlines()][1:]


@pytest.fixture
async def program(tmp_path, request):
    program = Program(tmp_path / "shared", getattr(request, "param", "usual"))
    with Emulator([Act(ACCOUNT, Type(text="Travel abroad"), AMOUNT, Type(text="42.50"), SAVE), Say("Saved.")]) as api:
        async with Desktop(**program.options) as desktop:
            agent = Agent(desktop, approve="routine", runs_dir=tmp_path / "runs", **api.options)
            result = await agent.run("Book {{amount}} to {{account}}", {"account": "Travel abroad", "amount": "42.50"})
    program.script = tmp_path / "script.yaml"
    compile_run(result.run_dir, program.script)
    return program


async def test_twenty_rows_are_entered_with_the_window_moved(program, play):
    program.place(611, 377)
    rows = [{"account": f"Zoë <{n}> " + "long " * (n % 4) + "{{x}}", "amount": f"{n}.75"} for n in range(20)]
    done = await play(program.script, rows, workers=2)
    assert done.status == "completed", done.rows
    assert sorted(program.saved, key=lambda row: float(row["amount"])) == [{**row, "by": "Save"} for row in rows]


@pytest.mark.parametrize("program", ["usual", "silent", "keeps"], indirect=True)
async def test_a_refused_row_is_not_done_and_swapped_buttons_are_not_clicked(program, play):
    rows = [{"account": "A", "amount": "1.00"}, {"account": "B", "amount": "-1.00"}, {"account": "C", "amount": "2.00"}]
    done = await play(program.script, rows, timeout=1)
    assert [row.status for row in done.rows] == ["done", "unknown", "done"]
    program.place(100, 100, ("Delete", "Save"))
    await play(program.script, [{"account": "D", "amount": "3.00"}], timeout=1)
    assert {row["by"] for row in program.saved} == {"Save"}
    assert program.saved[:2] == [{**row, "by": "Save"} for row in rows[::2]]
