"""Asks the person at the terminal."""

import asyncio
import os
import sys
import termios
import weakref

from handrail.safety.answers import Answer, Question
from handrail.safety.terminal import show_question

_CHOICES = """Run it? y = yes, r = yes and to routine checks from now on,
n = no and stop, n NOTE = no, and tell the model what to do instead: """
_terminal: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = weakref.WeakKeyDictionary()


def has_terminal() -> bool:
    """Whether a person can be asked. A background job cannot ask, since reading would suspend it."""
    if not (os.isatty(0) and os.isatty(2)):
        return False
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:  # it is a terminal, though not the one that controls us
        return True


async def ask_terminal(question: Question) -> Answer:
    async with _terminal.setdefault(asyncio.get_running_loop(), asyncio.Lock()):  # many runs, one question at a time
        termios.tcflush(0, termios.TCIFLUSH)  # keys pressed before the question cannot answer it
        show_question(question.checks, question.words, question.commentary, question.frame)
        print(_CHOICES, end="", file=sys.stderr, flush=True)
        line = await _read_line()
    word, _, note = line.partition(" ")
    if line.lower() in ("y", "yes", "r", "routine"):
        return Answer(approved=True, routine_too=line.lower().startswith("r"))
    return Answer(approved=False, note=note.strip() if word.lower().rstrip(",:") in ("n", "no") else "")


async def _read_line() -> str:
    loop = asyncio.get_running_loop()
    ready = asyncio.Event()
    loop.add_reader(0, ready.set)
    try:
        await ready.wait()
        return os.read(0, 4096).decode(errors="replace").strip()
    except asyncio.CancelledError:
        print(file=sys.stderr)  # ends the prompt's line
        raise
    finally:
        loop.remove_reader(0)
