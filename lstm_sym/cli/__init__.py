"""The `lstm-quiz` command: a thin shell over the Python interface."""

import gc
import io
import sys

from lstm_sym.cli.commands import main


def run() -> None:
    """Run the command line, with UTF-8 output whatever the locale."""
    # Collecting garbage while SymPy loads frees nothing, and adds a tenth to a short command.
    gc.set_threshold(1_000_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        main()
    finally:
        gc.freeze()  # skips the collection at exit, which adds a quarter to a short command
