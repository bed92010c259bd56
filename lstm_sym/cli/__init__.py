"""The `lstm-quiz` command: a thin shell over the Python interface."""

import gc
import io
import sys


def run() -> None:
    # Collecting while SymPy loads, and again at exit, frees nothing and costs a third of start-up.
    gc.set_threshold(1_000_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    from lstm_sym.cli.commands import main

    try:
        main()
    finally:
        gc.freeze()
