"""The demo's desktop program. The system's Python runs it, confined, so it imports nothing of Handrail."""

import json
import sys
import tkinter as tk
from pathlib import Path
from tkinter import ttk

FIELDS = ("merchant", "amount", "purpose")
EARLIER = [("Airport Express", "21.00", "Train to the airport", "no"), ("Hotel Polar", "189.00", "One night", "yes")]


class Expenses(tk.Tk):
    """The demo's window. It fills the screen and has fixed positions, because the scripted model cannot look."""

    def __init__(self, store: Path) -> None:
        super().__init__()
        self.title("Expenses")
        self.attributes("-fullscreen", True)
        self.option_add("*Font", "Helvetica -16")
        self.store = store
        self.filed: list[dict[str, str]] = []
        self.show_list()

    def clear(self) -> None:
        for child in self.winfo_children():
            child.destroy()
        banner = tk.Label(
            self, text="Expenses", font="Helvetica -24 bold", fg="white", bg="#20415f", anchor="w", padx=60
        )
        banner.place(x=0, y=0, relwidth=1, height=80)

    def show_list(self) -> None:
        self.clear()
        tk.Button(self, text="New expense", command=self.show_form).place(x=60, y=115, width=150, height=40)
        table = ttk.Treeview(self, columns=(*FIELDS, "billable"), show="headings")
        for column in table["columns"]:
            table.heading(column, text=str(column).capitalize(), anchor="w")
        for row in [*EARLIER, *(tuple(expense.values()) for expense in self.filed)]:
            table.insert("", "end", values=row)
        table.place(x=60, y=180, width=900, height=240)

    def show_form(self) -> None:
        self.clear()
        tk.Label(self, text="New expense", font="Helvetica -22 bold").place(x=60, y=120)
        values = {name: tk.StringVar() for name in FIELDS} | {"billable": tk.StringVar(value="no")}
        for row, name in enumerate(FIELDS):
            tk.Label(self, text=name.capitalize()).place(x=60, y=178 + 75 * row)
            tk.Entry(self, textvariable=values[name]).place(x=60, y=202 + 75 * row, width=480, height=36)
        billable = tk.Checkbutton(self, text="Billable to the client", variable=values["billable"])
        billable.configure(onvalue="yes", offvalue="no")
        billable.place(x=60, y=405, height=30)
        tk.Button(self, text="File expense", command=lambda: self.file(values)).place(x=60, y=460, width=150, height=40)

    def file(self, values: dict[str, tk.StringVar]) -> None:
        self.filed.append({name: value.get() for name, value in values.items()})
        self.store.write_text(json.dumps(self.filed))
        self.show_list()


if __name__ == "__main__":
    Expenses(Path(sys.argv[1])).mainloop()
