"""The Tk program of desktop_step.py: two buttons that change a lamp, one of them slowly, and a text box."""

import itertools
import time
import tkinter as tk

root = tk.Tk()
root.attributes("-fullscreen", True)
colours = itertools.cycle(["red", "green", "blue"])
lamp = tk.Frame(root, background="black")
lamp.place(x=200, y=0, width=200, height=200)


def change(after_seconds):
    end = time.monotonic() + after_seconds
    while time.monotonic() < end:
        pass
    lamp.configure(background=next(colours))


tk.Button(root, text="Now", command=lambda: change(0)).place(x=0, y=0, width=200, height=100)
tk.Button(root, text="Compute", command=lambda: change(1)).place(x=0, y=100, width=200, height=100)
box = tk.Text(root)
box.place(x=0, y=200, width=1280, height=600)
box.focus_set()
root.mainloop()
