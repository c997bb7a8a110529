"""The command line's entry point. It imports nothing until it can take a Ctrl+C."""

import atexit
import gc
import sys


def main() -> None:
    # The collector would search the modules again and again as they load, and once more as the process ends.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    try:
        from handrail.cli.commands import app
        from handrail.cli.ending import outlive_readers, wrong_flags_explained

        outlive_readers()
        with wrong_flags_explained(as_json="--json" in sys.argv):
            app(prog_name="handrail")
    except KeyboardInterrupt:
        from handrail.cli.ending import explain_interrupt

        sys.exit(explain_interrupt(as_json="--json" in sys.argv))
