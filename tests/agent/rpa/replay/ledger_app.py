"""A GTK program for the system's Python: `ledger_app.py FOLDER HABIT`. Its `place` file places the window."""

import json
import sys
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

folder, habit = Path(sys.argv[1]), sys.argv[2]
x, y, order = json.loads((folder / "place").read_text())
window, grid, status = Gtk.Window(title="Ledger", border_width=16), Gtk.Grid(), Gtk.Label(xalign=0)
grid.set_row_spacing(10)
grid.set_column_spacing(10)
fields = {name: Gtk.Entry(width_chars=30) for name in ("Account", "Amount")}


def save(button):
    row = {name.lower(): field.get_text() for name, field in fields.items()}
    if row["amount"].startswith("-"):
        status.set_text("Amounts start at zero")
        if habit != "silent":  # that one empties the form whatever happens
            return
    else:
        with (folder / "saved").open("a") as file:
            print(json.dumps({**row, "by": button.get_label()}), file=file)
        status.set_text("" if habit == "silent" else f"Stored {row['account']}")
    for field in fields.values() if habit != "keeps" else ():
        field.set_text("")


buttons = {name: Gtk.Button(label=name) for name in order}
for place, (name, field) in enumerate(fields.items()):
    grid.attach(Gtk.Label(label=name, xalign=0), 0, place, 1, 1)
    grid.attach(field, 1, place, 2, 1)
for place, button in enumerate(buttons.values()):
    button.connect("clicked", save)
    grid.attach(button, 1 + place, 2, 1, 1)
grid.attach(status, 0, 3, 3, 1)
window.add(grid)
window.move(x, y)
window.show_all()
Gtk.main()
