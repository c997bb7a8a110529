"""A Tk program that fills the screen: `panel.py FOLDER [HABIT...]`. It runs under the system's Python.

Each button turns the lamp to its next colour in its own way. So does F3. F2 writes the text box to FOLDER/text.
"""

import itertools
import socket
import subprocess
import sys
import threading
import time
import tkinter as tk
from pathlib import Path

folder, habits = Path(sys.argv[1]), sys.argv[2:]
root = tk.Tk()
root.title("Panel")
root.attributes("-fullscreen", True)
lamp = tk.Frame(root, background="#000000")
lamp.place(x=300, y=0, width=200, height=200)
text = tk.Text(root)
text.place(x=300, y=220, width=600, height=300)
text.focus_set()
canvas = tk.Canvas(root, background="white")
canvas.place(x=600, y=0, width=600, height=200)
steps = itertools.count(1)


def light():
    lamp.configure(background=f"#{next(steps):02x}0000")


def compute(seconds=1):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


def light_after(work):
    def poll():
        root.after(10, poll) if thread.is_alive() else light()

    thread = threading.Thread(target=work)
    thread.start()
    poll()


def in_thread(work):
    """Unlike `light_after`, it leaves the main thread with no timer."""
    threading.Thread(target=lambda: (work(), root.after(0, light))).start()


def ask():
    link = socket.create_connection(("127.0.0.1", int((folder / "port").read_text())))
    link.sendall(b"?")
    return link


def request():
    link = ask()
    root.tk.createfilehandler(link, tk.READABLE, lambda *_: (root.tk.deletefilehandler(link), link.close(), light()))


def download():
    with ask() as link:
        while link.recv(1):
            pass


def dialog(*_):
    compute(0.3)
    window = tk.Toplevel(root)
    window.title("Question")
    window.transient(root)
    entry = tk.Entry(window)
    entry.pack(padx=40, pady=40)
    entry.focus_set()
    entry.bind("<Return>", lambda _: (save("answer", entry.get()), window.destroy()))


def slide(left=10):
    canvas.configure(background=f"#0000{left * 20:02x}")
    root.after(16, slide, left - 1) if left else light()


def save(name, content):
    (folder / name).write_text(content)


BUTTONS = {
    "instant": light,
    "compute": lambda: (compute(), light()),
    "block": lambda: (time.sleep(1), light()),
    "thread": lambda: light_after(compute),
    "process": lambda: light_after(lambda: subprocess.run(["timeout", "1", "sh", "-c", "while :; do :; done"])),
    "animate": slide,
    "soon": lambda: root.after(200, light),
    "timer": lambda: root.after(950, light),
    "later": lambda: root.after(1500, light),
    "nap": lambda: in_thread(lambda: time.sleep(0.5)),
    "request": request,
    "download": lambda: in_thread(download),
    "dialog": dialog,
    "relogin": lambda: (root.withdraw(), root.after(800, lambda: (light(), root.deiconify()))),
    "hang": lambda: time.sleep(600),
    "crash": lambda: sys.exit("the ledger is corrupt"),
    "quit": root.destroy,
}
for row, (name, command) in enumerate(BUTTONS.items()):
    tk.Button(root, text=name, command=command).place(x=0, y=row * 40, width=200, height=40)
root.bind("<F2>", lambda _: save("text", text.get("1.0", "end-1c")))
root.bind("<F3>", lambda _: light())
text.bind("<Double-Button-1>", lambda _: save("double", ""))


def spin(frame=0):
    canvas.delete("all")
    canvas.create_arc(10, 10, 60, 60, start=frame * 20, extent=90, fill="blue")
    canvas.create_text(200, 30, text=time.strftime("%X"))
    root.after(16, spin, frame + 1)


if "spinner" in habits:
    spin()
if "burner" in habits:
    subprocess.Popen(["nice", "sh", "-c", "while :; do :; done"])
if "steady" not in habits:  # a private desktop turns the blinking off
    text.configure(insertofftime=300)
if "objects" in habits:
    text.bind("<Return>", dialog)
if "splash" in habits:
    root.withdraw()
    splash = tk.Toplevel(root)
    splash.overrideredirect(True)
    splash.geometry("300x200+490+300")
    root.after(800, lambda: (splash.destroy(), root.deiconify()))
if "loading" in habits:
    root.wait_visibility()
    time.sleep(0.8)
    light()
root.mainloop()
