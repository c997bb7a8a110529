"""An equipment register: find a device, and lend it to someone. Usage: main.py PORT, in the data folder."""

import json
import sys
from datetime import date
from pathlib import Path

from nicegui import ui

PEOPLE = [
    "Amara Okafor",
    "Dan Reeves",
    "Dan Reeve",
    "Ingrid Sørensen",
    "José Peña",
    "Mei Tanaka",
    "Priya Nair",
    "Sean O'Rourke",
    "Tomasz Wójcik",
    "Zoë Whitfield",
]
SITES = ["Head office", "Harbour depot annex", "Harbour depot", "R&D lab", "Zürich branch", "Home working"]
MODELS = ["Laptop 14 inch", "Label printer", "Barcode scanner", "Tablet 11 inch", "Projector"]
COLUMNS = {"tag": "Asset tag", "model": "Model", "holder": "Holder", "site": "Site", "due": "Due back"}
BLANK = {"holder": None, "site": SITES[0], "due": "", "deposit": 0, "condition": "Good", "note": "Held in stores"}

devices = {f"EQ-{n}": {"tag": f"EQ-{n}", "model": MODELS[n % 5], **BLANK} for n in range(48, 0, -1)}
for name in ("seed.json", "devices.json"):
    Path(name).write_text(json.dumps(devices))


def problem(loan):
    """Why a loan is refused, or None."""
    if not loan["holder"]:
        return "Choose a holder."
    if loan["deposit"] is None or not 0 <= loan["deposit"] <= 500:
        return "The deposit must be between 0 and 500."
    try:
        date.fromisoformat(loan["due"] or "")
    except ValueError:
        return "The due date is not a valid date."
    return None


def edit(tag, table):
    loan = dict(devices[tag])

    def save():
        if message := problem(loan):
            ui.notify(message, type="negative")
            return
        devices[tag] = dict(loan)
        Path("devices.json").write_text(json.dumps(devices))
        table.rows = list(devices.values())
        ui.notify(f"{tag} saved", type="positive")
        dialog.close()

    with ui.dialog() as dialog, ui.card().classes("w-[560px]"):
        ui.label(f"Lend {tag} ({loan['model']})").classes("text-h6")
        with ui.grid(columns=2).classes("w-full"):
            ui.select(PEOPLE, label="Holder", with_input=True).bind_value(loan, "holder")
            ui.select(SITES, label="Site").bind_value(loan, "site")
            ui.date_input("Due back", placeholder="YYYY-MM-DD").bind_value(loan, "due")
            ui.number("Deposit", prefix="€", format="%.2f").bind_value(loan, "deposit")
        with ui.row(align_items="center"):
            ui.label("Condition")
            ui.toggle(["New", "Good", "Worn"]).bind_value(loan, "condition")
        ui.textarea("Note").classes("w-full").bind_value(loan, "note")
        with ui.row().classes("w-full justify-end"):
            ui.button("Cancel", on_click=dialog.close).props("flat")
            ui.button("Save", on_click=save)
    dialog.open()


@ui.page("/")
def register():
    with ui.header():
        ui.label("Equipment register").classes("text-h6")
    search = ui.input("Search").props("outlined dense clearable").classes("w-80")
    columns = [{"name": key, "field": key, "label": label, "align": "left"} for key, label in COLUMNS.items()]
    columns.append({"name": "action", "label": "", "align": "right"})
    table = ui.table(columns=columns, rows=list(devices.values()), row_key="tag", pagination=15)
    table.classes("w-full").props("dense").bind_filter_from(search, "value")
    page = ui.context.client.content

    def lend(event):
        with page:
            edit(event.args, table)

    with table.add_slot("body-cell-action"), table.cell("action"):
        ui.button(icon="edit").props("flat dense size=sm").on("click", lend, js_handler="() => emit(props.row.tag)")


ui.run(host="127.0.0.1", port=int(sys.argv[1]), title="Equipment register", show=False, reload=False)
