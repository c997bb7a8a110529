"""The command line's entry point. It imports nothing until it can take a Ctrl+C."""

import atexit
import gc
import sys


def main() -> None:
    atexit.register(gc.freeze)  # or the collector spends a tenth of a second on a process that is ending
    try:
        from handrail.cli.commands import app
        from handrail.cli.ending import ignore_closed_output, wrong_flags_explained

        ignore_closed_output()
        with wrong_flags_explained(as_json="--json" in sys.argv):
            app(prog_name="handrail")
    except KeyboardInterrupt:
        from handrail.cli.ending import explain_interrupt

        sys.exit(explain_interrupt(as_json="--json" in sys.argv))
