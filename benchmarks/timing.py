"""Times as ratios. Both sides of a ratio are measured in turn in one run, so the machine's speed cancels."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

FLOOR = [sys.executable, "-c", "import sympy, jinja2, click"]
COMMAND = shutil.which("lstm-quiz", path=Path(sys.executable).parent)


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def ratio(action, baseline, runs=5):
    """The median of `runs` side-by-side ratios."""
    return statistics.median(seconds(action) / seconds(baseline) for _ in range(runs))


def run(command):
    subprocess.run([str(word) for word in command], check=True, capture_output=True)


def floor():
    """F."""
    run(FLOOR)


def lstm_quiz(*arguments):
    """An action that runs the command. Any OUT among the arguments is a new folder each time."""

    def action():
        action.out = Path(f"out-{time.perf_counter_ns()}")
        run([COMMAND, *(action.out if word == "OUT" else word for word in arguments)])

    return action


def peak_megabytes(*arguments):
    """Of the command and its workers together, counting shared pages once. Linux only."""
    process = subprocess.Popen([COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        try:
            workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            reports = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in (process.pid, *workers)]
            peak = max(peak, sum(int(report.split("Pss:")[1].split()[0]) for report in reports))
        except (OSError, IndexError):
            pass  # a process ended between the two reads
        time.sleep(0.05)
    return peak / 1024


def machine():
    python = ".".join(map(str, sys.version_info[:2]))
    return f"{os.cpu_count()} cores, Python {python}, F = {statistics.median(seconds(floor) for _ in range(7)):.2f} s"
